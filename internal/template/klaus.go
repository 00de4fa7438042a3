package template

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/jsonv"
)

var klausForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(steps\.([^.\s=]+?)\.status|captures\.([^.\s=]+?))\s*(==|!=)\s*("[^"]*"|'[^']*'|[^\s"']\S*)$`)
})

// A klausCondition compares a step's status or a capture with a literal, as text.
type klausCondition struct {
	subject string // the left side as written
	object  string // "steps" or "captures"
	name    string
	equal   bool
	literal string
}

func parseKlausCondition(src string) *klausCondition {
	src = strings.TrimSpace(src)
	object, _, _ := strings.Cut(src, ".")
	if object != "steps" && object != "captures" {
		return nil
	}
	m := klausForm().FindStringSubmatch(src)
	if m == nil {
		return nil
	}
	literal := m[5]
	if literal[0] == '"' || literal[0] == '\'' {
		literal = literal[1 : len(literal)-1]
	} else if strings.Contains(literal, "&&") || strings.Contains(literal, "||") {
		return nil // as a bare word, the rest of the expression would be silently false
	}
	return &klausCondition{subject: m[1], object: object, name: m[2] + m[3], equal: m[4] == "==", literal: literal}
}

func (c *klausCondition) read(scope Scope) (any, error) {
	path := c.subject[len(c.object)+1:]
	object, _ := scope.Lookup(c.object)
	if v, ok := walk(object, path, false); ok {
		return v, nil
	}
	if c.object == "steps" {
		return nil, fmt.Errorf("no step named %q has finished yet", c.name)
	}
	return nil, &UnresolvedError{Name: c.subject}
}

func (c *klausCondition) eval(scope Scope) (any, error) {
	v, err := c.read(scope)
	if err != nil {
		return nil, err
	}
	return (jsonv.Text(v) == c.literal) == c.equal, nil
}

func (c *klausCondition) use() Use {
	switch {
	case c.literal == "" || c.literal == "null":
		return Presence
	case c.equal:
		return Equality
	}
	return Other
}
