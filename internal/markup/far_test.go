package markup

import "testing"

func TestFarSteps(t *testing.T) {
	const doc = `<p><i id=a>A<b>0</b></i></p><p><b>1</b>t<b class=x>2<b>3</b></b></p><p><i id=b>B</i><b>4</b><b>5</b></p>`
	for text, want := range map[string]string{
		`//i[@id='a']/following::b[1]`:                 `"1"`,
		`//i[@id='a']/following::b[3]`:                 `"3"`,
		`//i[@id='a']/following::b[4]/text()`:          `"4"`,
		`//i[@id='a']/following::b[6]`:                 missing,
		`//i[@id='a']/following::b[0]`:                 missing,
		`//i[@id='a']/following::*[3]/@class`:          `"x"`,
		`//i[@id='a']/following::text()[2]`:            `"t"`,
		`//i[@id='a']/following::b[@class][1]//b`:      `"3"`,
		`//i[@id='a']/following::b[1][@class]`:         missing,
		`//i[@id='a']/following::b[2][@class]`:         `"23"`,
		`//i[@id='a']/@id/following::b[1]`:             `"0"`,
		`//i/following::b[1]`:                          `["1","4"]`,
		`//i/following::b[1]/following::b[1]`:          `["23","5"]`,
		`//b/following::i[1]`:                          `"B"`,
		`//i[@id='b']/preceding::b[1]`:                 `"3"`,
		`//i[@id='b']/preceding::b[2]`:                 `"23"`,
		`//i[@id='b']/preceding::b[4]`:                 `"0"`,
		`//i[@id='b']/preceding::p[1]`:                 `"1t23"`,
		`//i[@id='b']/preceding::body[1]`:              missing,
		`//i/preceding::i[1]/following-sibling::*[1]`:  missing,
		`/following::b[1]`:                             missing,
		`//i[. = '/following::b[1]' or @id = 'b']/@id`: `"b"`,
	} {
		q, err := CompileXPath(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := selectText(t, q, doc); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestFarStepsFromAnItem(t *testing.T) {
	doc, _ := Parse(`<dl><dt>a<dd>1<dt>b<dd>2<dt>c<dd>3</dl>`, "")
	terms, _ := CompileCSS("dt", "")
	items, _ := terms.Each(doc)
	for text, want := range map[string]string{"following::dd[1]": "2", "./preceding::dd[1]": "1", "following-sibling::dd[1]/following::dd[1]": "3"} {
		q, _ := CompileXPath(text)
		if got, _, err := q.Select(items[1].(*Document)); got != want {
			t.Errorf("%s gives %v (%v), want %s", text, got, err, want)
		}
	}
}
