package masking

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/hunt"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
)

// A Finding is a likely secret. It never holds the value.
type Finding struct {
	Place string // such as "url query api_key", "header set-cookie sid" or "body $.user.password"
	Kind  string // such as "credential", "cookie", "JWT" or "known secret"
}

// Scan returns what [Masker.Mask] would mask in the messages, and learns nothing.
// It is meant for stored text, so whatever has the form of a mask counts as one.
func (m *Masker) Scan(messages ...*Message) (found []Finding) {
	split := splitIn(messages, &m.hunted)
	for i, msg := range messages {
		found = append(found, m.scanMessage(msg, split[i])...)
	}
	return found
}

func (m *Masker) scanMessage(msg *Message, pieces []hunt.Hit) []Finding {
	rules := m.rules
	rules.Masks = masktext.Find
	d := detectIn(&rules, msg)

	found := m.scan(nil, "url", msg.URL, d.url, false)
	for _, name := range slices.SortedFunc(maps.Keys(msg.Header), compareNames) {
		for i, value := range msg.Header[name] {
			_, value = cutMediaType(name, value)
			found = m.scan(found, "header "+strings.ToLower(name), value, d.header(name, i), false)
		}
	}
	return m.scan(found, "body", msg.Body, d.body, strings.Contains(d.contentType, "json"), pieces...)
}

func (m *Masker) scan(found []Finding, part, text string, findings []detect.Finding, declaredJSON bool, pieces ...hunt.Hit) []Finding {
	cuts := m.cuts(text, findings, append(m.hunted.Find(text), pieces...))
	if len(cuts) == 0 {
		return found
	}
	pathAt := pathFinder(text)
	for _, c := range fitJSON(text, cuts, declaredJSON, 0) {
		for len(findings) > 0 && (findings[0].Implied || findings[0].End <= c.start) {
			findings = findings[1:]
		}
		finding := Finding{strings.TrimSpace(part + " " + pathAt(c.start)), "known secret"}
		if len(findings) > 0 && findings[0].Start < c.end {
			finding = Finding{strings.TrimSpace(part + " " + findings[0].Place), findings[0].Kind}
		}
		// A path is made of keys, and a key may be a secret.
		for _, c := range slices.Backward(m.cuts(finding.Place, nil, m.hunted.Find(finding.Place))) {
			finding.Place = finding.Place[:c.start] + masktext.Bare + finding.Place[c.end:]
		}
		if len(found) == 0 || found[len(found)-1] != finding {
			found = append(found, finding)
		}
	}
	return found
}

// pathFinder returns a function that gives the JSONPath of the value at an offset
// in text, or "" if text is not JSON. It must be asked in ascending order.
func pathFinder(text string) func(offset int) string {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	isJSON := jsonv.Valid(text)
	return func(offset int) string {
		for isJSON && decoder.InputOffset() <= int64(offset) {
			_, err := decoder.ReadToken()
			isJSON = err == nil
		}
		if !isJSON || decoder.StackDepth() == 0 {
			return ""
		}
		path, depth := "$", 0
		for token := range decoder.StackPointer().Tokens() {
			depth++
			if kind, _ := decoder.StackIndex(depth); kind == '[' {
				index, _ := strconv.Atoi(token)
				path = jsonv.ItemPath(path, index)
			} else {
				path = jsonv.MemberPath(path, token)
			}
		}
		return path
	}
}
