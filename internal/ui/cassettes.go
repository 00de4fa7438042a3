package ui

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/destination"
)

const pageSize = 100

func (s *server) cassettePage(r *http.Request) (any, error) {
	filter := cassettes.LineFilter{Method: r.FormValue("method"), Status: r.FormValue("status")}
	return s.pager.Page(r.FormValue("name"), filter, r.FormValue("q"), number(r, "offset"), pageSize)
}

func (s *server) cassetteLine(r *http.Request) (any, error) {
	line, err := s.pager.Line(r.FormValue("name"), number(r, "line"))
	if err != nil {
		return nil, err
	}
	asked, answer := line.Asked(), line.Answer()
	for _, part := range asked.Parts {
		if part.IsFile() {
			part.Value = "[" + part.Describe() + "]"
		}
		asked.Body += strings.TrimPrefix(part.Name+": "+part.Value, ": ") + "\n"
	}
	body := destination.Text(answer)
	if answer.Events != nil {
		body = string(answer.Bytes())
	} else if answer.Messages != nil {
		body = strings.Join(answer.Messages, "\n")
	}
	for _, fetch := range answer.Matched {
		body += fmt.Sprintf("\n\n# matched: %s %s %d\n%s", fetch.Method, fetch.URL, fetch.Status, fetch.Body)
	}
	request, response := newMessage(asked.Header, asked.Body), newMessage(answer.Header, body)
	request.Method, request.URL, response.Status = line.Method, line.URL, line.Status
	return map[string]any{"flow": line.Flow, "step": line.Step, "env": line.Env, "request": request, "response": response}, nil
}

func (s *server) scan(r *http.Request) (any, error) {
	name := r.FormValue("name")
	if err := s.admitCassette(name); err != nil {
		return nil, err
	}
	var findings bytes.Buffer
	err := cassettes.Scan(r.Context(), s.writingTo(&findings), []string{name}, app.Selection{}, true)
	if errors.Is(err, cassettes.ErrSecretsFound) {
		err = nil
	}
	return json.RawMessage(findings.Bytes()), err
}
