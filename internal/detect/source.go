package detect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/unescape"
)

// reference matches what stands for a value in a source file: a template or a JSONPath.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{.*?(?:\}\}|$)|<<[\w.-]+>>|\B\$[.\[]\S*`)
})

// Source returns the credentials written out in a line of YAML, JSON, CSV or .env.
func (r *Rules) Source(line string, spots []Spot) []Finding {
	s := scan{Rules: r, spots: spots, source: true}
	for i := until(line, 0, ":="); i < len(line); i = until(line, min(i+1, len(line)), ":=") {
		i = s.setting(line, i)
	}
	// A template may hold spaces and quotes, which would end a value in a URL.
	blanked := reference().ReplaceAllStringFunc(line, func(ref string) string {
		return "{{" + strings.Repeat("_", max(0, len(ref)-4)) + "}}"[:min(2, len(ref)-2)]
	})
	s.text(blanked, 0, inProse)
	return s.finish(line)
}

// setting handles `name: value` and `NAME=value`, with the sign at line[i].
func (s *scan) setting(line string, i int) int {
	end := len(strings.TrimRight(line[:i], " \t\"'"))
	start := nameBefore(line, end)
	name := line[start:end]
	role := s.documentRole(name)
	value := skip(line, i+1, isBlank)
	if !role.isSecret() || name[0] == '$' || value == len(line) {
		return i
	}
	if line[i] == '=' {
		if before := strings.TrimSpace(line[:start]); before != "" && before != "export" {
			return i
		}
	}
	if line[value] == '[' {
		value = skip(line, value+1, isBlank)
	}
	switch rest := line[value:]; {
	case rest == "" || rest == "~" || strings.Trim(rest, "|>+- \r\n") == "" || rest[0] == '#':
		return i
	case rest[0] == '{' && !strings.HasPrefix(rest, "{{"):
		return i
	case isQuote(rest[0]):
		return s.quoted(name, unescape.Backslash, line, 0, value)
	}
	end = value + plainEnd(line[value:], strings.ContainsAny(line[:start], "{["))
	s.field(name, role, line[value:end], value)
	return end
}

// plainEnd returns the length of the unquoted value that text starts with.
// Between brackets it also ends at a comma or a brace that is in no template.
func plainEnd(text string, inBrackets bool) int {
	inTemplate := false
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, " #"):
			return i
		case !inTemplate && strings.HasPrefix(rest, "{{"), inTemplate && strings.HasPrefix(rest, "}}"):
			inTemplate, i = !inTemplate, i+1
		case inBrackets && !inTemplate && (rest[0] == ',' || rest[0] == '}'):
			return i
		}
	}
	return len(text)
}

func (s *scan) sourceHoles(text string) []masktext.Span {
	var holes []masktext.Span
	for _, match := range reference().FindAllStringIndex(text, -1) {
		holes = append(holes, masktext.Span{Start: match[0], End: match[1]})
	}
	references := holes
	for _, mask := range s.Masks(text) {
		if len(Overlapping(references, mask.Start, mask.End)) == 0 {
			holes = append(holes, mask)
		}
	}
	slices.SortFunc(holes, func(a, b masktext.Span) int { return a.Start - b.Start })
	return holes
}
