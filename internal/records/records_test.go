package records

import "testing"

func TestTable(t *testing.T) {
	got := string(Format("a.CSV")([]Record{
		{"=T", []Field{{"+a", `"\t1"`}, {"b", `-1e3`}}},
		{"U", []Field{{"c", `"\r=1"`}, {"b", `"＝1"`}}},
		{"U", []Field{{"c", `"a=1\n2"`}, {"b", `false`}, {"+a", `{"x":null}`}}},
	}))
	const want = "_type,'+a,b,c\n'=T,'\t1,-1e3,\nU,,'＝1,\"'\r=1\"\nU,\"{\"\"x\"\":null}\",false,\"a=1\n2\"\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoRecords(t *testing.T) {
	for path, want := range map[string]string{"a.json": "[]\n", "a.jsonl": "", "a.csv": "_type\n"} {
		if got := string(Format(path)(nil)); got != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
}
