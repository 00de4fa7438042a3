package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/mcp/link"
	"github.com/reprise/reprise/internal/model"
)

// mcp performs an mcp step. Its request's body is the params, as a cassette keeps them.
func (a *attempt) mcp(ctx context.Context) (*reply, error) {
	written, scrubbed := a.step.MCP, model.Of(a.job.Flow).MCP.ScrubFields
	var sides []any // the params; the real side is built first
	out, err := a.outgoing(written.At, func(b *builder) message {
		params := b.value(written.Params)
		sides = append(sides, params)
		r := exchange.MCPRequest(written.Server, written.Method, exchange.KeptParams(params, scrubbed, a.masker))
		return message{method: r.Method, url: r.URL, header: r.Header, body: []byte(r.Body)}
	})
	if err != nil {
		return nil, err
	}
	a.request = out
	call, err := a.newCall(out, exchange.KindMCP)
	if refusal, ok := errors.AsType[*guard.Error](err); ok && refusal.Code == guard.CodeReadOnly {
		if refusal.Message = "the environment is read-only, which allows only the MCP calls that list or read"; onlyReads(written.Method) {
			err = nil
		}
	}
	if err == nil && a.tape != nil {
		err = a.tape.Cue(call)
	}
	if err != nil {
		return nil, a.explain(ctx, out, err)
	}
	answer := call.Recorded
	if answer == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, written.Timeout, errTimeout{written.Timeout})
		defer cancel()
		// The call has been cued, so a recorder lets the HTTP requests that carry it pass unrecorded.
		if answer, err = a.ask(exchange.WithCall(ctx, call), sides[0]); err != nil {
			return nil, a.explain(ctx, out, err)
		}
	}
	r := a.newReply(out, answer)
	failure := written.NoError
	if answer.Status != exchange.StatusMCPError {
		failure = nil
		if body, _ := r.real.Variable("body"); link.Member(body, "isError") == true {
			failure = written.NoToolError
		}
	}
	if failure != nil {
		a.checks = slices.Insert(a.checks, 0, check{real: failure, shown: failure})
	}
	return r, nil
}

// onlyReads reports whether a method can change nothing. No tool counts: its readOnlyHint is the server's own word.
func onlyReads(method string) bool {
	return exchange.IsMCPHandshake(method) || slices.Contains(strings.Fields(
		"ping tools/list prompts/list prompts/get resources/list resources/templates/list resources/read completion/complete"), method)
}

func (a *attempt) ask(ctx context.Context, params any) (*exchange.Answer, error) {
	client, err := a.server(ctx, a.step.MCP.Server)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	value, failed, err := client.Call(ctx, a.step.MCP.Method, params)
	if err != nil {
		return nil, err
	}
	a.elapsed = time.Since(started)
	return exchange.KeptAnswer(value, failed, model.Of(a.job.Flow).MCP.ScrubFields, a.masker), nil
}

// server returns the execution's client of a server, which it starts if need be.
func (a *attempt) server(ctx context.Context, name string) (*link.Client, error) {
	if client := a.servers[name]; client != nil {
		return client, nil
	}
	declared := model.Of(a.job.Flow).MCP.Servers[name]
	if declared == nil {
		return nil, &fault{code: codeInvalid, message: fmt.Sprintf("the config declares no MCP server %q", name)}
	}
	r := &renderer{scope: a.scope}
	b := &builder{attempt: a, resolve: r.realSide}
	dialer := link.Settings{
		Masker: a.masker, LookupEnv: a.lookupEnv, Transport: a.Transport,
		UserAgent: cmp.Or(a.UserAgent, "reprise"), MaxBytes: int(a.maxResponseBytes()),
	}.Declared(declared, b.text)
	switch {
	case b.err != nil:
		return nil, b.err
	case r.blind:
		return nil, &fault{code: codeUnsetEnv, message: "an environment variable that the server needs is not set"}
	case a.DryRun && declared.Command != nil:
		return nil, extra.ErrNotSent
	}
	client, err := link.Connect(ctx, dialer)
	if err == nil {
		a.servers = with(a.servers, name, client)
	}
	return client, err
}

func (x *execution) stopServers() {
	for _, client := range x.servers {
		client.Close()
	}
}

// learnServers makes known the secrets of the servers that a flow calls.
func (r *run) learnServers(top *model.Flow) {
	top.Walk(func(f *model.Flow) {
		for _, step := range f.Steps {
			if step.MCP == nil || top.MCP.Servers[step.MCP.Server] == nil {
				continue
			}
			server := top.MCP.Servers[step.MCP.Server]
			r.learnEnv(server.Exprs())
			for _, field := range server.Env {
				if literal, isStatic := field.Value.Static(); isStatic {
					link.LearnSetting(r.masker, field.Name, literal)
				}
			}
		}
	})
}
