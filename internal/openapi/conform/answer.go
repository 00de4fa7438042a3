package conform

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/veil"
)

const mostViolations = 10 // of one body

// response returns what documents a status: itself, its range or the default; or nil.
func (op *operation) response(status int) *openapi.Response {
	code := strconv.Itoa(status)
	for _, name := range []string{code, code[:1] + "XX", "default"} {
		if i := slices.IndexFunc(op.Responses, func(r openapi.Response) bool { return r.Status == name }); i >= 0 {
			return &op.Responses[i]
		}
	}
	return nil
}

// An inspection is one answer being held to one operation.
type inspection struct {
	*operation
	answer   *assert.Outcome
	veil     *veil.Veil
	findings []Finding
}

func (op *operation) check(answer *assert.Outcome, v *veil.Veil) []Finding {
	in := &inspection{operation: op, answer: answer, veil: v}
	switch response := op.response(answer.Status); {
	case len(op.Responses) == 0:
		in.add(assert.Unknown, op.Node, "the spec documents no response")
	case response == nil:
		var statuses []string
		for _, r := range op.Responses {
			statuses = append(statuses, r.Status)
		}
		in.add(assert.Broken, op.Node.Get("responses"), "the status is not documented, want %s", strings.Join(statuses, ", "))
	default:
		if problems, ok := errors.AsType[source.Problems](response.Err); ok {
			in.add(assert.Unknown, response.Node, "%s", problems[0].Message)
		}
		for _, header := range response.Headers {
			in.header(header)
		}
		in.content(response)
	}
	if in.findings == nil {
		in.add(assert.Held, nil, "the answer fits the spec")
	}
	return in.findings
}

func (in *inspection) add(verdict assert.Verdict, at *openapi.Node, format string, args ...any) {
	message := fmt.Sprintf("%s %d: %s", in.operation, in.answer.Status, fmt.Sprintf(format, args...))
	in.findings = append(in.findings, Finding{Verdict: verdict, Message: message, At: place(at)})
}

func (in *inspection) addMasked(at *openapi.Node, reason string) {
	in.add(assert.Unknown, at, "%s", reason)
	in.findings[len(in.findings)-1].masked = true
}

func (in *inspection) header(h openapi.Parameter) {
	values := in.answer.Header.Values(h.Name)
	switch {
	case strings.EqualFold(h.Name, "Content-Type"): // the standard says to ignore it
	case values == nil && h.Required:
		in.add(assert.Broken, h.Node, "the required header %s is missing", h.Name)
	case h.Schema != nil:
		for _, text := range values {
			in.conclude(in.textValue(text, in.dialect.shared(variant{node: h.Schema})), h.Schema, "the header "+h.Name)
		}
	}
}

// textValue returns the best result among the first readings of text that have the schema's type.
func (in *inspection) textValue(text string, s *schema.Schema) assert.Result {
	for _, alike := range readings(text) {
		var results []assert.Result
		for _, value := range alike {
			r := assert.Conform(value, s, in.veil)
			if !slices.ContainsFunc(r.Violations, func(v assert.Violation) bool { return v.Keyword == "type" && v.Path == "$" }) {
				results = append(results, r)
			}
		}
		if results != nil {
			return slices.MinFunc(results, func(a, b assert.Result) int { return cmp.Compare(a.Verdict, b.Verdict) })
		}
	}
	return assert.Conform(text, s, in.veil)
}

// readings returns the values that the text of a header or a plain body may stand for: scalars, lists and an object.
func readings(text string) [][]any {
	typed := func(text string) any {
		if value, err := jsonv.Parse(text); err == nil {
			return value
		}
		return text
	}
	var texts, values []any
	pairs := &jsonv.Object{}
	items := strings.Split(text, ",")
	for i, item := range items {
		item = strings.TrimSpace(item)
		texts, values = append(texts, item), append(values, typed(item))
		if key, value, exploded := strings.Cut(item, "="); exploded {
			pairs.Members = append(pairs.Members, jsonv.Member{Key: key, Value: typed(value)})
		} else if i%2 == 1 {
			pairs.Members = append(pairs.Members, jsonv.Member{Key: texts[i-1].(string), Value: typed(item)})
		}
	}
	return [][]any{{text, typed(text)}, {values, texts}, {jsonv.NewObject(pairs.Members)}}
}

