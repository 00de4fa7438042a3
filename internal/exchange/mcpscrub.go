package exchange

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
)

// CheckScrubField refuses a field without which one call would get the answer of another, or a failure would pass.
func CheckScrubField(field string) error {
	if slices.Contains([]string{"name", "arguments", "uri", "isError"}, field) {
		return fmt.Errorf("%q cannot be scrubbed: the protocol needs it to tell calls and failures apart", field)
	}
	return nil
}

// KeptParams returns params as a cassette keeps them: scrubbed, and without _meta.
func KeptParams(params any, fields []string, masker *masking.Masker) any {
	params = scrubber{fields, masker}.value(params)
	object, isObject := params.(*jsonv.Object)
	if !isObject {
		return params
	}
	kept := slices.DeleteFunc(slices.Clone(object.Members), func(m jsonv.Member) bool { return m.Key == "_meta" })
	if len(kept) == 0 && len(object.Members) > 0 {
		return nil
	}
	return &jsonv.Object{Members: kept}
}

// KeptAnswer is MCPAnswer for a scrubbed value. An error keeps its code and its
// message. A listed tool keeps its schemas, where a name describes a field and holds no value.
func KeptAnswer(value any, failed bool, fields []string, masker *masking.Masker) *Answer {
	s := scrubber{fields, masker}
	if failed {
		return MCPAnswer(s.except(value, "code", "message"), failed)
	}
	result, _ := value.(*jsonv.Object)
	listed, _ := result.Get("tools")
	tools, isList := listed.([]any)
	if !isList || len(fields) == 0 || slices.Contains(fields, "tools") {
		return MCPAnswer(s.value(value), failed)
	}
	tools = slices.Clone(tools)
	for i, tool := range tools {
		tools[i] = s.except(tool, "inputSchema", "outputSchema")
	}
	result = s.except(result, "tools").(*jsonv.Object)
	result.Set("tools", tools)
	return MCPAnswer(result, failed)
}

// A scrubber removes members by name. What they held becomes secret, since a server may echo it.
type scrubber struct {
	fields []string
	masker *masking.Masker
}

func (s scrubber) value(v any) any { return s.except(v) }

// except returns a scrubbed copy of v, in which v's own members of those names are as they were.
func (s scrubber) except(v any, spared ...string) any {
	if len(s.fields) == 0 {
		return v
	}
	switch v := v.(type) {
	case string:
		return s.text(v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = s.value(item)
		}
		return items
	case *jsonv.Object:
		kept := &jsonv.Object{}
		for _, m := range v.Members {
			switch text, isText := m.Value.(string); {
			case slices.Contains(spared, m.Key):
				kept.Members = append(kept.Members, m)
			case !slices.Contains(s.fields, m.Key):
				kept.Members = append(kept.Members, jsonv.Member{Key: m.Key, Value: s.value(m.Value)})
			case s.masker.Keeps(m.Key):
			case isText:
				s.masker.Add(m.Key, text)
			default:
				s.learn(m.Key, m.Value)
			}
		}
		return kept
	}
	return v
}

// text scrubs JSON that is given as text, as the results of most tools are.
func (s scrubber) text(text string) string {
	if !slices.ContainsFunc(s.fields, func(field string) bool { return strings.Contains(text, field) }) {
		return text
	}
	value, err := jsonv.Parse(text)
	if kept := s.value(value); err == nil && !jsonv.Equal(kept, value) {
		return jsonv.Compact(kept)
	}
	return text
}

// learn makes secret what lies in v and is long enough to be searched for.
func (s scrubber) learn(name string, v any) {
	const shortest = 8
	switch v := v.(type) {
	case string, jsonv.Number:
		if text := jsonv.Text(v); len(text) >= shortest {
			s.masker.Add(name, text)
		}
	case []any:
		for _, item := range v {
			s.learn(name, item)
		}
	case *jsonv.Object:
		for _, m := range v.Members {
			s.learn(name, m.Value)
		}
	}
}
