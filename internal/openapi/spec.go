// Package openapi reads OpenAPI 3.0 and 3.1 documents.
//
// Real ones are large and sloppy, so only a fault that hides which operations
// there are is an error. A $ref may name a file in the spec's folder or below;
// nothing is ever fetched.
package openapi

import (
	"github.com/reprise/reprise/internal/source"
)

// A Spec is a loaded document. It is safe for concurrent use.
type Spec struct {
	File       string // as it was named
	Title      string
	Legacy     bool // 3.0, whose schemas are not quite JSON Schema
	Servers    []Server
	Operations []*Operation // in the document's order
	Schemes    map[string]Scheme
	Warnings   source.Problems // faults that loading passed over
	Root       *Node

	children func() map[any][]Kind
}

// A Server is where operations are served.
type Server struct {
	URL       string // as written: it may be relative, and hold {variables}
	Variables map[string]Variable
}

// A Variable is a part of a server's URL.
type Variable struct {
	Default string
	Enum    []string
}

// An Operation is one method of one path.
type Operation struct {
	Method      string // in upper case
	Path        string // as written, such as /pets/{id}
	ID, Summary string
	Tags        []string
	Deprecated  bool
	Servers     []Server    // its own, or its path's, or the spec's; or else "/"
	Parameters  []Parameter // its path's and its own, which replace those of the same name and place
	Body        *Body       // nil if it takes none
	Responses   []Response
	Security    [][]string // its own or the spec's: alternatives, each naming the Schemes that it needs, which may be none
	Node        *Node
}

// A Parameter is a part of a request, or a header of a response.
type Parameter struct {
	Name     string
	In       string // path, query, header or cookie
	Required bool
	Schema   *Node // its own or that of its content, not resolved; nil if it has none
	Node     *Node // resolved; for example, examples, style and explode
}

// A Body is what an operation takes.
type Body struct {
	Required bool
	Content  []Media
}

// A Media is one form of a body.
type Media struct {
	Type   string // as written, such as application/json or image/*
	Schema *Node  // not resolved; nil if it has none
	Node   *Node  // for example, examples and encoding
}

// A Response is one documented answer.
type Response struct {
	Status  string // such as 200, 2XX or default
	Headers []Parameter
	Content []Media
	Node    *Node // resolved, unless Err is set
	Err     error // why it, or one of its headers, could not be read
}

// A Scheme is a way to authenticate.
type Scheme struct {
	Type     string // apiKey, http, oauth2, openIdConnect or mutualTLS
	Scheme   string // for http, in lower case: basic, bearer and so on
	In, Name string // for apiKey
	Node     *Node  // resolved; for flows
}
