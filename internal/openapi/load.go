package openapi

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/yamlfile"
)

const (
	// maxParts bounds the parameters, responses and the like, which $refs can multiply.
	maxParts    = 1_000_000
	maxProblems = 20
)

// Load reads the spec at path: as JSON if its name ends in .json, else as YAML.
// An error is a source.Problems.
func Load(path string) (*Spec, error) {
	if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
		return nil, source.Problems{{Location: source.Location{File: path}, Message: "a spec is never fetched", Hint: "save it to a file, and name that"}}
	}
	return load(yamlfile.Read(path))
}

func load(yaml *yamlfile.File) (*Spec, error) {
	files := &library{folder: filepath.Dir(yaml.Name), files: map[string]*file{}, targets: map[any]map[string]*Node{}}
	main := files.add(yaml)
	if main.err != nil {
		return nil, main.err
	}
	root := main.root
	legacy, err := version(root)
	if err != nil {
		return nil, err
	}
	l := loader{Spec: &Spec{
		File: yaml.Name, Title: root.Get("info").Get("title").Text(), Legacy: legacy,
		Schemes: map[string]Scheme{}, Warnings: yaml.Problems(), Root: root,
		children: sync.OnceValue(func() map[any][]Kind { return children(root) }),
	}}
	l.Servers = l.servers(root, nil)
	l.security = l.requirements(root, nil)
	for _, entry := range root.Get("components").Get("securitySchemes").Entries() {
		if n := l.resolve(entry); n != nil {
			l.Schemes[entry.key] = Scheme{n.Get("type").Text(), strings.ToLower(n.Get("scheme").Text()), n.Get("in").Text(), n.Get("name").Text(), n}
		}
	}
	for _, item := range l.entries(root.Get("paths")) {
		if err := l.path(item); err != nil {
			return nil, err
		}
	}
	if l.parts > maxParts {
		return nil, root.Get("paths").problem("$refs expand the paths beyond the limit of 1,000,000 parts", "")
	}
	if len(l.Operations) == 0 {
		return nil, cmp.Or(root.Get("paths"), root).problem("the spec has no operations", `list them under "paths"`)
	}
	return l.Spec, nil
}

func version(root *Node) (legacy bool, err error) {
	n := root.Get("openapi")
	switch number := n.Text() + "."; {
	case strings.HasPrefix(number, "3.0."):
		return true, nil
	case strings.HasPrefix(number, "3.1."):
		return false, nil
	case n != nil:
		return false, n.problem("OpenAPI "+yamlfile.Quote(n.Text())+" is not supported", "export the spec as OpenAPI 3.0 or 3.1")
	case root.Get("swagger") != nil:
		return false, root.Get("swagger").problem("Swagger 2.0 is not supported", "convert it to OpenAPI 3, as with: npx swagger2openapi FILE -o openapi.yaml")
	}
	return false, root.problem(`this is not an OpenAPI document: it lacks the key "openapi"`, "name a spec in OpenAPI 3.0 or 3.1")
}

type loader struct {
	*Spec
	security [][]string
	parts    int
}

// entries returns the members of a map, without extensions.
func (l *loader) entries(n *Node) []*Node {
	return slices.DeleteFunc(l.spend(n.Entries), func(e *Node) bool { return strings.HasPrefix(e.key, "x-") })
}

// spend counts what list returns, and returns nothing once there has been too much.
func (l *loader) spend(list func() []*Node) []*Node {
	if l.parts > maxParts {
		return nil
	}
	nodes := list()
	l.parts += len(nodes)
	return nodes
}

// resolve returns nil, with a warning, for a $ref that cannot be followed.
func (l *loader) resolve(n *Node) *Node {
	target, _ := l.try(n)
	return target
}

func (l *loader) try(n *Node) (*Node, error) {
	target, err := n.Resolve()
	if problems, ok := errors.AsType[source.Problems](err); ok && len(l.Warnings) < maxProblems && !slices.Contains(l.Warnings, problems[0]) {
		l.Warnings = append(l.Warnings, problems...)
	}
	return target, err
}

