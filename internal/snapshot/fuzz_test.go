package snapshot

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masktext"
)

// FuzzBaselines loads any file, and compares each of its baselines with itself and with the others.
func FuzzBaselines(f *testing.F) {
	f.Add(`{"a":{"status":200,"body":{"id":"***id***","n":[1.0,{"b":"***"}]}},"b":{"status":201,"body":{"id":"x","n":[0,1]}}}`)
	f.Add("\uFEFF[{\"a\":1},\r\n2]")
	path := filepath.Join(f.TempDir(), "a.snap.json")
	hide := func(text string) string { return text }
	f.Fuzz(func(t *testing.T, text string) {
		_, _, err := ReadRecords(fuzztest.Write(t, path, text))
		fuzztest.Placed(t, err, text)
		b := &Baselines{Path: path}
		fuzztest.Placed(t, b.Load(), text)
		keys := slices.Sorted(maps.Keys(b.stored))
		for _, key := range keys {
			stored, answer := b.stored[key], b.stored[keys[0]]
			same := len(b.Compare(key, answer, nil, true, hide).Differences) == 0
			if equal := jsonv.Equal(stored, answer); equal && !same || same && !equal && !masktext.Has(jsonv.Compact(stored)) {
				t.Fatalf("%s and %s: same is %v", jsonv.Compact(stored), jsonv.Compact(answer), same)
			}
			b.Compare(key, answer, nil, false, hide)
		}
	})
}
