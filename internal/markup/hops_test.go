package markup

import (
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
)

func TestHopsGiveWhatTheEngineGives(t *testing.T) {
	doc, err := Parse(`<dl><dt>a<dd id=1><b>x</b><b>y</b><dt>b<dd id=2 class="]/">z<dd id=3><b>w</b></dl><dl><dt>c</dl>`, "")
	if err != nil {
		t.Fatal(err)
	}
	terms, _ := CompileCSS("dt", "")
	items, _ := terms.Each(doc)
	for text, hops := range map[string]int{
		"following-sibling::dd[1]":                          1,
		"./following-sibling::*[2]/@id":                     2,
		"following-sibling::dd[1]//b":                       1,
		"following-sibling::dd[1]/b[2]/text()":              1,
		"following-sibling::dd[@class = ']/'][1]":           1,
		"preceding-sibling::node()[1]":                      1,
		"../following-sibling::dl[1]/dt":                    2,
		"following-sibling::dd[1]/following-sibling::dd[1]": 2,
		"following-sibling::dd":                             0,
		"following-sibling::dd[1][b]":                       0,
		"following-sibling::dd[last()]":                     0,
		"following-sibling::dd[1]|.":                        0,
		"following-sibling::dd[1]/@id*2":                    0,
		"following-sibling::dd[1]/@id = 2":                  0,
		"//dt/following-sibling::dd[1]":                     0,
		"concat(., following-sibling::dd[1])":               0,
	} {
		q, err := CompileXPath(text)
		if err != nil {
			t.Fatal(err)
		}
		if len(q.hops) != hops {
			t.Errorf("%s has the hops %q, want %d", text, q.hops, hops)
		}
		for i, item := range items {
			got, _, _ := q.Select(item.(*Document))
			want, _, _ := (&Query{text: text, rest: text}).Select(item.(*Document))
			if !jsonv.Equal(got, want) {
				t.Errorf("%s gave %v for item %d, want %v", text, got, i, want)
			}
		}
	}
}
