package har

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/fuzztest"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/tape"
)

// FuzzRead takes an archive to cassette lines, and those to an archive again.
func FuzzRead(f *testing.F) {
	f.Add(archive(get+`,"cookies":[{"name":"a","value":"b"}],"headers":[{"name":":path"},{"name":"Accept","value":"a\nb"}]`,
		`"status":200,"content":{"size":1,"text":"/w==","encoding":"base64","mimeType":"image/png"}`))
	f.Add(archive(get+`,"postData":{"mimeType":"multipart/form-data; boundary=b","params":[{"name":"f","fileName":"x","value":"abc"}]}`,
		`"status":304,"headers":[{"name":"Content-Type","value":"text/html; charset=latin1"}],"content":{"text":"é"}`))
	f.Add(archive(`"method":"POST","url":"***a***/b?pin=1#c","postData":{"mimeType":"application/json","text":"{\"pin\":\"1\"}"}`,
		`"status":201,"cookies":[{"name":"a","value":"b"}]`))
	path := filepath.Join(f.TempDir(), "a.har")
	f.Fuzz(func(t *testing.T, text string) {
		exchanges, err := Read(fuzztest.Write(t, path, text))
		fuzztest.Placed(t, err, text)
		for _, x := range exchanges {
			if x.Unfit != "" {
				continue
			}
			call := &exchange.Call{Execution: &exchange.Execution{Masker: masking.New(masking.Rules{})}, Request: x.Request}
			call.Seal(x.Answer, nil)
			line, err := tape.Decode(tape.NewLine(call, exchange.Notes{}).Encode())
			if err != nil {
				t.Fatal("its line is broken:", err)
			}
			var out strings.Builder
			w := NewWriter(&out, "1")
			if err := errors.Join(w.Add(line), w.Close()); err != nil {
				t.Fatal(err)
			}
			again, err := Read(fuzztest.Write(t, path, out.String()))
			if err != nil || again[0].Answer.Status != line.Status || !bytes.Equal(again[0].Answer.Bytes(), line.Answer().Bytes()) {
				t.Fatalf("%s does not read back from %s: %v", line.Encode(), &out, err)
			}
		}
	})
}
