package markup

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/jsonv"
)

const (
	missing = ""

	page = `<!DOCTYPE html><title> Shop </title><UL><li class="a">One <b>&amp;</b><li>Two</ul>
		<a href="/x">x</a><a>y</a><input NAME="csrf" value=" t "><!-- note -->`

	feed = "\ufeff\r\n" + `<?xml version="1.1" encoding="ISO-8859-1"?><?style a?>
		<s:Envelope xmlns:s="urn:soap" xmlns="urn:shop"><s:Body>
			<lineItem itemId="1" s:must="yes"><name>Café <![CDATA[<&>]]></name><price>1.5</price></lineItem>
			<lineItem itemId="2"><name>Tea&nbsp;bag</name><price>2</price></lineItem>
		</s:Body></s:Envelope>`
)

func selectText(t *testing.T, q *Query, text string) string {
	t.Helper()
	doc, err := Parse(text, "")
	if err != nil {
		t.Fatal(err)
	}
	v, found, err := q.Select(doc)
	if err != nil {
		t.Errorf("%s: %v", q, err)
	}
	if !found {
		return missing
	}
	return jsonv.Compact(v)
}

func TestXPath(t *testing.T) {
	for _, c := range []struct{ doc, query, want string }{
		{page, `/html/head/title`, `"Shop"`},
		{page, `//li`, `["One &","Two"]`},
		{page, `//li[last()] | //title`, `["Shop","Two"]`},
		{page, `//input[@name='csrf']/@value`, `" t "`},
		{page, `//comment()`, `"note"`},
		{page, `//table`, missing},
		{page, `count(//li)`, `2`},
		{page, `boolean(//table)`, `false`},
		{page, `string(//table)`, `""`},
		{page, `string-length('a:*')`, `3`},
		{page, `number(//title)`, missing},
		{feed, `/s:Envelope/s:Body/lineItem[1]/name/text()`, `"Café <&>"`},
		{feed, `//lineItem/@itemId`, `["1","2"]`},
		{feed, `//lineItem[@s:must]/price`, `"1.5"`},
		{feed, `//lineItem[price > 1.5]/child::*[2]`, `"2"`},
		{feed, `//lineitem`, missing},
		{feed, `name(//*[local-name()='Body'])`, `"s:Body"`},
		{feed, `count(//*[namespace-uri()='urn:soap'])`, `2`},
		{feed, `namespace-uri(//price)`, `"urn:shop"`},
		{feed, `count(/*/@*)`, `0`},
		{feed, `sum(//price)`, `3.5`},
		{feed, `//price/../../lineItem[2]/price`, `"2"`},
	} {
		q, err := CompileXPath(c.query)
		if err != nil {
			t.Errorf("%s: %v", c.query, err)
		} else if got := selectText(t, q, c.doc); got != c.want {
			t.Errorf("%s gave %s, want %s", c.query, got, c.want)
		}
	}
}

func TestCSS(t *testing.T) {
	for _, c := range []struct{ doc, query, attr, want string }{
		{page, `ul > li.a`, "", `"One &"`},
		{page, `li, title`, "", `["Shop","One &","Two"]`},
		{page, `a`, "HREF", `"/x"`},
		{page, `li`, "href", missing},
		{feed, `Body > lineItem[itemId="2"] price`, "", `"2"`},
		{feed, `lineItem`, "itemId", `["1","2"]`},
	} {
		q, err := CompileCSS(c.query, c.attr)
		if err != nil {
			t.Errorf("%s: %v", c.query, err)
		} else if got := selectText(t, q, c.doc); got != c.want {
			t.Errorf("%s gave %s, want %s", c.query, got, c.want)
		}
	}
}

func TestBadSelectors(t *testing.T) {
	for _, text := range []string{"", " ", "//a[", "//a]", "//a)", "//a b", "nope(1)", "$x", "//s:*", "count()", strings.Repeat("(", 1<<20)} {
		if _, err := CompileXPath(text); err == nil {
			t.Errorf("the XPath %.20q was accepted", text)
		}
	}
	for _, text := range []string{"", "a[", "a >", "a::text", ":nope", "//a", strings.Repeat(":not(", 1<<20)} {
		if _, err := CompileCSS(text, ""); err == nil {
			t.Errorf("the selector %.20q was accepted", text)
		}
	}
}

func TestBadDocuments(t *testing.T) {
	for _, c := range []struct{ text, contentType, want string }{
		{"<a>\n<b></a>", "Application/XML; charset=utf-8", "invalid XML on line 2: unexpected </a>"},
		{"<a>", "application/atom+xml", "invalid XML on line 1: <a> is never closed"},
		{"{}", "text/xml", "invalid XML on line 1: there is no element"},
		{"<a>p&ssword</a>", "text/xml", "invalid XML on line 1: invalid character entity; write & as &amp;"},
		{strings.Repeat("<a>", 100_000), "text/xml", "nest more than 512"},
		{strings.Repeat("<div>", 100_000), "text/html", "exceeds 512"},
	} {
		if _, err := Parse(c.text, c.contentType); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q: %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzSelect(f *testing.F) {
	f.Add(`//lineItem[substring(name, 1, 2) = 'Ca']/@*`, feed)
	f.Add(`li:nth-child(2n+1) > b, [href^="/"]`, page)
	f.Fuzz(func(t *testing.T, query, text string) {
		doc, err := Parse(text, "")
		if err != nil {
			return
		}
		byXPath, _ := CompileXPath(query)
		byCSS, _ := CompileCSS(query, "")
		for _, q := range []*Query{byXPath, byCSS} {
			if q == nil {
				continue
			}
			if v, found, _ := q.Select(doc); found != (v != nil) || !jsonv.Valid(jsonv.Compact(v)) {
				t.Fatalf("got %#v, found is %v", v, found)
			}
		}
	})
}
