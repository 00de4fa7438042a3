package flow

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

// A read is a variable that an expression reads.
type read struct {
	name       string
	at         Location
	path       string
	seesAnswer bool
}

// noteReads records the names of the expressions in n that are checked at load time.
func (d *decoder) noteReads(n *yamlfile.Node, seesAnswer bool, exprs ...*template.Expr) {
	const exact = 20 // names placed one by one; each costs a pass over the text
	text, _ := n.Text()
	var at Location
	placed := 0
	for _, e := range exprs {
		for _, name := range checkedNames(e) {
			if placed++; placed <= exact {
				at = n.PartAt(strings.Index(text, e.Source())+indexWord(e.Source(), name), len(name))
			} else if placed == exact+1 {
				at = n.At()
			}
			d.reads = append(d.reads, read{name, at, n.Path(), seesAnswer})
		}
	}
}

func (d *decoder) noteAuth(n *yamlfile.Node, auth *model.Auth) {
	if auth == nil {
		return
	}
	for _, field := range auth.Fields {
		for _, e := range field.Value.Exprs() {
			for _, name := range checkedNames(e) {
				d.reads = append(d.reads, read{name: name, at: field.Value.At, path: n.Path()})
			}
		}
	}
}

func (d *decoder) takeReads() []read {
	reads := d.reads
	d.reads = nil
	return reads
}

func checkedNames(e *template.Expr) []string {
	return slices.DeleteFunc(slices.Clone(e.Required()), func(name string) bool { return strings.HasPrefix(name, "env.") })
}

// indexWord returns where word first stands as a variable in an expression, or 0.
func indexWord(text, word string) int {
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	offset := 0
	for field := range strings.FieldsFuncSeq(text, separates) {
		offset += strings.Index(text[offset:], field)
		isMember := strings.HasSuffix(text[:offset], ".") && !strings.HasSuffix(text[:offset], "..")
		if field == word && !isMember {
			return offset
		}
		offset += len(field)
	}
	return 0
}

// CheckNames returns a problem for each name that an expression reads and
// that nothing can have set by then. known reports the variables that come
// from outside the flow, and may be nil. A plain name on its own, a name left
// of ?? and a condition in klaus's form are looked up only when the step runs.
func (f *Flow) CheckNames(known func(name string) bool) Problems {
	if f.doc == nil {
		return nil
	}
	c := nameChecker{known: known, captures: map[callSite][]string{}}
	c.flow(f.doc, nil)
	slices.SortStableFunc(c.problems, func(a, b Problem) int {
		other := func(p Problem) string { return strings.TrimPrefix(p.File, f.File) } // f's own come first
		return cmp.Or(cmp.Compare(other(a), other(b)), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return unique(c.problems)
}

type nameChecker struct {
	known    func(string) bool
	captures map[callSite][]string // of the flows already checked
	problems Problems
}

// A callSite is a flow and the names that it is given.
type callSite struct {
	doc  *document
	with string
}

// flow checks doc and returns the names that it captures.
func (c *nameChecker) flow(doc *document, with []string) []string {
	site := callSite{doc, strings.Join(with, "\n")}
	if names, ok := c.captures[site]; ok {
		return names
	}
	scope, captured := newNameSet(with), newNameSet(nil)
	scope.add("steps", "captures")
	for i, v := range doc.flow.Vars {
		c.check(doc.varReads[i], scope)
		scope.add(v.Name)
	}
	for _, s := range doc.steps {
		names := c.step(s, scope)
		scope.add(names...)
		captured.add(names...)
	}
	c.check(doc.authReads, scope) // any step may be the first to use it
	c.captures[site] = captured.list
	return captured.list
}

// step checks s and returns the names that it captures.
func (c *nameChecker) step(s *step, scope *nameSet) []string {
	var own, local []string
	for _, capture := range s.Captures {
		own = append(own, capture.Name)
	}
	c.check(s.reads.forEach, scope)
	// A later turn of a loop sees what the turn before it captured.
	switch {
	case s.ForEach != nil:
		local = []string{"item", "index"}
		scope.add(own...)
	case s.Repeat != nil:
		local = []string{"index"}
		scope.add(own...)
	}
	c.check(s.reads.condition, scope, local...)
	c.check(s.reads.action, scope, local...)
	for i, reads := range s.reads.captures {
		c.check(reads, scope, local...)
		scope.add(own[i])
	}
	c.check(s.reads.emit, scope, local...)
	c.check(s.reads.while, scope, local...)
	if s.callee == nil {
		return own
	}
	var with []string
	for _, v := range s.Call.With {
		with = append(with, v.Name)
	}
	return c.flow(s.callee, with)
}

func (c *nameChecker) check(reads []read, scope *nameSet, local ...string) {
	answer := []string{"status", "headers", "body", "text", "duration", "events", "messages", "matched"}
	for _, r := range reads {
		builtins := local
		if r.seesAnswer {
			builtins = slices.Concat(local, answer)
		}
		if scope.has(r.name) || slices.Contains(builtins, r.name) || c.known != nil && c.known(r.name) {
			continue
		}
		var hint string
		switch {
		case slices.Contains(answer, r.name):
			hint = "the answer is known only in assert.expr, a capture's expr, emit and repeat.while"
		case r.name == "item":
			hint = "it is set only in a step with forEach"
		case r.name == "index":
			hint = "it is set only in a step with forEach or repeat"
		default:
			hint = cmp.Or(scope.suggest(r.name, builtins...), "set it under vars, in the environment or with --var, or capture it in an earlier step")
		}
		c.problems = append(c.problems, Problem{Location: r.at, Path: r.path, Message: "unknown name " + yamlfile.Quote(r.name), Hint: hint})
	}
}

// A nameSet holds names in the order they were added.
type nameSet struct {
	list []string
	set  map[string]bool
}

func newNameSet(names []string) *nameSet {
	s := &nameSet{set: map[string]bool{}}
	s.add(names...)
	return s
}

func (s *nameSet) add(names ...string) {
	for _, name := range names {
		if !s.set[name] {
			s.set[name], s.list = true, append(s.list, name)
		}
	}
}

func (s *nameSet) has(name string) bool { return s.set[name] }

// suggest returns a hint with the name that is nearest to a wrong one, or "".
func (s *nameSet) suggest(wrong string, others ...string) string {
	const latest = 200 // keeps a file with many faults linear
	near := yamlfile.Near(wrong, slices.Concat(others, s.list[max(0, len(s.list)-latest):]))
	if near == "" {
		return ""
	}
	return "did you mean " + yamlfile.Quote(near) + "?"
}
