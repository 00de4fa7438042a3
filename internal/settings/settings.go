// Package settings decodes the keys that a flow and the config share. As in
// package yamlfile, problems go to the file, and a nil node gives a zero result.
package settings

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/yamlfile"
)

// HTTP decodes an http map. The config names its own keys, proxy and tls, in
// extra, and reads them from the Map returned.
func HTTP(n *yamlfile.Node, extra ...string) (model.HTTP, yamlfile.Map) {
	keys := append([]string{"followRedirects", "maxRedirects", "cookies", "maxResponseBytes", "auth"}, extra...)
	m := n.MapExcept(refuseConfigKey, keys...)
	http := model.HTTP{
		FollowRedirects: optional(m.Get("followRedirects").Bool()),
		MaxRedirects:    optional(m.Get("maxRedirects").Int(0, 100)),
		Cookies:         optional(m.Get("cookies").Bool()),
		Auth:            Auth(m.Get("auth")),
	}
	if limit, ok := m.Get("maxResponseBytes").Int(1, math.MaxInt); ok {
		http.MaxResponseBytes = new(int64(limit))
	}
	return http, m
}

func refuseConfigKey(entry *yamlfile.Node) bool {
	key := entry.Key()
	if key != "proxy" && key != "tls" {
		return false
	}
	entry.ReportKey("a flow cannot set http."+key, "move it to reprise.yaml, under http")
	return true
}

// Replay decodes a replay map.
func Replay(n *yamlfile.Node) model.Replay {
	m := n.Map("match", "ignoreQuery", "ignoreFields", "streams")
	return model.Replay{
		Match:        matchRules(m.Get("match")),
		IgnoreQuery:  m.Get("ignoreQuery").Strings(),
		IgnoreFields: m.Get("ignoreFields").Strings(),
		Streams:      optional(m.Get("streams").Bool()),
	}
}

// matchRules decodes a list of rules, or one text with commas between them.
func matchRules(n *yamlfile.Node) []string {
	if n == nil {
		return nil
	}
	known := []string{"exact", "sequence", "body", "sorted-query"}
	items := []*yamlfile.Node{n}
	if n.Kind() == yamlfile.List {
		items = n.Items()
	}
	rules := []string{}
	for _, item := range items {
		text, ok := item.Text()
		if !ok {
			continue
		}
		for rule := range strings.SplitSeq(text, ",") {
			if rule = strings.TrimSpace(rule); !slices.Contains(known, rule) {
				at := item.PartAt(strings.Index(text, rule), len(rule))
				item.ReportAt(at, "unknown match rule "+yamlfile.Quote(rule), "the rules are "+strings.Join(known, ", "))
				break
			}
			if !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

func optional[T any](value T, ok bool) *T {
	if !ok {
		return nil
	}
	return &value
}

// Milliseconds decodes a time that is above 0.
func Milliseconds(n *yamlfile.Node, unset time.Duration) time.Duration {
	const forever = 1e12 // thirty years, far from overflow
	ms, ok := n.Float()
	if !ok {
		return unset
	}
	if ms <= 0 {
		n.Report(n.Name()+" must be above 0", "")
	}
	return time.Duration(math.Ceil(min(ms, forever) * float64(time.Millisecond)))
}
