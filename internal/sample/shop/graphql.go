package shop

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
)

var productQuery = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\s*product\s*\(\s*id\s*:\s*\$(\w+)\s*\)\s*\{([\w\s]+)\}\s*\}\s*$`)
})

// graphql is no GraphQL engine. It knows one query, with any choice of fields:
//
//	query ($id: Int!) { product(id: $id) { id name cents } }
func (s *shop) graphql(r request) answer {
	failure := func(message string) answer {
		return answer{http.StatusOK, object{"errors": []object{{"message": message}}}}
	}
	var given struct {
		Query     string
		Variables map[string]int
	}
	if !r.decode(&given) {
		return failure("send a query, and variables that are integers")
	}
	match := productQuery().FindStringSubmatch(given.Query)
	if match == nil {
		return failure("the only query is product(id: $id)")
	}
	p := s.products.get(given.Variables[match[1]])
	if p == nil {
		return answer{http.StatusOK, object{"data": object{"product": nil}}}
	}
	fields, chosen := object{"id": p.ID, "name": p.Name, "cents": p.Cents}, object{}
	for name := range strings.FieldsSeq(match[2]) {
		if chosen[name] = fields[name]; chosen[name] == nil {
			return failure("a product has no field " + name)
		}
	}
	return answer{http.StatusOK, object{"data": object{"product": chosen}}}
}
