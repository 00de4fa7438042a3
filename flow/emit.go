package flow

import (
	"slices"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/records"
	"github.com/reprise/reprise/internal/yamlfile"
)

// oneOrMore returns the items of a list, or the value as the only one.
func oneOrMore(n *yamlfile.Node) []*yamlfile.Node {
	if n == nil || n.Kind() == yamlfile.List {
		return n.Items()
	}
	return []*yamlfile.Node{n}
}

// emits decodes a step's emit, which replaces that of a used step.
func (d *decoder) emits(s *step) {
	n := s.keys.Get("emit")
	if n == nil {
		return
	}
	if s.Call != nil {
		n.ReportKey(`"emit" cannot be used with "call"`, "set it on a step of the flow that is called")
	}
	s.Emits, s.reads.emit = nil, nil
	for _, item := range oneOrMore(n) {
		m := item.Map("type", "each", "fields")
		emit, own := &model.Emit{}, []string{"record"}
		emit.Type, _ = m.Require("type").NonEmpty()
		if each := m.Get("each"); each != nil {
			emit.Each, own = d.pick(each, each.Map), append(own, "item")
			s.reads.emit = append(s.reads.emit, d.takeReads()...)
			if s.ForEach != nil {
				own = append(own, "outer")
			}
		}
		fields := m.Require("fields")
		for _, entry := range fields.Entries() {
			emit.Fields = append(emit.Fields, d.recordField(entry))
		}
		if fields.Kind() == yamlfile.Object && emit.Fields == nil {
			fields.Report("a record needs at least one field", "for example title: $.name")
		}
		s.reads.emit = append(s.reads.emit, slices.DeleteFunc(d.takeReads(), func(r read) bool { return slices.Contains(own, r.name) })...)
		s.Emits = append(s.Emits, emit)
	}
}

func (d *decoder) recordField(n *yamlfile.Node) *model.Capture {
	if n.Key() == records.TypeKey {
		n.ReportKey(yamlfile.Quote(records.TypeKey)+" holds the record's type", "give the field another name")
	}
	if n.Kind() != yamlfile.Object {
		return d.pick(n, n.Map)
	}
	m := n.Map(append(selectorKeys(), "text")...)
	source := m.AtMostOne("text", "path", "xpath", "css", "header", "cookie", "status", "regex", "expr")
	if source.Key() != "text" && (source != nil || m.Get("attr") == nil) {
		return d.pick(n, func(...string) yamlfile.Map { return m })
	}
	m.AtMostOne("text", "attr", "group")
	if source != nil && source.Value() != true {
		source.Report(`"text" must be true`, "to select inside the item, write css")
	}
	field := &model.Capture{Name: n.Key(), At: n.At(), Select: &model.Selector{Kind: model.ByText}}
	field.Select.Attr, _ = m.Get("attr").NonEmpty()
	return field
}
