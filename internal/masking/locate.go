package masking

import (
	"strings"

	"github.com/reprise/reprise/internal/detect"
	"github.com/reprise/reprise/internal/masktext"
)

// InURL returns the parts of a URL that [Masker.Mask] would replace, in order,
// each with the name of its mask.
func (m *Masker) InURL(url string) []masktext.Span {
	return m.locate(url, m.rules.URL(url, nil), false)
}

// InHeader is [Masker.InURL] for the value of a header.
func (m *Masker) InHeader(name, value string) []masktext.Span {
	return m.locate(value, m.rules.Header(name, value, nil), false)
}

// InBody is [Masker.InURL] for a body that is sent to url.
func (m *Masker) InBody(body, contentType, url string) []masktext.Span {
	contentType = strings.ToLower(contentType)
	return m.locate(body, m.rules.Body(body, contentType, url, nil), strings.Contains(contentType, "json"))
}

func (m *Masker) locate(text string, findings []detect.Finding, declaredJSON bool) (spans []masktext.Span) {
	m.learn(findings)
	m.number(findings)
	for _, c := range fitJSON(text, m.cuts(text, findings, m.hunted.Pass(text)), declaredJSON, 0) {
		mask, _ := m.Known(c.value)
		name, _ := masktext.Is(mask)
		spans = append(spans, masktext.Span{Start: c.start, End: c.end, Name: name})
	}
	return spans
}
