package unescape

import (
	"encoding/json"
	"net/url"
	"testing"
	"unicode/utf8"
)

// FuzzDecode holds the decoders to the standard library's, and every offset to the text.
func FuzzDecode(f *testing.F) {
	f.Add(`a%2f+\u00e9\ud83d\ude00\n\x41&amp;&#x2F;`, 2, 9)
	f.Add("abcdefghijklmnop\r\n  q", 15, 17)
	f.Fuzz(func(t *testing.T, text string, start, end int) {
		if want, err := url.QueryUnescape(text); err == nil && Decode(Form, text).Text != want {
			t.Fatalf("got %q, want %q", Decode(Form, text).Text, want)
		}
		var want string
		if utf8.ValidString(text) && json.Unmarshal([]byte(`"`+text+`"`), &want) == nil && Decode(Backslash, text).Text != want {
			t.Fatalf("got %q, want %q", Decode(Backslash, text).Text, want)
		}
		for kind := range Form + 1 {
			view := Decode(kind, text)
			if start < 0 || start >= end || end > len(view.Text) {
				continue
			}
			from, to := view.ToSource(start, end)
			if first, last := view.FromSource(from, to); from >= to || to > len(text) || first > start || last < end {
				t.Fatalf("kind %d: %d-%d is %d-%d in the source, which is %d-%d", kind, start, end, from, to, first, last)
			}
		}
	})
}
