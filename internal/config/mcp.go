package config

import (
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

func decodeMCP(n *yamlfile.Node, dir string) model.MCPSettings {
	m := n.Map("servers", "scrubFields")
	s := model.MCPSettings{ScrubFields: m.Get("scrubFields").Strings()}
	for _, entry := range m.Get("servers").Entries() {
		if !IsServerName(entry.Key()) {
			entry.ReportKey(yamlfile.Quote(entry.Key())+" cannot name a server", "use letters, digits, dots, hyphens and underscores")
		}
		if s.Servers == nil {
			s.Servers = map[string]*model.MCPServer{}
		}
		s.Servers[entry.Key()] = decodeServer(entry, dir)
	}
	return s
}

// IsServerName reports whether name may be that of an MCP server.
func IsServerName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}

func decodeServer(n *yamlfile.Node, dir string) *model.MCPServer {
	m := n.Map("command", "env", "url", "headers")
	server := &model.MCPServer{Dir: dir}
	fields := func(key string, valid func(string) bool) (list []model.Field) {
		for _, entry := range m.Get(key).Entries() {
			if !valid(entry.Key()) {
				entry.ReportKey(yamlfile.Quote(entry.Key())+" is not a valid name in "+key, "")
			}
			list = append(list, model.Field{Name: entry.Key(), Value: serverText(entry)})
		}
		return list
	}
	switch how := m.OneOf("command", "url"); how.Key() {
	case "command":
		m.Get("headers").ReportKey(`"headers" goes with "url"`, `a command takes "env"`)
		if how.Kind() != yamlfile.List || len(how.Items()) == 0 {
			how.Report("the command must be a list of a program and its arguments", "write it like [node, server.js]; no shell reads it")
			break
		}
		for _, item := range how.Items() {
			server.Command = append(server.Command, serverText(item))
		}
		server.Env = fields("env", func(name string) bool { return name != "" && !strings.ContainsAny(name, "=\x00") })
	case "url":
		m.Get("env").ReportKey(`"env" goes with "command"`, `a URL takes "headers"`)
		how.NonEmpty()
		server.URL, server.Headers = serverText(how), fields("headers", httpguts.ValidHeaderFieldName)
	}
	return server
}

// serverText decodes a text that may be secret, and whose placeholders read only env.X.
func serverText(n *yamlfile.Node) model.Text {
	text := settings.Text(n)
	text.At.Text = ""
	for _, expr := range text.Exprs() {
		for _, name := range expr.Names() {
			if !strings.HasPrefix(name, "env.") {
				n.ReportAt(text.At, "a server cannot read the variable "+yamlfile.Quote(name), "only {{env.NAME}} works here")
			}
		}
	}
	return text
}