func (l *loader) path(written *Node) error {
	item, err := written.Resolve()
	if err != nil {
		return err
	}
	entries := l.entries(item)
	if item != written {
		entries = append(entries, l.entries(written)...)
	}
	for _, n := range entries {
		if !slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}, n.key) {
			continue
		}
		// The standard allows no $ref here, but specs that are split into files have them.
		op, err := n.Resolve()
		if err != nil {
			return err
		}
		if _, ok := op.value.(*jsonv.Object); !ok {
			return n.problem("an operation must be a map", `give it "responses"`)
		}
		l.Operations = append(l.Operations, l.operation(strings.ToUpper(n.key), written.key, item, op))
	}
	return nil
}

func (l *loader) operation(method, path string, item, n *Node) *Operation {
	op := &Operation{
		Method: method, Path: path, Node: n,
		ID: n.Get("operationId").Text(), Summary: cmp.Or(n.Get("summary"), item.Get("summary")).Text(),
		Tags: l.texts(n.Get("tags")), Deprecated: n.Get("deprecated").True(),
		Servers: l.servers(n, l.servers(item, l.Servers)), Security: l.requirements(n, l.security),
	}
	if op.Servers == nil {
		op.Servers = []Server{{URL: "/"}}
	}
	places := map[[2]string]int{}
	for _, written := range append(l.spend(item.Get("parameters").Items), l.spend(n.Get("parameters").Items)...) {
		resolved := l.resolve(written)
		p := parameter(resolved.Get("name").Text(), resolved.Get("in").Text(), resolved)
		key := [2]string{p.In, p.Name}
		if p.In == "header" {
			key[1] = strings.ToLower(p.Name)
		}
		if i, known := places[key]; known {
			op.Parameters[i] = p
		} else if p.Name != "" {
			places[key], op.Parameters = len(op.Parameters), append(op.Parameters, p)
		}
	}
	if body := l.resolve(n.Get("requestBody")); body != nil {
		op.Body = &Body{body.Get("required").True(), l.content(body)}
	}
	for _, written := range l.entries(l.resolve(n.Get("responses"))) {
		op.Responses = append(op.Responses, l.response(written))
	}
	return op
}

func parameter(name, in string, n *Node) Parameter {
	p := Parameter{Name: name, In: in, Required: in == "path" || n.Get("required").True(), Schema: n.Get("schema"), Node: n}
	if content := n.Get("content").Entries(); p.Schema == nil && len(content) > 0 {
		p.Schema = content[0].Get("schema")
	}
	return p
}

func (l *loader) response(written *Node) Response {
	n, err := l.try(written)
	r := Response{Status: strings.ReplaceAll(written.key, "x", "X"), Content: l.content(n), Node: cmp.Or(n, written), Err: err}
	for _, entry := range l.spend(n.Get("headers").Entries) {
		if header, err := l.try(entry); err != nil {
			r.Err = err
		} else {
			r.Headers = append(r.Headers, parameter(entry.key, "header", header))
		}
	}
	return r
}

func (l *loader) content(owner *Node) []Media {
	var content []Media
	for _, n := range l.spend(owner.Get("content").Entries) {
		content = append(content, Media{n.key, n.Get("schema"), n})
	}
	return content
}

func (l *loader) texts(list *Node) []string {
	if l.spend(list.Items) == nil {
		return nil
	}
	return list.Texts()
}

func (l *loader) servers(owner *Node, inherited []Server) []Server {
	var servers []Server
	for _, n := range l.spend(owner.Get("servers").Items) {
		server := Server{URL: n.Get("url").Text(), Variables: map[string]Variable{}}
		for _, v := range l.spend(n.Get("variables").Entries) {
			server.Variables[v.key] = Variable{v.Get("default").Text(), l.texts(v.Get("enum"))}
		}
		servers = append(servers, server)
	}
	if servers == nil {
		return inherited
	}
	return servers
}

func (l *loader) requirements(owner *Node, inherited [][]string) [][]string {
	list := owner.Get("security")
	if list == nil {
		return inherited
	}
	var alternatives [][]string
	for _, n := range l.spend(list.Items) {
		var names []string
		for _, scheme := range l.spend(n.Entries) {
			names = append(names, scheme.key)
		}
		alternatives = append(alternatives, names)
	}
	return alternatives
}

// Address returns the URL with each variable at its default.
func (s Server) Address() string {
	var pairs []string
	for name, v := range s.Variables {
		pairs = append(pairs, "{"+name+"}", v.Default)
	}
	return strings.NewReplacer(pairs...).Replace(s.URL)
}
