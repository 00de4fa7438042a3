package masking

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/hunt"
)

// A Message is a request or a response. Any field may be empty.
type Message struct {
	URL    string      // need not parse
	Header http.Header // names in any case
	Body   string      // decoded text; its format comes from Content-Type and from looking
	Spots  []Spot

	// Item marks a body that is a stream or an item of one, so that a secret may go on in the next.
	Item bool
}

// A Spot is a secret too short to hunt, to be masked in one message only: where it
// is a header's whole value, or the whole JSON string, number or query value under
// the name Field. Items of a list stand under the list's name. If Field is "", it
// is masked wherever it stands as a whole word. Name names its mask.
type Spot struct{ Name, Field, Value string }

// detected is what detection found in one message.
type detected struct {
	url, body   []detect.Finding
	headers     []detectedHeader // only those with findings, by name
	contentType string           // lower case
}

type detectedHeader struct {
	name     string
	index    int
	findings []detect.Finding
}

func (d *detected) each(do func([]detect.Finding)) {
	do(d.url)
	for _, h := range d.headers {
		do(h.findings)
	}
	do(d.body)
}

func (d *detected) header(name string, index int) []detect.Finding {
	for _, h := range d.headers {
		if h.name == name && h.index == index {
			return h.findings
		}
	}
	return nil
}

func detectIn(rules *detect.Rules, msg *Message) detected {
	var spots []detect.Spot
	for _, spot := range msg.Spots {
		spots = append(spots, detect.Spot(spot))
	}
	d := detected{url: rules.URL(msg.URL, spots)}
	for name, values := range msg.Header {
		for i, value := range values {
			mediaType, value := cutMediaType(name, value)
			if mediaType != "" {
				d.contentType = strings.ToLower(mediaType)
			}
			if findings := rules.Header(name, value, spots); len(findings) > 0 {
				d.headers = append(d.headers, detectedHeader{name, i, findings})
			}
		}
	}
	slices.SortStableFunc(d.headers, func(a, b detectedHeader) int { return compareNames(a.name, b.name) })
	d.body = rules.Body(msg.Body, d.contentType, msg.URL, spots)
	return d
}

func compareNames(a, b string) int {
	if order := strings.Compare(strings.ToLower(a), strings.ToLower(b)); order != 0 {
		return order
	}
	return strings.Compare(a, b)
}

// cutMediaType splits off the part of a header's value that is never masked.
func cutMediaType(name, value string) (mediaType, rest string) {
	if len(name) != len("content-type") || !strings.EqualFold(name, "content-type") {
		return "", value
	}
	mediaType, _, _ = strings.Cut(value, ";")
	return mediaType, value[len(mediaType):]
}

// Learn detects the credentials in msg and makes them secrets. It does not change msg.
func (m *Masker) Learn(msg *Message) {
	d := detectIn(&m.rules, msg)
	d.each(m.learn)
	d.each(m.number)
}

// Mask learns from all the messages, and then masks each in place. It never
// writes to a Header's map or slices: a Header that changes is replaced by a copy.
// The media type in Content-Type is left alone.
func (m *Masker) Mask(messages ...*Message) {
	all := make([]detected, 0, 2)
	for _, msg := range messages {
		d := detectIn(&m.rules, msg)
		d.each(m.learn)
		all = append(all, d)
	}
	for _, d := range all {
		d.each(m.number)
	}
	split := splitIn(messages, &m.hunted)
	for i, msg := range messages {
		d := &all[i]
		msg.URL = m.replace(msg.URL, d.url, false)
		msg.Header = m.maskHeader(msg.Header, d)
		msg.Body = m.replace(msg.Body, d.body, strings.Contains(d.contentType, "json"), split[i]...)
	}
}

func (m *Masker) maskHeader(header http.Header, d *detected) http.Header {
	// Masks are numbered as they are written, so that must not be in a map's order.
	var dirty []string
	for name, values := range header {
		found := len(m.inName(name)) > 0
		for i, value := range values {
			_, value = cutMediaType(name, value)
			found = found || d.header(name, i) != nil || len(m.hunted.Pass(value)) > 0
		}
		if found {
			dirty = append(dirty, name)
		}
	}
	if dirty == nil {
		return header
	}
	slices.SortFunc(dirty, compareNames)
	masked := maps.Clone(header)
	for _, name := range dirty {
		values := slices.Clone(header[name])
		for i, value := range values {
			mediaType, value := cutMediaType(name, value)
			values[i] = mediaType + m.replace(value, d.header(name, i), false)
		}
		delete(masked, name)
		name = m.write(name, m.cuts(name, nil, m.inName(name)))
		masked[name] = append(slices.Clip(masked[name]), values...)
	}
	return masked
}

func (m *Masker) inName(name string) []hunt.Hit {
	if len(name) < shortestLearnt {
		return nil
	}
	return longHits(m.hunted.Pass(name))
}

// longHits keeps the hits that count in a name. A short one is chance, as "cache" in x-cache.
func longHits(hits []hunt.Hit) []hunt.Hit {
	return slices.DeleteFunc(hits, func(hit hunt.Hit) bool { return !isLong(hit.Secret) })
}

// Text detects and masks the secrets in any text, such as a message, a URL or a
// JSON document, which stays valid.
func (m *Masker) Text(text string) string {
	findings := m.rules.Body(text, "", "", nil)
	m.learn(findings)
	m.number(findings)
	return m.replace(text, findings, false)
}

// Hunt masks the secrets that are known already, and learns none. JSON stays valid.
func (m *Masker) Hunt(text string) string { return m.replace(text, nil, false) }

// Excerpt masks a line of a YAML, JSON, CSV or .env file. Beyond [Masker.Hunt], it
// masks credentials that are written out, and m's short secrets where they are whole
// words. It leaves templates and JSONPaths readable, and learns nothing.
func (m *Masker) Excerpt(line string) string {
	m.mu.Lock()
	short := m.short
	m.mu.Unlock()
	var spots []detect.Spot
	for _, value := range short {
		// The value "password" would otherwise hide the name it stands under.
		if strings.Contains(line, value) && !m.rules.CredentialHeader(value) {
			spots = append(spots, detect.Spot{Value: value})
		}
	}
	cuts := m.cuts(line, m.rules.Source(line, spots), m.hunted.Pass(line))
	return m.write(line, cuts)
}

// Holds reports whether binary data holds a hunted secret in any form, UTF-16
// included, or anything that is recognised as a key by its shape.
func (m *Masker) Holds(data []byte) bool {
	text := string(data)
	return len(m.cuts(text, nil, m.hunted.Pass(text))) > 0 || m.rules.HasKey(text)
}
