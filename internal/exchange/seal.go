package exchange

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
)

// Sealed is a request and its answer with every secret masked.
type Sealed struct {
	Request Request
	Answer  *Answer // nil if none came

	// Searched names the masks that the masker, not a template, put into the
	// request. A replay without that secret has other text in their place.
	Searched []string

	Changed bool // the answer is not as it came
	Late    int  // the masker's count of late secrets before this masking
}

// Seal masks the call's request together with answer, which may be nil and is
// left as it is. Spots are masked in the answer alone.
func (c *Call) Seal(answer *Answer, spots []masking.Spot) Sealed {
	c.sealed = Seal(c.Execution.Masker, c.Request, answer, spots)
	if answer != nil && c.Recorded == nil {
		c.sealed.Answer.Lookalikes = lookalikes(answer)
		c.sealed.Changed = c.sealed.Answer.FixLength(c.Request.Method) || c.sealed.Changed
	}
	return c.sealed
}

// Sealed returns what Seal last returned.
func (c *Call) Sealed() Sealed { return c.sealed }

// Learn makes the credentials in r known to masker.
func Learn(masker *masking.Masker, r Request) {
	for _, m := range requestMessages(r) {
		masker.Learn(m)
	}
}

// LearnAnswer does the same for an answer.
func LearnAnswer(masker *masking.Masker, a *Answer) {
	for _, m := range answerMessages(a, nil) {
		masker.Learn(m)
	}
}

// Adopt tells masker of the masks in a recorded exchange, so that it gives no other secret their names.
func Adopt(masker *masking.Masker, r Request, a *Answer) {
	adopt := func(text string) {
		for _, span := range masktext.Find(text) {
			if !slices.Contains(a.Lookalikes, span.Name) {
				masker.Adopt(text[span.Start:span.End])
			}
		}
	}
	r.EachText(adopt)
	a.EachText(adopt)
}

// Messages lists the texts of a request and its answer as the masker takes them.
func Messages(r Request, a *Answer) (request, answer []*masking.Message) {
	return requestMessages(r), answerMessages(a, nil)
}

// Seal masks a request and its answer. Sealing what is sealed changes nothing
// until the masker learns more.
func Seal(masker *masking.Masker, r Request, a *Answer, spots []masking.Spot) Sealed {
	s := Sealed{Late: masker.Late()}
	asked, answered := requestMessages(r), answerMessages(a, spots)
	masker.Mask(slices.Concat(asked, answered)...)
	s.Request = maskedRequest(masker, r, asked)
	s.Searched = addedMasks(r, s.Request)
	if a != nil {
		s.Answer, s.Changed = maskedAnswer(masker, a, answered)
	}
	return s
}

// requestMessages gives the request itself, and then one message for each part.
func requestMessages(r Request) []*masking.Message {
	messages := []*masking.Message{{URL: r.URL, Header: r.Header, Body: r.Body}}
	if r.Method == MethodMCP {
		messages[0].URL = "" // it is made from the masked body
	}
	for _, p := range r.Parts {
		m := &masking.Message{URL: p.Filename}
		if p.data == nil {
			// As a JSON member, the value is judged by its name like any other field.
			m.Body = jsonv.Compact(&jsonv.Object{Members: []jsonv.Member{{Key: p.Name, Value: p.Value}}})
		} else if text, exact := content.Text(p.data, ""); exact {
			m.Body = text
		}
		messages = append(messages, m)
	}
	return messages
}

func maskedRequest(masker *masking.Masker, r Request, masked []*masking.Message) Request {
	if r.Header, r.Body = masked[0].Header, masked[0].Body; r.Method == MethodMCP {
		r.URL = r.HashedURL()
	} else {
		r.URL = masked[0].URL
	}
	r.Parts = slices.Clone(r.Parts)
	for i := range r.Parts {
		p, m := &r.Parts[i], masked[i+1]
		p.Filename, p.ContentType = m.URL, masker.Hunt(p.ContentType)
		if p.data == nil {
			field, _ := jsonv.Parse(m.Body)
			member := field.(*jsonv.Object).Members[0]
			p.Name, p.Value = member.Key, jsonv.Text(member.Value)
			continue
		}
		if m.Body != "" {
			// Git gives the same text file other line endings on Windows.
			p.data = []byte(strings.ReplaceAll(m.Body, "\r\n", "\n"))
		}
		p.Name, p.Size, p.SHA256, p.data = masker.Hunt(p.Name), len(p.data), Hash(p.data), nil
	}
	return r
}

// Hash returns the SHA-256 of data in hex.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// answerMessages gives the answer itself, then three messages for each event, then one for each frame or fetch.
func answerMessages(a *Answer, spots []masking.Spot) []*masking.Message {
	if a == nil {
		return nil
	}
	messages := []*masking.Message{{Header: a.Header, Body: a.Text, Spots: spots, Item: masking.HasItems(a.Text)}}
	if a.Binary != nil && !a.DeclaresText() {
		messages[0].Body = ""
	}
	for _, e := range a.Events {
		messages = append(messages, &masking.Message{Body: e.Event}, &masking.Message{Body: e.ID}, &masking.Message{Body: e.Data, Spots: spots, Item: true})
	}
	for _, text := range a.Messages {
		messages = append(messages, &masking.Message{Body: text, Spots: spots, Item: true})
	}
	for _, fetch := range a.Matched {
		messages = append(messages, &masking.Message{URL: fetch.URL, Body: fetch.Body, Spots: spots, Item: masking.HasItems(fetch.Body)})
	}
	return messages
}

