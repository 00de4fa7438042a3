package draft

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/weburl"
)

// FormType is the content type of a form.
const FormType = "application/x-www-form-urlencoded"

// A body beyond these stays text: as a map it could pass the limits of a flow.
const (
	maxMapDepth = jsonv.MaxDepth - 10
	maxMapBytes = 64 << 10
)

// A Part of a multipart body holds its Value, or else the content of File.
type Part struct {
	Name, Value, File     string
	Filename, ContentType string
}

func (r *Request) hasType(part string) bool {
	contentType, _ := r.Headers.Get("Content-Type")
	return strings.Contains(strings.ToLower(contentType), part)
}

// body returns the most readable key and value that send r's body, and sets the headers to suit.
func (w *writer) body(r *Request) (key string, value *yaml.Node) {
	implied := func(contentType string) {
		if given, _ := r.Headers.Get("Content-Type"); given == contentType {
			r.Headers = r.Headers.Without("Content-Type")
		}
	}
	text, isText := r.Body.(string)
	switch {
	case r.File != "":
		return "bodyFile", w.text(r.File)
	case len(r.Parts) > 0:
		return w.multipart(r)
	case r.Body == nil:
		return "", nil
	case !isText:
		return "body", w.value(r.Body)
	case len(text) > maxMapBytes:
	case r.hasType("json") && jsontext.Value(text).IsValid(): // which repeated keys and broken text are not
		parsed, _ := jsonv.Parse(text)
		if kind := jsonv.TypeName(parsed); (kind == "object" || kind == "array") && w.fitsMap(parsed, 0) {
			implied("application/json")
			return "body", w.value(parsed)
		}
	case r.hasType(FormType):
		fields := weburl.ParseQuery(text)
		if text != "" && weburl.FormEncode(fields) == text && w.areKeys(fields) {
			implied(FormType)
			form := mapping()
			for _, field := range fields {
				add(form, field.Name, w.template(field.Value, true))
			}
			return "form", form
		}
	}
	return "body", w.text(text)
}

// fitsMap reports whether v can be written as YAML, whose keys are not rendered.
func (w *writer) fitsMap(v any, depth int) bool {
	switch v := v.(type) {
	case []any:
		return depth < maxMapDepth && !slices.ContainsFunc(v, func(item any) bool { return !w.fitsMap(item, depth+1) })
	case *jsonv.Object:
		return depth < maxMapDepth && !slices.ContainsFunc(v.Members, func(m jsonv.Member) bool { return w.HasSlot(m.Key) || !w.fitsMap(m.Value, depth+1) })
	}
	return true
}

func (s *slots) areKeys(fields Pairs) bool {
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[field.Name] || s.HasSlot(field.Name) {
			return false
		}
		seen[field.Name] = true
	}
	return true
}

// FitsMultipart reports whether a flow's multipart key can hold the parts. If not,
// the body is written out as text, and so cannot have a part from a File.
func (s *slots) FitsMultipart(parts []Part) bool {
	var names Pairs
	for _, part := range parts {
		if part.File == "" && part.Filename+part.ContentType != "" {
			return false
		}
		names.Add(part.Name, "")
	}
	return s.areKeys(names)
}

func (w *writer) multipart(r *Request) (key string, value *yaml.Node) {
	r.Headers = r.Headers.Without("Content-Type")
	if !w.FitsMultipart(r.Parts) {
		text, boundary := w.spellParts(r.Parts)
		r.Headers.Add("Content-Type", "multipart/form-data; boundary="+boundary)
		return "body", w.text(text)
	}
	n := mapping()
	for _, part := range r.Parts {
		if part.File == "" {
			add(n, part.Name, w.text(part.Value))
			continue
		}
		keys := Pairs{{Name: "file", Value: part.File}, {Name: "filename", Value: part.Filename}, {Name: "contentType", Value: part.ContentType}}
		add(n, part.Name, w.pairs(slices.DeleteFunc(keys, func(key weburl.Pair) bool { return key.Value == "" })))
	}
	return "multipart", n
}

// spellParts takes its boundary from the parts, so that it is stable and none of them holds it.
func (w *writer) spellParts(parts []Part) (text, boundary string) {
	boundary = fmt.Sprintf("part-%.8x", sha256.Sum256([]byte(w.Label(fmt.Sprint(parts)))))
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A", `\`, `\\`).Replace
	var out strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&out, "--%s\r\nContent-Disposition: form-data; name=\"%s\"", boundary, quote(part.Name))
		if part.Filename != "" {
			fmt.Fprintf(&out, `; filename="%s"`, quote(part.Filename))
		}
		if part.ContentType != "" {
			out.WriteString("\r\nContent-Type: " + strings.Join(strings.Fields(part.ContentType), " "))
		}
		out.WriteString("\r\n\r\n" + part.Value + "\r\n")
	}
	return out.String() + "--" + boundary + "--\r\n", boundary
}
