package masktext

import (
	"testing"
)

func FuzzFind(f *testing.F) {
	f.Add("****a.2******b*** ****** ***c d***")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, span := range Find(text) {
			if span.Start < end || text[span.Start:span.End] != Of(span.Name) || Has(text[end:span.Start]) {
				t.Fatalf("got %v", Find(text))
			}
			end = span.End
		}
		if _, ok := Is(Of(text)); !ok || Has(text[end:]) {
			t.Fatalf("%q is no mask, or one follows %v", Of(text), Find(text))
		}
	})
}
