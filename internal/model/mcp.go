package model

import (
	"time"

	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/template"
)

// An MCP step makes one call to a server that the config declares.
type MCP struct {
	Server  string
	At      source.Location // the server's name
	Method  string
	Params  Body // its Value is nil if there are none; a tool arrives as {name, arguments}
	Timeout time.Duration

	// These fail the step on a JSON-RPC error and on a tool's isError. Each is
	// nil if the step asserts on that itself.
	NoError, NoToolError *Check
}

// MCPSettings are the config's mcp keys.
type MCPSettings struct {
	Servers     map[string]*MCPServer
	ScrubFields []string
}

// An MCPServer has a Command or a URL. Its templates read only env.X.
type MCPServer struct {
	Command []Text
	Env     []Field
	Dir     string // where the command runs

	URL     Text
	Headers []Field
}

// Exprs returns the server's placeholders.
func (s *MCPServer) Exprs() []*template.Expr {
	var list exprList
	for i := range s.Command {
		list.texts(&s.Command[i])
	}
	list.texts(&s.URL)
	list.fields(s.Env)
	list.fields(s.Headers)
	return list
}
