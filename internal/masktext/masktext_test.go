package masktext

import (
	"slices"
	"testing"
)

func TestOf(t *testing.T) {
	for name, want := range map[string]string{
		"env.API_TOKEN": "***env.API_TOKEN***",
		"x-api-key.2":   "***x-api-key.2***",
		`a b"é*`:        "***a_b___***",
		"":              "***",
	} {
		if got := Of(name); got != want {
			t.Errorf("Of(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	for text, want := range map[string][]Span{
		"a ** b":         nil,
		"k=***":          {{2, 5, ""}},
		"k=***&j=***":    {{2, 5, ""}, {8, 11, ""}},
		"/***a.2***/":    {{1, 10, "a.2"}},
		"***a******b***": {{0, 7, "a"}, {7, 14, "b"}},
		"****a****":      {{1, 8, "a"}},
		"******a***":     {{0, 3, ""}, {3, 10, "a"}},
		"***a b***":      {{0, 3, ""}, {6, 9, ""}},
	} {
		if got := Find(text); !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %v, want %v", text, got, want)
		}
		if got := Has(text); got != (want != nil) {
			t.Errorf("Has(%q) = %v", text, got)
		}
	}
}

func TestIs(t *testing.T) {
	for _, tc := range []struct {
		text, name string
		ok         bool
	}{
		{"***token***", "token", true},
		{"***", "", true},
		{"", "", false},
		{"****", "", false},
		{"****a***", "", false},
		{"***a***b", "", false},
		{"***a******b***", "", false},
	} {
		if name, ok := Is(tc.text); name != tc.name || ok != tc.ok {
			t.Errorf("Is(%q) = %q, %v; want %q, %v", tc.text, name, ok, tc.name, tc.ok)
		}
	}
}
