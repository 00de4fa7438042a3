package traffic

import (
	"testing"

	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/shape"
)

func FuzzDecode(f *testing.F) {
	f.Add(`{"id":"a","method":"POST","path":"/a/1?token=b","status":200,"user":{"id":"u","roles":["r"]},"body":{"pin":"1","n":[1.0]},` +
		`"shape":{"object":{"a":{"array":"number","length":1},"b":{"array":null,"length":0}}},"contentType":"application/json"}`)
	f.Add(`{"id":"a","method":"PUT","path":"/","status":204,"body":"a=1&password=b","shape":"string","contentType":"application/x-www-form-urlencoded"}`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := decode([]byte(text))
		if err != nil {
			return
		}
		Route(e.Path)
		answer := shape.Answer{Status: e.Status, Shape: e.Shape.Any}
		if differences := shape.Compare(answer, answer, shape.Options{}); len(differences) > 0 {
			t.Fatalf("it differs from itself: %v", differences)
		}
		masker := masking.New(masking.Rules{})
		e.Mask(masker)
		e.Hide(masker.Hunt)
		line, err := e.encode()
		if _, broken := decode(line); err != nil || broken != nil {
			t.Fatalf("%s does not read back: %v, %v", line, err, broken)
		}
	})
}
