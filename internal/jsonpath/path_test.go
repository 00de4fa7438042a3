package jsonpath

import (
	"errors"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
)

const document = `{"id":7,"n":[4,5,6],"rows":[{"k":"a","v":1,"t":[]},{"k":"b","v":2,"t":["x"]}],"odd-key":null,
	"@type":"é😀","box":{"length":0,"0":"zero"},"big":[9007199254740992,9007199254740993],"one":[1],"none":[]}`

func mustParse(t testing.TB, text string) any {
	t.Helper()
	v, err := jsonv.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestSelect(t *testing.T) {
	const missing = ""
	doc := mustParse(t, document)
	for text, want := range map[string]string{
		`$.id`: `7`, `id`: `7`, `.id`: `7`, `['id']`: `7`, `rows[1].k`: `"b"`, `$.n[-1]`: `6`,
		`$.odd-key`: `null`, `@type`: `"é😀"`, `$.nope`: missing, `$.rows.k`: missing,
		`$.n.0`: `4`, `$.box.0`: `"zero"`, `$.n.01`: missing, `$.n['0']`: missing,
		`$.n.length`: `3`, `$.@type.length`: `3`, `$.box.length`: `0`, `$.id.length`: missing,
		`$.n['length']`: missing, `$..length`: `[0]`, `$.rows[*].t.length`: `[0,1]`,
		`$.none[*]`: missing, `$.one[*]`: `[1]`, `$..id`: `[7]`, `$.box.*`: `[0,"zero"]`,

		`$.rows[?(@.v===2)].k`:                      `["b"]`,
		`$.rows[?(@.v !== 2)].k`:                    `["a"]`,
		`$.rows[?(@.v == "2")].k`:                   missing,
		`$.rows[?(@.t.length>0)].k`:                 `["b"]`,
		`$.rows[?(@.t.length)].k`:                   `["b"]`,
		`$.rows[?(!@.t.length)].k`:                  `["a"]`,
		`$.rows[?@.t.0 == 'x'].k`:                   `["b"]`,
		`$[?@.length && @['0']].length`:             `[0]`,
		`$[?length(@) == 2 && @.length == 3]`:       `["é😀"]`,
		`$.big[?@ > 9007199254740992]`:              `[9007199254740993]`,
		`$.n[?@ < 1e999999999 && @ == 5.0]`:         `[5]`,
		`$.rows[?match(@.k, 'a|x') || $.odd-key].k`: `["a","b"]`,
		`$[?match(@, 'é|x')]`:                       missing,
	} {
		path, err := Compile(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		got := missing
		if v, found, _ := path.Select(doc); found {
			got = jsonv.Compact(v)
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

func TestRefusalsSayWhatToWrite(t *testing.T) {
	for _, c := range []struct {
		path   string
		offset int
		hint   string
	}{
		{``, 0, "write $"},
		{`@.id`, 0, "start the path with $"},
		{`$.n[(@.length-1)]`, 4, "[-1]"},
		{`$.box.*~`, 7, "key names"},
		{`$.rows[0].k^`, 11, "filter for it"},
		{`$[?(@.k.match(/a/))]`, 8, "search(@.name, 'pattern')"},
		{`$[?(@.k =~ /a/)]`, 8, "search(@.name, 'pattern')"},
		{`$[?(@.k = 1)]`, 8, "=="},
		{`$[?(@.v-1 > 0)]`, 6, "['v-1']"},
		{`$[?(@.v * 2 > 0)]`, 8, "no arithmetic"},
		{`$[?(@.k == a)]`, 11, "'a'"},
		{`$[?(@.k !== undefined)]`, 12, "!@.name"},
		{`$[?(@property == 'a')]`, 4, "@.name"},
		{`$[?match(@, '(')]`, 12, "RE2"},
		{`$.n.length()`, 4, "write .length"},
		{`$.n.[0]`, 3, "remove the dot"},
		{`$[id]`, 2, "['id']"},
		{`$.first name`, 7, "$['first name']"},
	} {
		_, err := Compile(c.path)
		if e, ok := errors.AsType[*Error](err); !ok || e.Offset != c.offset || !strings.Contains(e.Hint, c.hint) {
			t.Errorf("%s: got %#v, want a hint with %q at %d", c.path, err, c.hint, c.offset)
		}
	}
}

func TestLastName(t *testing.T) {
	for text, want := range map[string]string{
		`$`: "", `$[0]`: "", `token`: "token", `$.a['b c']`: "b c", `$..keys[0]`: "keys", `$.keys.0`: "keys", `$.a[?@.b]`: "a",
	} {
		if path, err := Compile(text); err != nil || path.LastName() != want {
			t.Errorf("%s: %v, or its last name is not %q", text, err, want)
		}
	}
}

func TestLongPaths(t *testing.T) {
	const n = 100_000
	for _, opening := range []string{"(", "!(", "@[?", "length("} {
		if _, err := Compile("$[?" + strings.Repeat(opening, n)); err == nil || !strings.Contains(err.Error(), "nests more than") {
			t.Errorf("nested %s: %v", opening, err)
		}
	}
	path, err := Compile("$.one[?" + strings.Repeat("@ == 0 || ", n) + "@ == 1]")
	if err != nil || len(path.Nodes(mustParse(t, document))) != 1 {
		t.Errorf("a long chain did not match: %v", err)
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{
		`rows.0.k.length`, `$..['k',"\u00e9",1:-1:2]`, `$.rows[?(!@.t.length||count($.*)>=1e1&&match(@.k,value(@..k)))]`,
		`$..rows[*].t[-1]`, `$.n[::-9007199254740991]`, `$[?search(@, '[^\\p{L}].') && length(@) !== null]`,
	} {
		f.Add(seed)
	}
	doc := mustParse(f, document)
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := Compile(jsonv.MemberPath("$", text)); err != nil || path.LastName() != string([]rune(text)) {
			t.Fatalf("%s does not name its key: %v", jsonv.MemberPath("$", text), err)
		}
		path, err := Compile(text)
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Offset < 0 || e.Offset > len(text) || e.Message == "" {
				t.Fatalf("bad error %#v", err)
			}
			return
		}
		if _, found, _ := path.Select(doc); found != (len(path.Nodes(doc)) > 0) {
			t.Fatal("Select and Nodes disagree")
		}
		if !path.CanReplace() || strings.Contains(text, "length") { // a length is no place
			return
		}
		if replaced := path.Replace(doc, "new"); jsonv.Equal(replaced, doc) != (len(path.Nodes(doc)) == 0) {
			t.Fatalf("Replace gives %s, and Nodes %v", jsonv.Compact(replaced), path.Nodes(doc))
		}
	})
}

func TestPathThatMultipliesItsWorkIsStopped(t *testing.T) {
	doc := mustParse(t, strings.Repeat("[", 100)+strings.Repeat("]", 100))
	path, err := Compile("$" + strings.Repeat("..*", 12))
	if err != nil {
		t.Fatal(err)
	}
	if _, found, err := path.Select(doc); found || !errors.Is(err, errTooMuch) {
		t.Errorf("found: %v, error: %v", found, err)
	}
}