func (in *inspection) content(response *openapi.Response) {
	a, sent := in.answer, in.answer.ContentType()
	empty := a.Text == "" && a.Binary == nil && !a.Omitted && !a.IsStream()
	if in.Method == http.MethodHead || a.Status < 200 || slices.Contains([]int{204, 205, 304}, a.Status) {
		return
	}
	if len(response.Content) == 0 {
		// Servers add a note to a redirect by themselves.
		if !empty && a.Status/100 != 3 && response.Err == nil {
			in.add(assert.Unknown, response.Node, "the answer has a body, but the spec documents none")
		}
		return
	}
	media := choose(response.Content, sent)
	switch {
	case media == nil && in.veil.Hides(sent):
		in.addMasked(response.Node, "the content type: "+assert.ReasonMask)
	case media == nil:
		var types []string
		for _, m := range response.Content {
			types = append(types, m.Type)
		}
		if sent == "" {
			sent = "missing"
		}
		in.add(assert.Broken, response.Node.Get("content"), "the content type is %s, want %s", sent, strings.Join(types, " or "))
	default:
		in.body(media)
	}
}

func (in *inspection) body(media *openapi.Media) {
	a := in.answer
	essence, _ := parseType(a.ContentType())
	resolved, err := media.Schema.Resolve()
	isJSON := essence == "application/json" || strings.HasSuffix(essence, "+json")
	isFree := err == nil && len(media.Schema.Entries()) <= 1 && len(resolved.Entries()) == 0 && resolved.Value() != false
	kind, s := resolved.Get("type").Text(), in.dialect.shared(variant{node: media.Schema})
	isText := !isJSON && slices.Contains([]string{"string", "integer", "number", "boolean"}, kind)
	switch {
	case resolved.Get("format").Text() == "binary":
	case isFree && (!isJSON || a.IsStream() || a.Omitted):
	case kind == "string" && isText && !limitsText(media.Schema):
	case a.IsStream():
		in.add(assert.Unknown, media.Schema, "the events of a stream are not held to a schema")
	case !isJSON && (!isText || a.Binary != nil || essence != "text/plain"):
		in.add(assert.Unknown, media.Schema, "the body is not JSON, so it is not held to its schema")
	case a.Omitted:
		in.addMasked(media.Schema, "the body was not stored")
	case isText:
		in.conclude(in.textValue(strings.TrimRight(a.BodyText(), "\r\n"), s), media.Schema, "")
	default:
		value, _ := a.Variable("body")
		if a.IsJSON() {
			in.conclude(assert.Conform(value, s, in.veil), media.Schema, "")
		} else if _, err := jsonv.Parse(a.BodyText()); errors.Is(err, jsonv.ErrTooDeep) {
			in.add(assert.Unknown, media.Schema, "the body is %v", jsonv.ErrTooDeep)
		} else {
			in.add(assert.Broken, media.Node, "the body is not valid JSON")
		}
	}
}

// limitsText reports whether a string's schema may refuse any.
func limitsText(s *openapi.Node) bool {
	return slices.ContainsFunc(openapi.Lineage(s), func(n *openapi.Node) bool {
		return slices.ContainsFunc([]string{"enum", "const", "pattern", "minLength", "maxLength", "not", "if", "oneOf", "anyOf"}, func(key string) bool { return n.Get(key) != nil })
	})
}

// conclude adds what a schema has found in the body, or else in the named header.
func (in *inspection) conclude(r assert.Result, at *openapi.Node, header string) {
	subject := header
	if header == "" {
		subject = "the body"
	}
	if r.Verdict == assert.Unknown {
		in.addMasked(at, subject+": a mask hides a value that the schema judges")
	}
	for i, v := range r.Violations {
		origin, _ := v.Origin.(*openapi.Node)
		if keyword := origin.Get(v.Keyword); keyword != nil {
			origin = keyword
		}
		path, message := v.Path, v.Message
		if header != "" || path == "$" {
			path = subject + path[1:]
		}
		if more := len(r.Violations) - mostViolations; i == mostViolations-1 && more > 0 {
			in.add(assert.Broken, origin, "%s %s; and %d more faults", path, message, more)
			return
		}
		if undecided(v) {
			in.add(assert.Unknown, origin, "%s %s", path, message)
		} else {
			in.add(assert.Broken, origin, "%s %s", path, message)
		}
	}
}

// undecided reports whether the fault may be the schema's, and not the value's.
func undecided(v assert.Violation) bool {
	return v.Keyword == "" || v.Keyword == "$ref" || slices.ContainsFunc(v.Branches, func(branch []assert.Violation) bool {
		return !slices.ContainsFunc(branch, func(inner assert.Violation) bool { return !undecided(inner) })
	})
}
