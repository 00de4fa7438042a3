package standin

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/mcp/link"
	"github.com/reprise/reprise/internal/tape"
)

const methodListen = "subscriptions/listen"

// A Player answers from a cassette. All its clients share one place in a sequence.
type Player struct {
	Cassette

	// Fallback, if not nil, answers what is not recorded. It is dialled when first needed.
	Fallback link.Dialer

	// Trouble hears of each [exchange.Fault], perhaps on several goroutines at once.
	Trouble func(error)

	methods map[string]bool // those recorded
	masks   sync.Map        // the names of those that clients have been given

	mu   sync.Mutex
	live *link.Client
}

// Load notes what the named cassette holds, and fails if it cannot be read.
func (p *Player) Load(name string) error {
	index, err := tape.OpenWithFixtures(name)
	if err != nil {
		return err
	}
	defer index.Close()
	p.methods = map[string]bool{}
	for i := range index.Entries {
		if kind, url := index.Entries[i].Request(); kind == exchange.MethodMCP {
			if server, method := exchange.MCPTarget(url); server == "" || p.Server == "" || server == p.Server {
				p.methods[method] = true
			}
		}
	}
	p.Tape.Begin(p.Execution)
	return nil
}

// Close stops the fallback server, if it was started.
func (p *Player) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live != nil {
		p.live.Close()
	}
}

// A playback is one client's conversation with a player.
type playback struct {
	*Player
	client client
}

func (p *Player) open(to client) (conversation, error) { return playback{p, to}, nil }

func (playback) close() {}

func (p playback) handle(ctx context.Context, m *link.Message, _ http.Header, reply replier) {
	if !m.IsCall() {
		return
	}
	answer := func(value any, failed bool, err error) {
		switch {
		case err != nil:
			if ctx.Err() == nil {
				p.Trouble(explained(err))
			}
			refuse(m, err, reply)
		case failed:
			reply(link.New(m.ID, "error", value).Raw, nil)
		default:
			reply(link.New(m.ID, "result", inVersionOf(m, value)).Raw, nil)
		}
	}
	switch {
	case exchange.IsMCPHandshake(m.Method):
		value, err := p.handshake(ctx, m)
		answer(value, false, err)
		return
	case m.Method == methodListen: // it stays open, and a recording never changes
		meta := map[string]any{mcp.MetaKeySubscriptionID: link.Value(m.ID)}
		acknowledged := map[string]any{"_meta": meta, "notifications": link.Member(link.Value(m.Params), "notifications")}
		p.client.push(link.New(nil, "method", "notifications/subscriptions/acknowledged", "params", acknowledged).Raw)
		return
	}
	call, err := p.callFor(m)
	if err == nil {
		err = p.Tape.Cue(call)
	}
	switch {
	case err == nil:
		p.noteMasks(call.Recorded)
		answer(call.Recorded.MCPValue())
	case !exchange.IsMiss(err):
		answer(nil, false, err)
	case m.Method == "ping" || m.Method == "logging/setLevel":
		answer(&jsonv.Object{}, false, nil)
	case p.Fallback == nil:
		answer(nil, false, err)
	default:
		go func() { answer(p.passThrough(ctx, call, m)) }()
	}
}

func (p *Player) noteMasks(answer *exchange.Answer) {
	for _, span := range masktext.Find(answer.Text) {
		if span.Name != "" && !slices.Contains(answer.Lookalikes, span.Name) {
			p.masks.Store(span.Name, true)
		}
	}
}

func (p *Player) passThrough(ctx context.Context, call *exchange.Call, m *link.Message) (value any, failed bool, err error) {
	params := link.Value(m.Params)
	sent := exchange.MCPRequest("", m.Method, params)
	if found := sent.FindMask(func(name string) bool { _, given := p.masks.Load(name); return given }); found != "" {
		return nil, false, &exchange.Error{Code: exchange.CodeBlind, Message: call.Seal(nil, nil).Request.URL + " was not sent: it holds a mask in place of a secret (" + found + ")"}
	}
	live, err := p.connect(ctx)
	if err != nil {
		return nil, false, err
	}
	// The client's _meta speaks of its own handshake, which this server did not see.
	return live.Call(ctx, m.Method, exchange.KeptParams(params, nil, nil))
}

func (p *Player) connect(ctx context.Context) (_ *link.Client, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live == nil {
		p.live, err = link.Connect(ctx, p.Fallback)
	}
	return p.live, err
}

// handshake describes the server in the terms of the client's protocol version.
func (p *Player) handshake(ctx context.Context, m *link.Message) (any, error) {
	known, err := p.description(ctx)
	if err != nil {
		return nil, err
	}
	or := func(values ...any) any { return values[slices.IndexFunc(values, func(v any) bool { return v != nil })] }
	info := or(link.Member(known, "serverInfo"), link.Member(known, "_meta", mcp.MetaKeyServerInfo), map[string]any{"name": "reprise", "version": "1"})
	result := &jsonv.Object{}
	if asked, _ := link.Member(link.Value(m.Params), "protocolVersion").(string); m.Method != "initialize" {
		result.Set("supportedVersions", mcp.SupportedProtocolVersions())
		result.Set("_meta", map[string]any{mcp.MetaKeyServerInfo: info})
	} else {
		if asked >= link.FirstStateless || !slices.Contains(mcp.SupportedProtocolVersions(), asked) {
			asked = link.LastStateful
		}
		result.Set("protocolVersion", asked)
		result.Set("serverInfo", info)
	}
	result.Set("capabilities", or(link.Member(known, "capabilities"), p.capabilities()))
	if instructions := link.Member(known, "instructions"); instructions != nil {
		result.Set("instructions", instructions)
	}
	return result, nil
}

// description returns the recorded answer to either handshake, or else the fallback server's, or nil.
func (p *Player) description(ctx context.Context) (any, error) {
	for _, method := range []string{"initialize", "server/discover"} {
		if call := p.Call(method, nil); p.methods[method] && p.Tape.Cue(call) == nil {
			if value, failed, err := call.Recorded.MCPValue(); !failed {
				return value, err
			}
		}
	}
	if p.Fallback == nil {
		return nil, nil
	}
	live, err := p.connect(ctx)
	if err != nil {
		return nil, err
	}
	value, _, err := live.Call(ctx, "initialize", nil)
	return value, err
}

// capabilities claims only what is recorded, since a client lists whatever a server claims.
func (p *Player) capabilities() map[string]any {
	offered := map[string]string{"tools": "tools", "prompts": "prompts", "resources": "resources", "completion": "completions", "logging": "logging"}
	claimed := map[string]any{}
	for method := range p.methods {
		if family, _, _ := strings.Cut(method, "/"); offered[family] != "" {
			claimed[offered[family]] = map[string]any{}
		}
	}
	if len(claimed) == 0 {
		claimed["tools"] = map[string]any{}
	}
	return claimed
}

// inVersionOf adds to a result what the stateless protocol requires, and an older recording lacks.
func inVersionOf(request *link.Message, result any) any {
	object, isObject := result.(*jsonv.Object)
	if !isObject || request.Version() < link.FirstStateless {
		return result
	}
	required := []jsonv.Member{{Key: "resultType", Value: "complete"}}
	if method := request.Method; strings.HasSuffix(method, "/list") || method == "resources/read" || method == "server/discover" {
		required = append(required, jsonv.Member{Key: "ttlMs", Value: jsonv.Int(0)}, jsonv.Member{Key: "cacheScope", Value: "private"})
	}
	for _, member := range required {
		if _, found := object.Get(member.Key); !found {
			object.Set(member.Key, member.Value)
		}
	}
	return object
}
