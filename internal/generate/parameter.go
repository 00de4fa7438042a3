package generate

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/openapi"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}/]+\}`) })

// parameters adds the required ones, and returns the path, in which each is a variable of the flow.
func (b *builder) parameters() (path string) {
	inPath := map[string]openapi.Parameter{}
	for _, p := range b.op.Parameters {
		switch {
		case p.In == "path":
			inPath[p.Name] = p
		case !p.Required || b.has(p.In, p.Name):
		case p.In == "header" && slices.Contains([]string{"accept", "content-type", "content-length", "host"}, strings.ToLower(p.Name)):
		case b.isCredential(p):
			b.learn(p)
			b.credential(p.In, p.Name, p.Name)
		case p.In == "query":
			b.query = append(b.query, fields(p.Name, b.valueOf(p), p.Node, escape)...)
		case p.In == "cookie":
			b.header("Cookie", strings.Join(fields(p.Name, b.valueOf(p), p.Node, escape), "; "))
		case p.In == "header":
			b.header(p.Name, strings.Join(flatten(b.valueOf(p), p.Node.Get("explode").True(), asIs), ","))
		}
	}
	names := draft.Names{BaseVar: 1, "newUuid": 1, "newDate": 1, "newTimestamp": 1, "env": 1, "steps": 1, "captures": 1}
	return placeholder().ReplaceAllStringFunc(b.op.Path, func(written string) string {
		p := inPath[written[1:len(written)-1]]
		p.Name, p.In = written[1:len(written)-1], "path" // a spec may leave it undeclared
		name := names.Take(variableName(p.Name), "")
		b.draft.Vars.Add(name, segment(p.Name, b.valueOf(p), p.Node))
		return b.draft.Template("{{" + name + "}}")
	})
}

func variableName(parameter string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || len(draft.Words(string(r))) > 0 {
			return r
		}
		return '_'
	}, parameter)
	if strings.IndexAny(name, "-0123456789") == 0 {
		return "_" + name
	}
	return name
}

// isCredential asks the masker about the parameter's name, unless the spec lists its values.
func (b *builder) isCredential(p openapi.Parameter) bool {
	if f := gather(p.Schema); f.get("enum") != nil || f.get("const") != nil || f.kind() == "boolean" {
		return false
	}
	if p.In == "header" {
		return b.masker.CredentialHeader(p.Name)
	}
	return b.masker.Scan(&masking.Message{URL: "/?" + escape(p.Name) + "=x1"}) != nil
}

// learn shows the masker a credential's examples, which the spec may repeat under other names.
func (b *builder) learn(p openapi.Parameter) {
	for _, example := range slices.Concat(examplesOf(p.Node), gather(p.Schema).examples()) {
		b.masker.InHeader("Authorization", example.Text())
	}
}

func (b *builder) valueOf(p openapi.Parameter) any {
	holders := append([]*openapi.Node{p.Node}, p.Node.Get("content").Entries()...)
	v, valid := b.sample(place{name: p.Name, in: p.In}, p.Schema, holders...)
	if !valid {
		b.warn("the value of the parameter %s does not fit its schema", p.Name)
	}
	if len(holders) > 1 && isJSON(holders[1].Key()) {
		return jsonv.Compact(v)
	}
	return v
}

func (b *builder) header(name, value string) {
	if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		b.warn("the header %s is left out: HTTP allows no such name or value", name)
		return
	}
	b.request.Headers.Add(name, value)
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func asIs(text string) string { return text }

func scalarText(v any) string {
	if v == nil {
		return ""
	}
	return jsonv.Text(v)
}

// flatten returns a list's items, or an object's names and values: as name=value if exploded.
func flatten(v any, explode bool, escape func(string) string) (texts []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			texts = append(texts, escape(scalarText(item)))
		}
	case *jsonv.Object:
		for _, m := range v.Members {
			if name, value := escape(m.Key), escape(scalarText(m.Value)); explode {
				texts = append(texts, name+"="+value)
			} else {
				texts = append(texts, name, value)
			}
		}
	default:
		texts = []string{escape(scalarText(v))}
	}
	return texts
}

// segment writes a path parameter in the style that settings name.
func segment(name string, v any, settings *openapi.Node) string {
	explode := settings.Get("explode").True()
	texts := flatten(v, explode, escape)
	switch style := settings.Get("style").Text(); {
	case style == "label" && explode:
		return "." + strings.Join(texts, ".")
	case style == "label":
		return "." + strings.Join(texts, ",")
	case style == "matrix" && explode && jsonv.TypeName(v) == "object":
		return ";" + strings.Join(texts, ";")
	case style == "matrix" && explode:
		return ";" + escape(name) + "=" + strings.Join(texts, ";"+escape(name)+"=")
	case style == "matrix":
		return ";" + escape(name) + "=" + strings.Join(texts, ",")
	}
	return strings.Join(texts, ",")
}

// fields writes a value of a query, a cookie or a form in the style that settings name.
func fields(name string, v any, settings *openapi.Node, escape func(string) string) []string {
	style := cmp.Or(settings.Get("style").Text(), "form")
	if style == "deepObject" {
		return deepFields(name, v, escape)
	}
	explode := settings.Get("explode").True() || settings.Get("explode") == nil && style == "form"
	texts := flatten(v, explode, escape)
	switch {
	case !explode:
		separator := cmp.Or(map[string]string{"spaceDelimited": "%20", "pipeDelimited": "%7C"}[style], ",")
		return []string{escape(name) + "=" + strings.Join(texts, separator)}
	case jsonv.TypeName(v) != "object":
		for i, text := range texts {
			texts[i] = escape(name) + "=" + text
		}
	}
	return texts
}

func deepFields(name string, v any, escape func(string) string) (texts []string) {
	switch v := v.(type) {
	case *jsonv.Object:
		for _, m := range v.Members {
			texts = append(texts, deepFields(name+"["+m.Key+"]", m.Value, escape)...)
		}
	case []any:
		for i, item := range v {
			texts = append(texts, deepFields(name+"["+string(jsonv.Int(i))+"]", item, escape)...)
		}
	default:
		texts = []string{escape(name) + "=" + escape(scalarText(v))}
	}
	return texts
}
