package traffic

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
)

// A Login says how a written flow logs its user in.
type Login struct {
	Flow    string // the path from the written flow, with slashes
	Env     string // the environment that it asks for
	Headers []model.Field
}

// FileName returns a name for the entry's flow, without an extension.
func (e *Entry) FileName() string {
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(e.Method+" "+Route(e.Path)), 8)
	name := cmp.Or(strings.Join(words, "-"), "request")
	return name[:min(len(name), 80)]
}

// Flow returns a flow that repeats the request and asserts its status and shape,
// and the environment variables that it reads. Login is for an entry that has a user.
func (e *Entry) Flow(login Login) (text string, env []string, err error) {
	switch {
	case e.BodyCut:
		return "", nil, errors.New("its body was cut")
	case e.Body.Any == Redacted:
		return "", nil, errors.New("its body was not kept")
	case e.UnknownUser:
		return "", nil, errors.New("its caller is unknown; drift.user says how the proxy finds out")
	case e.User != nil && login.Flow == "":
		return "", nil, errors.New("it was made by a user, and the config has no drift.login")
	case !strings.HasPrefix(e.Path, "/"):
		return "", nil, errors.New("its path does not start with /")
	}
	title := e.Method + " " + Route(e.Path)
	f := &draft.Flow{Name: title, EnvComment: "not recorded: set "}
	f.Vars.Add("baseUrl", f.Template("{{env.BASE_URL}}"))
	baseURL := f.Template("{{baseUrl}}")
	request := &draft.Request{Method: e.Method, URL: baseURL + withSlots(f, e.Path, ""), Body: valueWithSlots(f, e.Body.Any, "")}
	if e.ContentType != "" {
		request.Headers.Add("Content-Type", withSlots(f, e.ContentType, ""))
	}
	if e.Accept != "" {
		request.Headers.Add("Accept", withSlots(f, e.Accept, ""))
	}
	if e.User != nil {
		f.Name, f.Environment = title+" as "+e.User.ID, login.Env
		with := draft.Pairs{{Name: "user", Value: withSlots(f, e.User.ID, "user")}, {Name: "baseUrl", Value: baseURL}}
		f.Steps = append(f.Steps, draft.Step{Name: "log in", Call: login.Flow, With: with})
		for _, header := range login.Headers {
			request.Headers.Add(header.Name, f.Template(header.Value.Source()))
		}
	}
	f.Steps = append(f.Steps, draft.Step{Name: title, Request: request, Status: []string{strconv.Itoa(e.Status)}, Shape: withoutLengths(e.Shape.Any, true)})
	text, env, err = f.YAML()
	return text, append([]string{"BASE_URL"}, env...), err
}

// withoutLengths leaves out of a shape what an assertion does not look at.
func withoutLengths(s any, wrapper bool) any {
	object, ok := s.(*jsonv.Object)
	if !ok {
		return s
	}
	kept := &jsonv.Object{}
	for _, m := range object.Members {
		if !wrapper || m.Key != "length" {
			kept.Members = append(kept.Members, jsonv.Member{Key: m.Key, Value: withoutLengths(m.Value, !wrapper || m.Key == "array")})
		}
	}
	return kept
}

func valueWithSlots(f *draft.Flow, v any, key string) any {
	switch v := v.(type) {
	case string:
		return withSlots(f, v, key)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = valueWithSlots(f, item, key)
		}
		return items
	case *jsonv.Object:
		object := &jsonv.Object{}
		for _, m := range v.Members {
			object.Members = append(object.Members, jsonv.Member{Key: m.Key, Value: valueWithSlots(f, m.Value, m.Key)})
		}
		return object
	}
	return v
}

// withSlots reads from the environment what was not kept.
func withSlots(f *draft.Flow, text, key string) string {
	var out strings.Builder
	for {
		span, found := masktext.Next(text, 0)
		if i := strings.Index(text, Redacted); i >= 0 && (!found || i < span.Start) {
			span, found = masktext.Span{Start: i, End: i + len(Redacted)}, true
		}
		if !found {
			return out.String() + text
		}
		// In a query or a form, the value follows its name, and must be encoded.
		before := text[:span.Start]
		field, inForm := strings.CutSuffix(before[strings.LastIndexAny(before, "?&")+1:], "=")
		slot := f.Env(draft.EnvName("RECORDED", cmp.Or(strings.TrimPrefix(span.Name, "env."), key, field)))
		if inForm && key == "" {
			slot = f.Encode(slot)
		}
		out.WriteString(before + slot)
		text = text[span.End:]
	}
}
