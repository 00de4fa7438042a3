// Package generate makes a flow for each operation of an OpenAPI document. It sends nothing.
package generate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/traffic"
	"github.com/reprise/reprise/internal/weburl"
)

// Each flow has one of these tags.
const (
	TagReads  = "read-only"
	TagWrites = "writes"
)

// BaseVar is the variable that says where the API is.
const BaseVar = "baseUrl"

// A Flow is one operation's file.
type Flow struct {
	Name     string // of the file: safe on every system, and unique in any case
	Text     string
	Reads    bool   // it has TagReads
	Server   string // the default of BaseVar; "" if the spec gives no absolute URL
	Prefix   string // the path of a relative server
	Env      []string
	Warnings []string
}

// Flows returns a flow for each operation. No example in which masker finds a credential is used.
func Flows(spec *openapi.Spec, masker *masking.Masker) (flows []Flow, err error) {
	sendable := conform.Sendable(spec)
	for range 2 {
		late := masker.Late()
		flows = flows[:0]
		for i, name := range fileNames(spec.Operations) {
			b := &builder{op: spec.Operations[i], sampler: sampler{spec: spec, masker: masker, valid: sendable}}
			b.Name = name
			if err := b.build(); err != nil {
				return nil, err
			}
			flows = append(flows, b.Flow)
		}
		// Otherwise an earlier example may have held what a later one showed to be secret.
		if masker.Late() == late {
			break
		}
	}
	return flows, nil
}

// fileNames tells like names apart by a hash, so that no name depends on the order of the operations.
func fileNames(operations []*openapi.Operation) (names []string) {
	const longest = 80
	count := map[string]int{}
	for _, op := range operations {
		words := draft.Words(op.ID)
		if len(words) == 0 {
			words = draft.Words(op.Method + " " + op.Path)
		}
		name := strings.ToLower(strings.Join(words, "-"))
		name = name[:min(len(name), longest)]
		names = append(names, name)
		count[name]++
	}
	reserved := regexp.MustCompile(`^(?:con|prn|aux|nul|com\d|lpt\d|reprise)$`) // Windows's devices, and the config
	for i, op := range operations {
		if count[names[i]] > 1 || reserved.MatchString(names[i]) {
			names[i] += fmt.Sprintf("_%.4x", sha256.Sum256([]byte(op.Method+" "+op.Path)))
		}
		names[i] += ".yaml"
	}
	return names
}

type builder struct {
	Flow
	sampler
	op      *openapi.Operation
	draft   draft.Flow
	request draft.Request
	query   []string
}

func (b *builder) build() (err error) {
	op := b.op
	title := b.masker.Hunt(op.Method + " " + op.Path)
	b.url = op.Path
	b.draft.Name = cmp.Or(strings.TrimSpace(op.ID), title)
	b.draft.Description = printable.Cut(strings.Join(strings.Fields(b.masker.Text(op.Summary)), " "), 200)
	b.setTags()
	b.setServer()
	b.request.Method = op.Method
	b.authenticate()
	path := b.parameters()
	b.setBody()
	status := b.expect()

	// Some specs tell operations on one path apart by a query or a fragment.
	path, _, _ = strings.Cut(path, "#")
	if len(b.query) > 0 && strings.Contains(path, "?") {
		path += "&" + strings.Join(b.query, "&")
	} else if len(b.query) > 0 {
		path += "?" + strings.Join(b.query, "&")
	}
	b.request.URL = b.draft.Template("{{"+BaseVar+"}}") + "/" + strings.TrimPrefix(path, "/")
	b.draft.Steps = []draft.Step{{Name: title, Request: &b.request, Status: status}}
	b.Text, b.Env, err = b.draft.YAML()
	return err
}

func (b *builder) warn(format string, args ...any) {
	b.Warnings = append(b.Warnings, fmt.Sprintf(format, args...))
}

func (b *builder) setTags() {
	b.Reads = slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, b.op.Method) && !traffic.LogsOut(b.op.Path)
	b.draft.Tags = []string{TagWrites}
	if b.Reads {
		b.draft.Tags[0] = TagReads
	}
	tags := slices.Clone(b.op.Tags)
	if b.op.Deprecated {
		tags = append(tags, "deprecated")
	}
	for _, tag := range tags {
		tag = strings.Join(strings.Fields(strings.ReplaceAll(tag, ",", " ")), " ") // --tags splits at commas
		if tag != "" && tag != TagReads && tag != TagWrites && !slices.Contains(b.draft.Tags, tag) {
			b.draft.Tags = append(b.draft.Tags, tag)
		}
	}
}

// setServer writes the server as a default, since a flow's own variable would beat an environment's.
func (b *builder) setServer() {
	for _, server := range b.op.Servers {
		address := server.Address()
		if strings.HasPrefix(address, "//") {
			address = "https:" + address
		}
		origin, path, _ := weburl.Split(address)
		path = strings.TrimRight(weburl.Escape(path), "/")
		switch _, err := weburl.Wire(origin); {
		case strings.ContainsAny(address, "{}") || b.masker.InURL(origin+path) != nil:
		case err == nil && strings.HasPrefix(origin, "http"):
			b.Server = origin + path
			b.draft.Vars.Add(BaseVar, b.draft.Template("{{ "+BaseVar+" ?? "+strconv.Quote(b.Server)+" }}"))
			return
		case strings.HasPrefix(address, "/"):
			b.Prefix = cmp.Or(b.Prefix, path)
		}
	}
}

// expect asks for a documented type of answer, and returns the statuses of success.
func (b *builder) expect() (statuses []string) {
	var types []openapi.Media
	for _, class := range []string{"2", "3"} {
		for _, response := range b.op.Responses {
			status := strings.ToLower(response.Status)
			if _, err := strconv.Atoi(status); strings.HasPrefix(status, class) && len(status) == 3 && (err == nil || status[1:] == "xx") {
				statuses, types = append(statuses, status), append(types, response.Content...)
			}
		}
		if statuses != nil {
			break
		}
	}
	if media := preferred(types); media != nil && (isJSON(media.Type) || media.Type == "text/event-stream") {
		b.header("Accept", concrete(media.Type))
	}
	if statuses == nil {
		return []string{"2xx"}
	}
	return statuses
}
