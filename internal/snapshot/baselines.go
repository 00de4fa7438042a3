package snapshot

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/diff"
	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/veil"
)

// Baselines are one flow's answer snapshots, in klaus's format. Only Save
// writes. They are safe for concurrent use.
type Baselines struct {
	Path   string
	Update bool   // an answer that differs replaces its baseline
	Frozen string // why a missing baseline is not written; "" if it is

	mu      sync.Mutex
	stored  map[string]any
	offered map[string]offer
	used    map[string]bool
}

type offer struct {
	value any
	hide  Hide
}

// BaselinePath returns where a flow's baselines are. A scenario has its own.
func BaselinePath(flowFile, scenario string) string {
	name := filepath.Base(flowFile)
	if scenario != "" {
		name += "." + scenario
	}
	return filepath.Join(filepath.Dir(flowFile), "__snapshots__", name+".snap.json")
}

// Load reads the file, if there is one. Its error is a [source.Problems].
func (b *Baselines) Load() error {
	b.stored, b.offered, b.used = map[string]any{}, map[string]offer{}, map[string]bool{}
	value, found, err := read(b.Path)
	if !found {
		return err
	}
	entries, ok := value.(*jsonv.Object)
	if !ok {
		return problem(b.Path, 0, "the snapshot is not an object with a member for each step")
	}
	for _, m := range entries.Members {
		if _, ok := m.Value.(*jsonv.Object); !ok {
			return problem(b.Path, 0, "the baseline of a step is not an object")
		}
		b.stored[m.Key] = m.Value
	}
	return nil
}

// Ignoring returns a baseline with "[ignored]" for what the paths match in its body.
func Ignoring(baseline any, paths []*jsonpath.Path) any {
	members := slices.Clone(baseline.(*jsonv.Object).Members)
	for i := range members {
		for _, path := range paths {
			if members[i].Key == "body" {
				members[i].Value = path.Replace(members[i].Value, "[ignored]")
			}
		}
	}
	return &jsonv.Object{Members: members}
}

// A Comparison is how an answer stands to its baseline.
type Comparison struct {
	Found       bool
	Differences []string

	// Veiled says that the baseline has a mask where the answer has text: a
	// secret that the flow has yet to learn. That is no difference, nor a match.
	Veiled bool
}

// Compare looks up the baseline of an answer, from which ignore has been taken already.
// A replayed answer has all the masks that it will ever have, so it is never Veiled.
func (b *Baselines) Compare(key string, answer any, ignore []*jsonpath.Path, replayed bool, hide Hide) Comparison {
	b.mu.Lock()
	stored, found := b.stored[key]
	b.used[key] = true
	b.mu.Unlock()
	if !found {
		return Comparison{}
	}
	changes := diff.Values(Ignoring(stored, ignore), answer, diff.Options{Same: func(stored, answer any) bool {
		text, isText := stored.(string) // it may be older than the rule that masks it
		return sameUnderBareMasks(stored, answer) || isText && text != answer && hide(text) == answer
	}})
	all := len(changes)
	if !replayed {
		changes = slices.DeleteFunc(changes, isVeiled)
	}
	differences := findings(changes, func(c diff.Change) string { return hide.finding(strings.TrimPrefix(c.Path, "$."), c) })
	return Comparison{Found: true, Differences: differences, Veiled: len(changes) < all}
}

// isVeiled leaves out the masks of env variables, which are known from the start.
func isVeiled(c diff.Change) bool {
	stored, _ := c.Old.(string)
	spans := slices.DeleteFunc(masktext.Find(stored), func(s masktext.Span) bool { return s.Name == "" || strings.HasPrefix(s.Name, "env.") })
	kind := jsonv.TypeName(c.New)
	return len(spans) > 0 && (kind == "string" || kind == "number") && veil.Fits(stored, spans, jsonv.Text(c.New), "*")
}

// sameUnderBareMasks lets the *** of a baseline that klaus wrote stand for a mask with a name.
func sameUnderBareMasks(stored, answer any) bool {
	text, isText := answer.(string)
	for _, span := range slices.Backward(masktext.Find(text)) {
		text = text[:span.Start] + masktext.Bare + text[span.End:]
	}
	return isText && stored == text
}

// Offer makes an answer the baseline at Save, where hide masks it once more.
func (b *Baselines) Offer(key string, answer any, hide Hide) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, taken := b.offered[key]; !taken {
		b.offered[key] = offer{answer, hide}
	}
}

// Save writes what was offered, and drops the baselines that no step used and
// that keep does not want. It counts both. Afterwards the baselines are frozen.
func (b *Baselines) Save(keep func(key string) bool) (written, dropped int, err error) {
	b.Update, b.Frozen = false, "the run is over"
	for key := range b.stored {
		if !b.used[key] && !keep(key) {
			delete(b.stored, key)
			dropped++
		}
	}
	for key, o := range b.offered {
		if b.stored[key], err = jsonv.Parse(o.hide(jsonv.Compact(o.value))); err != nil {
			return 0, 0, problem(b.Path, 0, "the answer nests too deep to be stored")
		}
		written++
	}
	entries := &jsonv.Object{}
	for _, key := range slices.Sorted(maps.Keys(b.stored)) {
		entries.Members = append(entries.Members, jsonv.Member{Key: key, Value: sorted(b.stored[key])})
	}
	switch {
	case written+dropped == 0:
	case entries.Members == nil:
		err = os.Remove(b.Path)
	default:
		err = Write(b.Path, []byte(jsonv.Indent(entries)+"\n"))
	}
	return written, dropped, err
}

// sorted orders the keys of v, in place and at every depth.
func sorted(v any) any {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			sorted(item)
		}
	case *jsonv.Object:
		slices.SortFunc(v.Members, func(a, b jsonv.Member) int { return strings.Compare(a.Key, b.Key) })
		for _, m := range v.Members {
			sorted(m.Value)
		}
	}
	return v
}
