package tape

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/masking"
)

// FuzzDecode holds the index's quick scan to the full decoder, and a line to its encoding.
func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Add(`{"method":"WS","url":"","status":101,"request":{"parts":[{"name":"a"}]},"messages":["x"],"later":[1]}`)
	f.Add(`{"v":1,"method":"GET","url":"u","status":200,"env":"e","data":"d","row":2,"again":true,"request":{},"vars":{"a":"b"},"masked":["c"],"searched":["d"],"generated":{"e":["f"]},"bodyBase64":"AA==","events":[{"data":""}]}`)
	f.Add(`{"kind":"visit","url":"u","document":"<a>","matched":[],"body":{"a":1},"response_headers":{"A":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		line, err := Decode([]byte(text))
		if err != nil {
			return
		}
		line.Answer().Bytes()
		encoded := line.Encode()
		if again, err := Decode(encoded); err != nil || !bytes.Equal(again.Encode(), encoded) {
			t.Fatalf("%s does not read back: %v", encoded, err)
		}
		line.Scrub(masking.New(masking.Rules{}))
		if _, err := Decode(line.Encode()); err != nil {
			t.Fatalf("%s is broken once scrubbed: %v", encoded, err)
		}
	})
}

func FuzzIndex(f *testing.F) {
	f.Add("\uFEFF" + sample + "\r\n\r\n" + sample + "\n" + sample[:70])
	f.Add(`{"v":1,"method":"GET","url":"u","status":200,"env":"e","data":"d","row":2,"again":true,"request":{},"vars":{"a":"b"},"masked":["c"]}`)
	f.Add(`{"kind":"visit","url":"u"}` + "\n" + `{ "kind" : "http", "method" : "get", "url" : "u", "status" : 200 }`)
	path := filepath.Join(f.TempDir(), "c.jsonl")
	f.Fuzz(func(t *testing.T, text string) {
		index, err := Open(fuzztest.Write(t, path, text))
		if err != nil {
			if bad, ok := errors.AsType[*LineError](err); !ok || bad.Number < 1 || bad.Number > 1+strings.Count(text, "\n") {
				t.Fatalf("an error with no place: %v", err)
			}
			return
		}
		defer index.Close()
		for i, e := range index.Entries {
			l, err := index.Line(int32(i))
			if err != nil {
				continue
			}
			if e.Key != Key(l.Method, l.URL) || e.Step != l.Step || int(e.Status) != l.Status || e.Again != l.Again || e.Klaus != (l.Request == nil) || e.Group.Owner != l.Owner() {
				t.Fatalf("the index has %+v of %+v for %s", e, e.Group.Owner, l.Encode())
			}
		}
	})
}

// FuzzFixture imports a file of mcp-replay, exports it, and imports that.
func FuzzFixture(f *testing.F) {
	f.Add(`{"method":"tools/call","params":{"name":"a","arguments":{"n":1.50,"k":"***k***"},"_meta":{}},"response":{"result":{"a":[]}},"recordedAt":"2020-01-01T00:00:00Z"}`)
	f.Add(`{"method":"../a%2F?","response":{"error":{"code":-1}}}`)
	path := filepath.Join(f.TempDir(), "a.json")
	f.Fuzz(func(t *testing.T, text string) {
		line, recorded, err := readFixture(fuzztest.Write(t, path, text))
		if err != nil {
			return
		}
		name, exported, err := line.Fixture(recorded)
		if err != nil {
			return
		}
		again, _, err := readFixture(fuzztest.Write(t, path, string(exported)))
		if err != nil || !filepath.IsLocal(name) || !bytes.Equal(again.Encode(), line.Encode()) {
			t.Fatalf("%s became %s in %s: %v", line.Encode(), exported, name, err)
		}
	})
}
