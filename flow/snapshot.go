package flow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

// keyMarks matches what a baseline's key adds to a step's name.
var keyMarks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` :: | #\d+$`) })

// snapshot decodes assert.snapshot, which is n.
func (d *decoder) snapshot(s *step, n *yamlfile.Node) {
	if n != nil && s.Snapshot != nil {
		n.ReportKey(n.Name()+" is also asserted by the step that is used", "keep this one, or the one at "+s.Snapshot.At.String())
	}
	if n != nil {
		s.Snapshot = d.snapshotSettings(n)
	}
	if s.Snapshot != nil && keyMarks().MatchString(s.Name) {
		s.keys.Get("name").Report(`the name of a step with a snapshot cannot hold " :: " or end in " #" and digits`, "rename the step")
	}
}

func (d *decoder) snapshotSettings(n *yamlfile.Node) *model.Snapshot {
	snapshot := &model.Snapshot{Include: []string{"status", "body"}, Headers: []string{"content-type"}, At: n.KeyAt()}
	if n.Kind() != yamlfile.Object {
		if n.Value() != true {
			n.ReportType("true or a map", "to take no snapshot, leave the key out")
		}
		return snapshot
	}
	m := n.Map("ignore", "include", "headers", "name")
	snapshot.Name, _ = m.Get("name").NonEmpty()
	if include := m.Get("include"); include != nil {
		snapshot.Include = nil
		for _, item := range include.Items() {
			part, _ := item.Choice("status", "headers", "body")
			snapshot.Include = append(snapshot.Include, part)
		}
		if include.Kind() == yamlfile.List && snapshot.Include == nil {
			include.Report("the snapshot would hold nothing", "list any of status, headers, body")
		}
	}
	if headers := m.Get("headers"); headers != nil {
		snapshot.Headers = nil
		for _, name := range headers.Strings() {
			snapshot.Headers = append(snapshot.Headers, strings.ToLower(name))
		}
	}
	if !slices.Contains(snapshot.Include, "headers") {
		d.warn(m.Get("headers"), "these headers are not compared", "add headers to include")
	}
	for _, item := range m.Get("ignore").Items() {
		text, ok := item.NonEmpty()
		if !ok {
			continue
		}
		path, err := jsonpath.Compile(text)
		if reportQuery(item, "JSONPath", err); err == nil && !path.CanReplace() {
			item.Report("a path to ignore holds only members, indexes, * and at most two ..", "")
		}
		snapshot.Ignore = append(snapshot.Ignore, path)
	}
	return snapshot
}
