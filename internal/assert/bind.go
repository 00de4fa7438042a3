package assert

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/markup"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/regex"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/template"
)

// Bind returns check with its placeholders filled in and what they spell
// compiled. A check without placeholders is returned as it is.
func Bind(check *model.Check, resolve template.Resolver) (*model.Check, error) {
	selectorVaries := check.Select != nil && check.Select.Text != nil && len(check.Select.Text.Exprs()) > 0
	if !selectorVaries && (check.Schema != nil || len(template.Exprs(check.Want)) == 0) {
		return check, nil
	}
	bound := *check
	if selectorVaries {
		text, err := check.Select.Text.String(resolve)
		if err != nil {
			return nil, err
		}
		if bound.Select, err = compileSelector(*check.Select, text); err != nil {
			return nil, fmt.Errorf("the %s is not valid once its placeholders are filled in: %w", check.Select.Kind, err)
		}
	}
	want, err := template.Render(check.Want, resolve)
	if err != nil {
		return nil, err
	}
	return WithWant(&bound, want)
}

// WithWant returns a bound check with another operand.
func WithWant(check *model.Check, want any) (*model.Check, error) {
	bound := *check
	bound.Want = want
	var err error
	switch {
	case check.Matcher == "regex":
		bound.Regex, err = regex.Compile(quoteMasks(jsonv.Text(want)))
	case check.Subject == model.BodySchema && check.Schema == nil:
		bound.Schema, err = schema.Compile(want, "")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not valid once its placeholders are filled in: %w", check.Kind(), err)
	}
	return &bound, nil
}

func compileSelector(s model.Selector, text string) (_ *model.Selector, err error) {
	s.Text = template.Literal(text)
	switch s.Kind {
	case model.ByPath:
		s.Path, err = jsonpath.Compile(text)
	case model.ByXPath:
		s.Markup, err = markup.CompileXPath(text)
	case model.ByCSS:
		s.Markup, err = markup.CompileCSS(text, s.Attr)
	}
	return &s, err
}

// quoteMasks makes the masks that placeholders put into a pattern match themselves.
func quoteMasks(pattern string) string {
	var out strings.Builder
	end := 0
	for _, span := range masktext.Find(pattern) {
		out.WriteString(pattern[end:span.Start] + regex.Quote(pattern[span.Start:span.End]))
		end = span.End
	}
	return out.String() + pattern[end:]
}
