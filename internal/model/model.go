// Package model is a flow after validation: what package flow builds and
// package runner executes. Nothing changes a model once it is loaded, so
// parallel executions share it.
//
// A field of type any is a jsonv value in which a *template.Template stands
// wherever a string has placeholders; see [template.Render].
package model

import (
	"cmp"
	"time"

	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/template"
)

// A Flow is the executable part of a flow file.
type Flow struct {
	Name   string
	File   string // as given to the loader
	Vars   []Var  // in source order; each may read those before it
	HTTP   HTTP
	Replay Replay
	MCP    MCPSettings // from the config
	Steps  []*Step
}

// A Var is one entry of a flow's vars or a call's with.
type Var struct {
	Name  string
	Value any
	At    source.Location
}

// HTTP holds the http keys that a flow and the config share. Nil means unset.
type HTTP struct {
	FollowRedirects  *bool
	MaxRedirects     *int
	Cookies          *bool
	MaxResponseBytes *int64
	Auth             *Auth
}

// Replay holds the replay keys that a flow and the config share. Nil means unset.
type Replay struct {
	Match        []string // "exact", "sequence", "body", "sorted-query"
	IgnoreQuery  []string
	IgnoreFields []string
	Streams      *bool
}

// A Step has exactly one of Request, WebSocket, Visit, MCP and Call. A use step arrives
// merged with its target.
type Step struct {
	Name string
	At   source.Location // the name

	Request   *Request
	Stream    *Limits // with Request: read the answer as events
	WebSocket *WebSocket
	Visit     *Visit
	MCP       *MCP
	Call      *Call

	Checks   []*Check // in evaluation order
	Captures []*Capture
	Snapshot *Snapshot // checked after Checks
	Emits    []*Emit

	If              *Expr
	ForEach         *Expr
	Repeat          *Repeat
	Retry           *Retry
	ContinueOnError bool
	Always          bool
	Fresh           bool // sent by --missing even when recorded
}

// An Expr is an expression and where it stands.
type Expr struct {
	*template.Expr
	At source.Location
}

// Repeat runs a step, and again while While holds, Max times at most.
type Repeat struct {
	While *Expr
	Max   int
}

// Retry allows Count further attempts.
type Retry struct {
	Count    int
	Interval time.Duration
}

// Limits end the reading of a stream.
type Limits struct {
	MaxItems    int
	MaxDuration time.Duration
}

// A Text is a template and where it stands.
type Text struct {
	*template.Template
	At source.Location
}

// A Field is a header, a query parameter or a form field.
type Field struct {
	Name  string
	Value Text
}

// A Request has at most one of Body, Form, Multipart and BodyFile.
type Request struct {
	Method  string // upper case
	URL     Text
	Headers []Field
	Query   []Field
	Timeout time.Duration
	Auth    *Auth // nil inherits

	Body      *Body // graphql arrives as the body {query, variables}
	Form      []Field
	Multipart []Part
	BodyFile  *Text
}

// A Body is sent as it is if it renders to a string, and else as JSON.
type Body struct {
	Value any
	At    source.Location
}

// A Part is a multipart field: a Value, or a File with optional Filename and ContentType.
type Part struct {
	Name                               string
	Value, File, Filename, ContentType *Text
}

// The kinds of [Auth].
const (
	AuthNone   = "none"
	AuthBasic  = "basic"
	AuthBearer = "bearer"
	AuthOAuth2 = "oauth2"
)

// Auth is a way to authorize requests.
type Auth struct {
	Kind   string
	Fields []Field // under their YAML names, such as "clientSecret"; without "grant"
	At     source.Location
}

// A WebSocket step connects, sends and collects.
type WebSocket struct {
	URL     Text
	Headers []Field
	Send    []Body
	Limits  Limits
}

// A Call runs another flow and hands back its captures.
type Call struct {
	Flow *Flow
	With []Var
	At   source.Location
}

// Over returns h with what it leaves unset taken from base.
func (h HTTP) Over(base HTTP) HTTP {
	return HTTP{
		FollowRedirects:  cmp.Or(h.FollowRedirects, base.FollowRedirects),
		MaxRedirects:     cmp.Or(h.MaxRedirects, base.MaxRedirects),
		Cookies:          cmp.Or(h.Cookies, base.Cookies),
		MaxResponseBytes: cmp.Or(h.MaxResponseBytes, base.MaxResponseBytes),
		Auth:             cmp.Or(h.Auth, base.Auth),
	}
}

// Over returns r with what it leaves unset taken from base.
func (r Replay) Over(base Replay) Replay {
	or := func(own, base []string) []string {
		if own != nil {
			return own
		}
		return base
	}
	return Replay{or(r.Match, base.Match), or(r.IgnoreQuery, base.IgnoreQuery), or(r.IgnoreFields, base.IgnoreFields), cmp.Or(r.Streams, base.Streams)}
}
