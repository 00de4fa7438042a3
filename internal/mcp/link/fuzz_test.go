package link

import (
	"bytes"
	"testing"
	"testing/iotest"

	"github.com/reprise/reprise/internal/jsonv"
)

// FuzzParse wants each message on a line of its own, which reads as the same message.
func FuzzParse(f *testing.F) {
	f.Add([]byte("\uFEFF{\"jsonrpc\":\"2.0\",\r\n\"id\":1.0,\"method\":\"a\",\"params\":{\"_meta\":{}}}"))
	f.Add([]byte(`[{"id":"a","result":null,"error":{"code":1}}, {"method":"notifications/cancelled","params":{"requestId":1}}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		messages, _, _ := Parse(data)
		for _, m := range messages {
			m.Cancels()
			m.Version()
			var again []*Message
			err := EachLine(iotest.HalfReader(bytes.NewReader(m.Raw)), len(data)+1, func(line []byte) bool {
				read, _, _ := Parse(line)
				again = append(again, read...)
				return true
			})
			if err != nil || len(again) != 1 || again[0].Method != m.Method || again[0].Key() != m.Key() || !jsonv.Equal(Value(again[0].Params), Value(m.Params)) {
				t.Fatalf("%s does not read back: %v", m.Raw, err)
			}
		}
	})
}
