package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
)

func isJSON(mediaType string) bool {
	mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json") || mediaType == "*/*"
}

func isType(mediaType, start string) bool {
	return strings.HasPrefix(strings.ToLower(mediaType), start)
}

// preferred returns the form that a flow writes best, or nil if there is none.
func preferred(content []openapi.Media) *openapi.Media {
	if len(content) == 0 {
		return nil
	}
	rank := func(m openapi.Media) int {
		return slices.Index([]bool{isType(m.Type, "application/json"), isJSON(m.Type), isType(m.Type, draft.FormType), isType(m.Type, "multipart/form-data"), isType(m.Type, "text/"), true}, true)
	}
	return new(slices.MinFunc(content, func(a, b openapi.Media) int { return rank(a) - rank(b) }))
}

// concrete returns a media type within a range such as image/*.
func concrete(mediaType string) string {
	switch kind, rest, _ := strings.Cut(mediaType, "/"); {
	case !strings.Contains(rest, "*"):
		return mediaType
	case isJSON(mediaType):
		return "application/json"
	default:
		return kind + "/" + cmp.Or(map[string]string{"text": "plain", "image": "png"}[kind], "octet-stream")
	}
}

// setBody sends an optional body too, since specs often forget to call one required.
func (b *builder) setBody() {
	body := b.op.Body
	if body == nil || len(body.Content) == 0 || !body.Required && b.Reads {
		return
	}
	media := preferred(body.Content)
	v, valid := b.sample(place{mediaType: media.Type}, media.Schema, media.Node)
	if !valid {
		b.warn("the body does not fit its schema")
	}
	object, isObject := v.(*jsonv.Object)
	_, isText := v.(string)
	var text string
	contentType := concrete(media.Type)
	switch encoding := media.Node.Get("encoding"); {
	case isJSON(media.Type):
		if text = jsonv.Compact(v); isText && media.Schema == nil {
			text = "{}"
		}
	case isObject && isType(media.Type, draft.FormType):
		text = b.form(object, encoding)
	case isObject && isType(media.Type, "multipart/form-data") && len(object.Members) > 0:
		b.request.Parts = parts(object, gather(media.Schema), encoding)
		return
	case isType(media.Type, "multipart/") || !isText && (isObject || jsonv.TypeName(v) == "array"):
		b.warn("the body is left out: write one of the type %s, or give the spec an example as text", media.Type)
		return
	default:
		text = scalarText(v)
	}
	b.header("Content-Type", contentType)
	b.request.Body = text
}

func (b *builder) form(object *jsonv.Object, encoding *openapi.Node) string {
	var all []string
	for _, m := range object.Members {
		settings := encoding.Get(m.Key)
		hasStyle := settings.Get("style") != nil || settings.Get("explode") != nil
		if !hasStyle && (jsonv.TypeName(m.Value) == "object" || isJSON(settings.Get("contentType").Text())) {
			m.Value = jsonv.Compact(m.Value)
		}
		all = append(all, fields(m.Key, m.Value, settings, b.draft.Encode)...)
	}
	return strings.Join(all, "&")
}

// parts gives a file a little text as its content, so that the flow needs nothing beside it.
func parts(object *jsonv.Object, of facets, encoding *openapi.Node) (parts []draft.Part) {
	for _, m := range object.Members {
		schema := gather(of.property(m.Key)...).usual()
		items, isList := m.Value.([]any)
		if isList {
			schema = gather(schema.all("items")...).usual()
		} else {
			items = []any{m.Value}
		}
		contentType, _, _ := strings.Cut(encoding.Get(m.Key).Get("contentType").Text(), ",")
		for _, item := range items {
			part := draft.Part{Name: m.Key, Value: scalarText(item), ContentType: concrete(contentType)}
			if mediaType := schema.get("contentMediaType").Text(); mediaType != "" || schema.get("format").Text() == "binary" {
				part.Filename, part.ContentType = "example", cmp.Or(part.ContentType, concrete(mediaType), "application/octet-stream")
			} else if jsonv.TypeName(item) == "object" {
				part.ContentType = cmp.Or(part.ContentType, "application/json")
			}
			parts = append(parts, part)
		}
	}
	return parts
}
