package printable

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "",
		`café 日本 👍 \n �`:         `café 日本 👍 \n �`,
		"a\r\n  PASS\tb":         `a\r\n  PASS\tb`,
		"\x1b[2J\x00\x7f":        `\x1b[2J\x00\x7f`,
		"\u009b2J":               `\u009b2J`,
		"\x9b\xffok\xe6\x97":     `\x9b\xffok\xe6\x97`,
		"a\u2028b\u202ec\u2066d": `a\u2028b\u202ec\u2066d`,
		"\ufffe\uffff":           `\ufffe\uffff`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		"[\"café\"]\n":              "[\"café\"]\n",
		"\"\u009b2J\x7f a\u202eb\"": `"\u009b2J\u007f a\u202eb"`,
	} {
		if got := string(JSON([]byte(text))); got != want {
			t.Errorf("JSON(%q) = %q, want %q", text, got, want)
		}
	}
}
