package config

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A Destination is a place that recorded requests may be sent to. Its templates read only env.X.
type Destination struct {
	Name         string
	URL          model.Text
	Type         string // as written; the sender decides which are allowed
	Enabled      bool
	AllowPrivate bool
	Headers      []model.Field
}

// Drift holds the drift keys.
type Drift struct {
	Ignore    diff.Ignore
	AuthPaths []string

	// WhoAmI is the path of a request that says who is calling; "" means that JWT
	// claims do. UserID and UserRoles look into either, and are nil if unset.
	WhoAmI            string
	UserID, UserRoles *jsonpath.Path

	Login, Logout string        // absolute paths of flows; "" if unset
	LoginHeaders  []model.Field // they read the login flow's captures

	Checkpoint *Checkpoint
}

// A Checkpoint holds the commands that save and restore a destination's data. Drop may be nil.
type Checkpoint struct {
	Take, Restore, Drop []string
	Timeout             time.Duration // of each
}

func decodeDestinations(n *yamlfile.Node) (all []Destination) {
	for _, entry := range n.Entries() {
		m := entry.Map("url", "type", "enabled", "allowPrivate", "headers")
		unlessFalse := func(key string) bool {
			value, set := m.Get(key).Bool()
			return value || !set
		}
		d := Destination{Name: entry.Key(), URL: envText(m.Require("url")), Enabled: unlessFalse("enabled"), AllowPrivate: unlessFalse("allowPrivate")}
		d.Type, _ = m.Get("type").NonEmpty()
		d.Headers = decodeHeaders(m.Get("headers"), func(n *yamlfile.Node) model.Text {
			value := envText(n)
			if len(value.Exprs()) == 0 {
				n.ReportAt(value.At, "a destination's header takes its value from the environment", `write it like "Bearer {{env.DEV_TOKEN}}"`)
			}
			return value
		})
		all = append(all, d)
	}
	return all
}

// envText decodes a template that may read only env.X, and whose source line is never shown.
func envText(n *yamlfile.Node) model.Text {
	text := settings.Text(n)
	text.At.Text = ""
	for _, expr := range text.Exprs() {
		for _, name := range expr.Names() {
			if !strings.HasPrefix(name, "env.") {
				n.ReportAt(text.At, n.Name()+" cannot read the variable "+yamlfile.Quote(name), "only {{env.NAME}} works here")
			}
		}
	}
	return text
}

func decodeHeaders(n *yamlfile.Node, value func(*yamlfile.Node) model.Text) (headers []model.Field) {
	for _, entry := range n.Entries() {
		ours := []string{"host", "content-length", "transfer-encoding", "connection", "user-agent", "x-reprise-replay"}
		if !httpguts.ValidHeaderFieldName(entry.Key()) || slices.Contains(ours, strings.ToLower(entry.Key())) {
			entry.ReportKey("the header "+yamlfile.Quote(entry.Key())+" cannot be set", "")
		}
		headers = append(headers, model.Field{Name: entry.Key(), Value: value(entry)})
	}
	return headers
}

func decodeDrift(n *yamlfile.Node, dir string) (d Drift) {
	m := n.Map("ignore", "authPaths", "user", "login", "logout", "checkpoint")
	for _, item := range m.Get("ignore").Items() {
		d.Ignore = append(d.Ignore, decodeQuery(item, diff.IgnorePath))
	}
	for _, item := range m.Get("authPaths").Items() {
		d.AuthPaths = append(d.AuthPaths, decodeURLPath(item))
	}
	user := m.Get("user").Map("whoami", "id", "roles")
	d.WhoAmI = decodeURLPath(user.Get("whoami"))
	d.UserID, d.UserRoles = decodeQuery(user.Get("id"), jsonpath.Compile), decodeQuery(user.Get("roles"), jsonpath.Compile)

	flowIn := func(m yamlfile.Map) string {
		if path, ok := m.Require("flow").NonEmpty(); ok {
			return absolute(filepath.FromSlash(path), dir)
		}
		return ""
	}
	login := m.Get("login").Map("flow", "headers")
	d.Login, d.LoginHeaders = flowIn(login), decodeHeaders(login.Require("headers"), settings.Text)
	d.Logout = flowIn(m.Get("logout").Map("flow"))

	if checkpoint := m.Get("checkpoint").Map("take", "restore", "drop", "timeoutMs"); checkpoint.Node != nil {
		d.Checkpoint = &Checkpoint{
			Take: decodeArgv(checkpoint.Require("take")), Restore: decodeArgv(checkpoint.Require("restore")), Drop: decodeArgv(checkpoint.Get("drop")),
			Timeout: settings.Milliseconds(checkpoint.Get("timeoutMs"), 10*time.Minute),
		}
	}
	return d
}

func decodeQuery(n *yamlfile.Node, compile func(string) (*jsonpath.Path, error)) *jsonpath.Path {
	text, ok := n.NonEmpty()
	if !ok {
		return nil
	}
	path, err := compile(text)
	if err != nil {
		n.Report(err.Error(), "")
	}
	return path
}

func decodeURLPath(n *yamlfile.Node) string {
	path, ok := n.NonEmpty()
	if ok && !strings.HasPrefix(path, "/") {
		n.Report("a path starts with /", "write it like /api/me")
	}
	return path
}

func decodeArgv(n *yamlfile.Node) []string {
	argv := n.Strings()
	if n.Kind() == yamlfile.List && len(n.Items()) == 0 {
		n.Report(n.Name()+" names no program", "write it like [program, argument]")
	}
	return argv
}
