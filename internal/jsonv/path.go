package jsonv

import "strconv"

// MemberPath extends a JSONPath by a key: $.id, or $["odd key"]. The key is
// escaped as in JSON, a form in which secrets are still recognised.
func MemberPath(parent, key string) string {
	if isPlainName(key) {
		return parent + "." + key
	}
	return parent + "[" + Compact(key) + "]"
}

// ItemPath extends a JSONPath by an index: $[0].
func ItemPath(parent string, index int) string {
	return parent + "[" + strconv.Itoa(index) + "]"
}

func isPlainName(key string) bool {
	for i, c := range []byte(key) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return key != ""
}
