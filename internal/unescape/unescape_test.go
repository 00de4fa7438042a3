package unescape

import "testing"

func TestDecode(t *testing.T) {
	for _, tc := range []struct {
		kind       Kind
		text, want string
	}{
		{Percent, "a%2fb%2F+%zz%4", "a/b/+%zz%4"},
		{Form, "a+b%2B", "a b+"},
		{Backslash, `\"\\n\n\u00e9\ud83d\ude00\ud83d\x41\q\u12\`, "\"\\n\né😀\uFFFDA\\q\\u12\\"},
		{Entity, "&amp;lt;&#47;&#x2F;&eacute;&nope;&a=1&", "&lt;//é&nope;&a=1&"},
		{Wrap, "0123456789abcdef\r\n  gh\nij", "0123456789abcdefgh\nij"},
	} {
		if got := Decode(tc.kind, tc.text).Text; got != tc.want {
			t.Errorf("Decode(%d, %q) = %q, want %q", tc.kind, tc.text, got, tc.want)
		}
	}
}

func TestOffsetsWidenToWholeEscapes(t *testing.T) {
	const source = `a\u00e9b\nc`
	view := Decode(Backslash, source)
	if start, end := view.ToSource(2, 5); source[start:end] != `\u00e9b\n` {
		t.Errorf("ToSource gave %q", source[start:end])
	}
	if start, end := view.FromSource(4, 9); view.Text[start:end] != "éb\n" {
		t.Errorf("FromSource gave %q", view.Text[start:end])
	}
}
