package template

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/reprise/reprise/internal/jsonv"
)

// matchedName is the variable that holds a visit's exchanges, and the function that searches it.
const matchedName = "matched"

func (l *lowerer) matched(n ast.Node, args []ast.Node) ast.Node {
	if len(args) != 1 {
		return l.fail(n, "matched takes 1 argument, a part of a URL", "for every exchange, write matched alone")
	}
	return l.call(n, func(_ *run, args []any) (any, error) {
		exchanges, err := as[[]any](args[0])
		if err != nil {
			return nil, err
		}
		part, err := as[string](args[1])
		found := []any{}
		for _, exchange := range exchanges {
			members, _ := exchange.(*jsonv.Object)
			if url, _ := members.Get("url"); strings.Contains(jsonv.Text(url), part) {
				found = append(found, exchange)
			}
		}
		return found, err
	}, l.variable(n, matchedName, false), l.lower(args[0]))
}
