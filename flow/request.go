package flow

import (
	"math"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

const noLimit = math.MaxInt

func (d *decoder) request(n *yamlfile.Node) *model.Request {
	m := n.Map("method", "url", "headers", "query", "body", "graphql", "form", "multipart", "bodyFile", "auth", "timeoutMs")
	r := &model.Request{
		Method:  method(m),
		URL:     d.text(m.Require("url")),
		Headers: d.headers(m.Get("headers")),
		Query:   d.fields(m.Get("query").Entries()),
		Timeout: settings.Milliseconds(m.Get("timeoutMs"), 30*time.Second),
		Auth:    settings.Auth(m.Get("auth")),
	}
	d.noteAuth(m.Get("auth"), r.Auth)

	body := m.AtMostOne("body", "graphql", "form", "multipart", "bodyFile")
	if body == nil {
		body = m.Lookup("body") // a bare "body:" sends null
	}
	switch body.Key() {
	case "body":
		r.Body = &model.Body{Value: d.value(body), At: body.At()}
	case "graphql":
		r.Body = &model.Body{Value: d.graphQL(body), At: body.At()}
	case "form":
		r.Form = d.fields(body.Entries())
	case "multipart":
		r.Multipart = d.parts(body.Entries())
	case "bodyFile":
		body.NonEmpty()
		r.BodyFile = d.optionalText(body)
	}
	return r
}

func method(m yamlfile.Map) string {
	if m.Get("method") == nil && m.Get("graphql") != nil {
		return "POST"
	}
	n := m.Require("method")
	text, ok := n.Text()
	if ok && !isToken(text) {
		n.Report(yamlfile.Quote(text)+" is not an HTTP method", "write one word, such as GET; it cannot be a template")
	}
	return strings.ToUpper(text)
}

// isToken reports whether s may be a method or a header's name (RFC 9110, 5.6.2).
func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

func checkHeaderName(n *yamlfile.Node, name string, at func() Location) {
	if !isToken(name) {
		n.ReportAt(at(), yamlfile.Quote(name)+" is not a valid header name", "use letters, digits and hyphens")
	}
}

func (d *decoder) headers(n *yamlfile.Node) []model.Field {
	entries := n.Entries()
	for _, entry := range entries {
		checkHeaderName(entry, entry.Key(), entry.KeyAt)
	}
	return d.fields(entries)
}

// fields returns nil only for nil entries, so that an empty form is still a form.
func (d *decoder) fields(entries []*yamlfile.Node) []model.Field {
	if entries == nil {
		return nil
	}
	fields := make([]model.Field, len(entries))
	for i, entry := range entries {
		fields[i] = model.Field{Name: entry.Key(), Value: d.text(entry)}
	}
	return fields
}

func (d *decoder) graphQL(n *yamlfile.Node) any {
	m := n.Map("query", "variables")
	body := &jsonv.Object{}
	body.Set("query", d.textValue(m.Require("query")))
	if variables := m.Get("variables"); variables != nil {
		if variables.Kind() != yamlfile.Object && !d.isTemplate(variables) {
			variables.ReportType("a map", "")
		}
		body.Set("variables", d.value(variables))
	}
	return body
}

func (d *decoder) parts(entries []*yamlfile.Node) []model.Part {
	parts := make([]model.Part, len(entries))
	for i, entry := range entries {
		parts[i].Name = entry.Key()
		if entry.Kind() != yamlfile.Object {
			parts[i].Value = d.optionalText(entry)
			continue
		}
		m := entry.Map("file", "filename", "contentType")
		m.Get("file").NonEmpty()
		parts[i].File = d.optionalText(m.Require("file"))
		parts[i].Filename = d.optionalText(m.Get("filename"))
		parts[i].ContentType = d.optionalText(m.Get("contentType"))
	}
	return parts
}

func (d *decoder) webSocket(n *yamlfile.Node) *model.WebSocket {
	m := n.Map("url", "headers", "send", "maxMessages", "maxDurationMs")
	ws := &model.WebSocket{
		URL:     d.text(m.Require("url")),
		Headers: d.headers(m.Get("headers")),
		Limits:  limits(m, "maxMessages"),
	}
	if url := strings.ToLower(ws.URL.Source()); strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://") {
		m.Get("url").Report("a WebSocket URL starts with ws:// or wss://", `replace "http" with "ws"`)
	}
	for _, item := range m.Get("send").Items() {
		message := model.Body{At: item.At()}
		switch item.Kind() {
		case yamlfile.Object:
			message.Value = d.value(item)
		case yamlfile.List:
			item.ReportType("text or a map", "to send a list, write its JSON in quotes")
		default:
			message.Value = d.textValue(item)
		}
		ws.Send = append(ws.Send, message)
	}
	return ws
}
