package regex

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func find(t *testing.T, pattern, text string) []int {
	t.Helper()
	re, err := Compile(pattern)
	if err != nil {
		t.Fatalf("Compile(%q): %v", pattern, err)
	}
	offsets, err := re.Find(text)
	if err != nil || offsets != nil && len(offsets) != 2*(re.Groups()+1) {
		t.Fatalf("%q: got %v, %v for %d groups", pattern, offsets, err, re.Groups())
	}
	return offsets
}

func TestBothEnginesMeanTheSame(t *testing.T) {
	for _, c := range []struct{ pattern, match, other string }{
		{`^\u00e9\/\x41\cJ\0$`, "é/A\n\x00", "u00e9"},
		{`\ud83d\ude00{2}`, "😀😀", "😀"},
		{`[\u{1F600}-\x{1F64F}]`, "😁", "u"},
		{`[\u0080-\uFFFF]`, "😀", "a"},
		{`^\s+$`, "\u00a0\ufeff\v\u3000\u2028", "\u0085"},
		{`^[\S]\S$`, "\u0085é", "a\u00a0"},
		{`a.b`, "a\tb", "a\rb a\nb a\u2028b a\u2029b"},
		{`a[^]b`, "a\nb", "ab"},
		{`a[]|b`, "b", "a]"},
		{`a$`, "a", "a\n"},
		{`^\d\w\b`, "1a é", "٣é"},
		{`^[\w-.]+$`, "a-b.c", "a,b"},
		{`^[[\]\b^-]+$`, "[]\b^-", "b"},
		{`^[a-z-[e]]$`, "e]", "a"},
		{`^\{a{,2}}\e$`, "{a{,2}}e", "{aa}e"},
		{`^a{02}$`, "aa", "a{02}"},
		{`^a{1500}$`, strings.Repeat("a", 1500), strings.Repeat("a", 1499)},
		{`^(a{100}){20}$`, strings.Repeat("a", 2000), "a"},
		{`^\101\8$`, "A8", "101"},
		{`(?i)ÉK[^a]`, "ékb", "ékA"},
		{`(?i:a)b`, "Ab", "AB"},
		{`(?s:.).`, "\na", "\n\n"},
		{`(?m)^b$`, "a\nb\nc", "ab"},
		{`(?m)\Ab\z`, "b", "b\nb"},
		{`^\p{Lu}\P{L}[\pN[:lower:]]$`, "É1a", "é1a"},
		{`\Q.*\E`, ".*", "a"},
		{`(?<$a>x)(?P<b>y)`, "xy", "x"},
		{`(?<!\$)\b\d+(?= kg)`, "12 kg", "$12 kg"},
		{`^(?<q>['"])(.)\k<q>\2$`, `'a'a`, `'a"a`},
		{`^(a)?b\1$`, "b", "ab"},
	} {
		for _, pattern := range []string{c.pattern, "(?=)" + c.pattern} {
			if find(t, pattern, c.match) == nil {
				t.Errorf("%s does not match %q", pattern, c.match)
			}
			if find(t, pattern, c.other) != nil {
				t.Errorf("%s matches %q", pattern, c.other)
			}
		}
	}
}

func TestOffsetsAreBytesInGroupOrder(t *testing.T) {
	for _, pattern := range []string{`(?<n>é)(x)?(b)`, `(?<n>é)(x)?(b)(?!c)`} {
		if got, want := find(t, pattern, "😀\xfféb"), []int{5, 8, 5, 7, -1, -1, 7, 8}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", pattern, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for pattern, want := range map[string]string{
		"(a\n":                    "missing closing )",
		`a)`:                      "unexpected )",
		`[a`:                      "missing closing ]",
		`a\`:                      `lone \`,
		`*a`:                      "missing argument to repetition operator",
		`(?=a)**`:                 "repetition",
		`[z-a]`:                   "out of order",
		`a{3,2}`:                  "out of order",
		`(?>a)`:                   "must be followed by",
		`(?<a>x)\k<b>`:            "names no group",
		`\p{Nope}`:                "unknown Unicode class",
		`\ud83d[\ude00-\ude4f]`:   "surrogate",
		strings.Repeat("(", 1000): "nest more than 200",
	} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("Compile(%.20q): %v, want one line with %q", pattern, err, want)
		}
	}
}

func TestOnlyBacktrackingTimesOut(t *testing.T) {
	text := strings.Repeat("a", 60) + "!"
	if find(t, `^(a|aa)+$`, text) != nil {
		t.Error("RE2 matched")
	}
	re, err := Compile(`^(a|aa)+\1$`)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := re.Find(text); err == nil || !strings.Contains(err.Error(), "1s") || strings.Contains(err.Error(), "aaa") {
		t.Errorf("got %v, want a time-out that does not quote the text", err)
	}
}

func TestQuote(t *testing.T) {
	for seed := range 300 {
		text := rapid.String().Example(seed)
		if got := find(t, Quote(text), text); !slices.Equal(got, []int{0, len(text)}) {
			t.Errorf("%q matches itself at %v", text, got)
		}
	}
}

func TestReferencesToASharedNameAreLimited(t *testing.T) {
	const want = `invalid regular expression: \k<name> refers to groups more than 10000 times`
	if _, err := Compile(strings.Repeat(`(?<a>b)\k<a>`, 5000)); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?<a>[^\s-]{2,})\k<a>\u00e9(?i:\p{L})\1`, "aaaaéb")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := Compile(pattern)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("the error is not one line: %q", err)
			}
			return
		}
		if offsets, _ := re.Find(text); offsets != nil && (len(offsets) != 2*(re.Groups()+1) || slices.Max(offsets) > len(text)) {
			t.Fatalf("got %v for %d groups", offsets, re.Groups())
		}
	})
}