// DeclaresText reports whether the body is meant as text, whatever stray bytes it has.
func (a *Answer) DeclaresText() bool {
	contentType := strings.ToLower(a.ContentType())
	return slices.ContainsFunc([]string{"text/", "json", "xml", "javascript", "x-www-form-urlencoded"},
		func(hint string) bool { return strings.Contains(contentType, hint) })
}

func maskedAnswer(masker *masking.Masker, a *Answer, masked []*masking.Message) (*Answer, bool) {
	out := *a
	out.Header = masked[0].Header
	changed := !sameHeader(a.Header, out.Header)
	switch text := masked[0].Body; {
	case text != "" && text != a.Text:
		out.Text, out.Binary, changed = text, nil, true
	case a.Binary != nil && BinaryHolds(masker, a.Binary):
		out.Text, out.Binary, out.Omitted, changed = "", nil, true, true
	}

	masked = masked[1:]
	next := func(old string) string {
		text := masked[0].Body
		masked, changed = masked[1:], changed || text != old
		return text
	}
	out.Events, out.Messages = slices.Clone(a.Events), slices.Clone(a.Messages)
	for i := range out.Events {
		e := &out.Events[i]
		e.Event, e.ID, e.Data = next(e.Event), next(e.ID), next(e.Data)
	}
	for i, text := range out.Messages {
		out.Messages[i] = next(text)
	}
	out.Matched = slices.Clone(a.Matched)
	for i := range out.Matched {
		fetch := &out.Matched[i]
		fetch.URL, changed = masked[0].URL, changed || masked[0].URL != fetch.URL
		fetch.Body = next(fetch.Body)
	}
	return &out, changed
}

// BinaryHolds reports whether a binary body holds a secret. Archives are not
// opened, but gzip is only a coding: a repository's .tar.gz is searched as a tar.
func BinaryHolds(masker *masking.Masker, body []byte) bool {
	if masker.Holds(body) {
		return true
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(unzipped, 16<<20)) // what precedes a fault is searched all the same
	return masker.Holds(start)
}

func sameHeader(a, b http.Header) bool {
	for name, values := range a {
		if !slices.Equal(values, b[name]) {
			return false
		}
	}
	return true
}

// FixLength makes a Content-Length header tell the truth about the body as it
// now is, and reports whether that changed it. The answers to HEAD and with
// status 304 describe a body that they do not have.
func (a *Answer) FixLength(method string) bool {
	stated := a.Header["Content-Length"]
	if stated == nil || method == http.MethodHead || a.Status == http.StatusNotModified {
		return false
	}
	size := len(a.Text)
	if a.Binary != nil || a.Events != nil || strings.Contains(a.ContentType(), "=") {
		size = len(a.Bytes())
	}
	length := strconv.Itoa(size)
	if len(stated) == 1 && stated[0] == length {
		return false
	}
	a.Header = a.Header.Clone()
	a.Header["Content-Length"] = []string{length}
	return true
}

// addedMasks names the masks that after has more of than before.
func addedMasks(before, after Request) []string {
	if before.URL == after.URL && before.Body == after.Body && len(before.Parts) == 0 {
		return nil
	}
	added := map[string]int{}
	for weight, r := range map[int]Request{-1: before, 1: after} {
		r.Header = nil // headers are not matched
		r.EachText(func(text string) {
			for _, span := range masktext.Find(text) {
				added[span.Name] += weight
			}
		})
	}
	var names []string
	for name, count := range added {
		if count > 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// EachText calls visit with every text of the request.
func (r Request) EachText(visit func(string)) {
	visit(r.URL)
	for _, values := range r.Header {
		for _, value := range values {
			visit(value)
		}
	}
	visit(r.Body)
	for _, p := range r.Parts {
		visit(p.Value)
		visit(p.Filename)
	}
}

// FindMask returns the first mask of the request that counts and where it is, or "".
func (r Request) FindMask(counts func(name string) bool) (found string) {
	search := func(place string, part Request) {
		part.EachText(func(text string) {
			for _, span := range masktext.Find(text) {
				if found == "" && counts(span.Name) {
					found = text[span.Start:span.End] + " in its " + place
				}
			}
		})
	}
	search("URL", Request{URL: r.URL})
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		search(name+" header", Request{Header: http.Header{name: r.Header[name]}})
	}
	search("body", Request{Body: r.Body, Parts: r.Parts})
	return found
}

// EachText calls visit with every text of the answer.
func (a *Answer) EachText(visit func(string)) {
	for _, values := range a.Header {
		for _, value := range values {
			visit(value)
		}
	}
	visit(a.Text)
	for _, e := range a.Events {
		visit(e.ID)
		visit(e.Data)
	}
	for _, text := range a.Messages {
		visit(text)
	}
	for _, fetch := range a.Matched {
		visit(fetch.URL)
		visit(fetch.Body)
	}
}

// lookalikes names what looks like a mask in a live answer, such as Markdown's ***bold***.
func lookalikes(a *Answer) []string {
	var names []string
	a.EachText(func(text string) {
		for _, span := range masktext.Find(text) {
			if span.Name != "" {
				names = append(names, span.Name)
			}
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}
