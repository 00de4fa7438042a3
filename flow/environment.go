package flow

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/data"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

const protectedKey = "$protected"

// An Environment is a valid environment file.
type Environment struct {
	Name string // the file's name, without its extension

	valuesSlot
}

type valuesSlot = hidden.Slot[model.Environment]

// LoadEnvironment reads an environment file. Its error is a [Problems], in
// which no value is shown.
func LoadEnvironment(path string) (*Environment, error) {
	loaded := &Environment{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	env := hidden.In(loaded)
	env.Values = map[string]model.Text{}
	file := yamlfile.Read(path)
	entries := file.Root().Entries()
	graph := valueGraph{env: env, nodes: map[string]*yamlfile.Node{}, sizes: map[string]int{}}
	for _, entry := range entries {
		switch key := entry.Key(); {
		case key == protectedKey:
			env.Protection = decodeProtection(entry)
		case strings.HasPrefix(key, "$") && yamlfile.Near(key, []string{protectedKey}) != "":
			entry.ReportKey("unknown key "+yamlfile.Quote(key), `did you mean "$protected"?`)
		case entry.Kind() == yamlfile.Object:
			entry.ReportType("text", "an environment is flat: give each value a name of its own, or put JSON in quotes")
		default:
			env.Values[key], graph.nodes[key] = decodeEnvironmentValue(entry), entry
		}
	}
	for _, entry := range entries {
		if graph.nodes[entry.Key()] != nil {
			graph.measure(entry.Key())
		}
	}
	if problems := file.Problems(); len(problems) > 0 {
		return nil, data.WithoutValues(problems)
	}
	return loaded, nil
}

func decodeProtection(n *yamlfile.Node) guard.Protection {
	if n.Kind() != yamlfile.List && n.Kind() != yamlfile.Object {
		switch text, _ := n.Text(); strings.ToLower(text) {
		case "false":
			return guard.Open
		case "true":
			return guard.Protected
		case "readonly":
			return guard.ReadOnly
		}
	}
	n.Report(`"$protected" must be true, false or readonly`, "")
	return guard.Protected
}

func decodeEnvironmentValue(n *yamlfile.Node) model.Text {
	at := n.At()
	at.Text = ""
	text, _ := n.Text()
	parsed, err := template.Parse(text)
	if err != nil {
		// The parser's own message would quote a part of the value.
		if fault, ok := errors.AsType[*template.Error](err); ok {
			at = n.PartAt(fault.Offset, fault.Width)
		}
		n.ReportAt(at, n.Name()+" has a placeholder that is not valid", `check the expression; for the text {{ write {{ "{{" }}`)
		parsed = template.Literal("")
	}
	return model.Text{Template: parsed, At: at}
}

// A valueGraph follows the values that read one another.
type valueGraph struct {
	env   *model.Environment
	nodes map[string]*yamlfile.Node
	sizes map[string]int // about how long a value is once expanded
}

const beingMeasured = -1

// measure reports the circles below a value, and growth beyond what a file may hold.
func (g valueGraph) measure(name string) int {
	if size, ok := g.sizes[name]; ok {
		return size
	}
	g.sizes[name] = beingMeasured
	node, value := g.nodes[name], g.env.Values[name]
	size := len(value.Source())
	for _, read := range g.reads(value) {
		switch more := g.measure(read); {
		case read == name:
			node.Report(node.Name()+" reads itself", "write {{env.NAME}} for a variable of the operating system")
		case more == beingMeasured:
			node.Report(node.Name()+" reads "+yamlfile.Quote(read)+", which in turn needs it", "give one of them a value of its own")
		default:
			size = min(size+more, yamlfile.MaxBytes+1)
		}
	}
	if size > yamlfile.MaxBytes {
		node.Report(node.Name()+" expands beyond the limit of 16 MiB", "")
		size = 0
	}
	g.sizes[name] = size
	return size
}

// reads returns the file's keys that a value reads.
func (g valueGraph) reads(value model.Text) []string {
	var keys []string
	for _, expr := range value.Exprs() {
		for _, name := range expr.Names() {
			if g.nodes[name] == nil {
				continue
			}
			keys = append(keys, name)
			if expr.IsName() {
				break // a.b means the key a.b if there is one, and only else a member of a
			}
		}
	}
	return keys
}
