package template

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/jsonv"
)

const envPrefix = "env."

// The kinds of [Scope.Draw]. All but drawRandom are also names.
const (
	drawUUID      = "newUuid"
	drawDate      = "newDate"
	drawTimestamp = "newTimestamp"
	drawRandom    = "random"
)

func isNameRune(r rune) bool {
	return r == '.' || r == '-' || r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func isName(s string) bool {
	return s != "" && s[0] != '-' && s[0] != '.' && s[len(s)-1] != '.' && !strings.Contains(s, "..") &&
		!strings.ContainsFunc(s, func(r rune) bool { return !isNameRune(r) })
}

// isLiteral reports whether something that passes for a name is a constant,
// or arithmetic on constants.
func isLiteral(name string) bool {
	return name == "nil" || jsonv.Valid(name) || strings.Trim(name, "0123456789.-") == ""
}

func isDrawn(name string) bool {
	return name == drawUUID || name == drawDate || name == drawTimestamp
}

func drawn(scope Scope, name string) any {
	text := scope.Draw(name)
	if name == drawTimestamp && isNumber(text) {
		return jsonv.Number(text)
	}
	return text
}

func nameExpr(name string) *Expr {
	e := &Expr{source: name}
	first, _, dotted := strings.Cut(name, ".")
	switch {
	case isDrawn(name):
	case dotted && first != "env":
		e.names = []string{name, first}
	default:
		e.names = []string{name}
	}
	return e
}

// lookupName tries the whole name, and then walks from its longest known prefix.
func lookupName(scope Scope, name string) (any, error) {
	if isDrawn(name) {
		return drawn(scope, name), nil
	}
	if v, ok := scope.Lookup(name); ok {
		return v, nil
	}
	if !strings.HasPrefix(name, envPrefix) {
		for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
			if v, ok := scope.Lookup(name[:dot]); ok {
				if v, ok = walk(v, name[dot+1:], name[:dot] == "headers"); ok {
					return v, nil
				}
				break
			}
		}
	}
	return nil, &UnresolvedError{Name: name}
}

func walk(v any, path string, anyCase bool) (any, bool) {
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch parent := v.(type) {
		case *jsonv.Object:
			v, found = field(parent, key, anyCase)
		case []any:
			if i, err := strconv.Atoi(key); err == nil {
				v, found = element(parent, i)
			}
		}
		if !found {
			return nil, false
		}
	}
	return v, true
}

// field returns a member; anyCase is for objects whose names are in lower case.
func field(o *jsonv.Object, key string, anyCase bool) (any, bool) {
	v, ok := o.Get(key)
	if !ok && anyCase {
		return o.Get(strings.ToLower(key))
	}
	return v, ok
}

// element returns an item; a negative index counts from the end.
func element(list []any, i int) (any, bool) {
	if i < 0 {
		i += len(list)
	}
	if i < 0 || i >= len(list) {
		return nil, false
	}
	return list[i], true
}
