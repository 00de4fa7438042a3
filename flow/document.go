package flow

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A document is a decoded flow file: its model, and what later checks need.
type document struct {
	flow  *model.Flow
	env   string
	tags  []string
	steps []*step

	varReads  [][]read // for each of flow.Vars
	authReads []read

	reading     bool // still being decoded, so that to reach it is a cycle
	checked     bool // by checkConditions
	hasSettings bool // sets vars, http or replay
}

// A decoder builds the model of one file. It carries on after a problem, and
// what it builds is then thrown away.
type decoder struct {
	*loader
	path  string
	reads []read // since the last takeReads
}

func (d *decoder) document(doc *document, root *yamlfile.Node) {
	doc.flow = &model.Flow{File: d.path}
	if root.Kind() == yamlfile.Null {
		root.Report("the file is empty", "a flow needs a name and steps")
		return
	}
	m := root.MapExcept(otherTopKey, "name", "description", "env", "tags", "vars", "http", "replay", "steps")
	doc.flow.Name, _ = m.Require("name").NonEmpty()
	m.Get("description").Text()
	doc.env, _ = m.Get("env").Text()
	doc.tags = m.Get("tags").Strings()
	doc.hasSettings = m.Get("vars") != nil || m.Get("http") != nil || m.Get("replay") != nil

	for _, entry := range m.Get("vars").Entries() {
		doc.flow.Vars = append(doc.flow.Vars, d.variable(entry))
		doc.varReads = append(doc.varReads, d.takeReads())
	}
	doc.flow.HTTP, _ = settings.HTTP(m.Get("http"))
	d.noteAuth(m.Get("http"), doc.flow.HTTP.Auth)
	doc.authReads = d.takeReads()
	doc.flow.Replay = settings.Replay(m.Get("replay"))
	d.steps(doc, m.Require("steps"))
}

func otherTopKey(entry *yamlfile.Node) bool {
	if entry.Key() == "$schema" {
		entry.ReportKey(`unknown key "$schema"`, `name the schema in a comment: "# yaml-language-server: $schema=..."`)
		return true
	}
	return strings.HasPrefix(entry.Key(), "x-")
}

func (d *decoder) steps(doc *document, list *yamlfile.Node) {
	items := list.Items()
	if items != nil && len(items) == 0 {
		list.Report("a flow needs at least one step", "")
	}
	lines := make(map[string]int, len(items))
	for _, item := range items {
		s := d.step(item)
		if line, repeated := lines[s.Name]; repeated && s.Name != "" {
			s.keys.Get("name").Report("duplicate step name "+yamlfile.Quote(s.Name), fmt.Sprintf("it is first used on line %d; rename one", line))
		} else {
			lines[s.Name] = s.At.Line
		}
		doc.steps = append(doc.steps, s)
		doc.flow.Steps = append(doc.flow.Steps, s.Step)
	}
}

func (d *decoder) variable(entry *yamlfile.Node) model.Var {
	checkVariableName(entry)
	return model.Var{Name: entry.Key(), Value: d.value(entry), At: entry.At()}
}

func checkVariableName(entry *yamlfile.Node) {
	if entry.Key() == "" {
		entry.ReportKey("a variable needs a name", "")
	}
}

// dropSyntax lets go of the parsed YAML, which is many times the size of the model.
func (doc *document) dropSyntax() {
	for _, s := range doc.steps {
		s.keys, s.condition = yamlfile.Map{}, nil
	}
}
