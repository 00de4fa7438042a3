package config

import (
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

func decodeMCP(n *yamlfile.Node, dir string) model.MCPSettings {
	m := n.Map("servers", "scrubFields")
	s := model.MCPSettings{ScrubFields: m.Get("scrubFields").Strings()}
	for _, field := range s.ScrubFields {
		if err := exchange.CheckScrubField(field); err != nil {
			m.Get("scrubFields").Report(err.Error(), "")
		}
	}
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
			list = append(list, model.Field{Name: entry.Key(), Value: envText(entry)})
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
			server.Command = append(server.Command, envText(item))
		}
		server.Env = fields("env", func(name string) bool { return name != "" && !strings.ContainsAny(name, "=\x00") })
	case "url":
		m.Get("env").ReportKey(`"env" goes with "command"`, `a URL takes "headers"`)
		how.NonEmpty()
		server.URL, server.Headers = envText(how), fields("headers", httpguts.ValidHeaderFieldName)
	}
	return server
}
