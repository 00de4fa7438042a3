package app

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/yamlfile"
)

// unknownServers returns a problem for each mcp step whose server the config does not declare.
func (w *Workspace) unknownServers(top *model.Flow) (problems source.Problems) {
	top.Walk(func(f *model.Flow) {
		for _, step := range f.Steps {
			if step.MCP != nil && w.Config.MCP.Servers[step.MCP.Server] == nil {
				message, hint := w.UnknownServer(step.MCP.Server)
				problems = append(problems, source.Problem{Location: step.MCP.At, Message: message, Hint: hint})
			}
		}
	})
	return problems
}

// UnknownServer words the problem of an MCP server that the config does not declare.
func (w *Workspace) UnknownServer(name string) (message, hint string) {
	hint = "declare it under mcp.servers in " + config.FileName
	if near := yamlfile.Near(name, slices.Sorted(maps.Keys(w.Config.MCP.Servers))); near != "" {
		hint = "did you mean " + yamlfile.Quote(near) + "?"
	}
	return "there is no MCP server " + yamlfile.Quote(name), hint
}

// CallsOfServers returns a problem for each mcp step of a flow that may reach only a destination.
func CallsOfServers(top *model.Flow) (problems source.Problems) {
	top.Walk(func(f *model.Flow) {
		for _, step := range f.Steps {
			if step.MCP != nil {
				problems = append(problems, source.Problem{Location: step.MCP.At, Message: "a login or logout flow may call only the destination, and no MCP server"})
			}
		}
	})
	return problems
}
