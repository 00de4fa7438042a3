package ui

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const productFlow = `name: product page
steps:
  - name: list products
    request: { method: GET, url: "{{shop}}/products" }
    assert: { status: 200 }
  - name: read the mug
    request: { method: GET, url: "{{shop}}/products/2" }
    assert:
      body:
        - { path: $, equals: { id: 2, name: Mug, cents: 1000 } }
`

// TestPages shares one browser among its projects, as starting one is the slow part.
func TestPages(t *testing.T) {
	first := newProject(t)
	for _, folder := range []string{"flows", "shared", "cassettes"} {
		must(0, os.RemoveAll(filepath.Join(first.dir, folder)))
	}
	first.write("reprise.yaml", "run: { jobs: 1 }")
	browser := first.start().browse("")
	emptyStates(browser)
	for name, task := range map[string]func(*tab){"flows": flows, "history": history, "cassettes": cassettes, "traffic": traffic, "writes": writes, "resend": resend} {
		t.Run(name, func(t *testing.T) {
			b := &tab{newProject(t).start(), browser.ctx}
			task(b)
			b.do(chromedp.Navigate("about:blank"))
		})
	}
}

func (t *tab) open(view string) { t.do(chromedp.Navigate(t.origin + "/?token=" + t.token + view)) }

func emptyStates(b *tab) {
	for _, page := range [][2]string{{"Traffic", "proxy --upstream"}, {"History", "reprise run"}, {"Cassettes", "--record"}, {"Resend", "destinations:"}, {"Flows", "steps:"}} {
		b.click(".top a", page[0])
		b.see(".empty pre", page[1])
		b.check("empty-" + page[0])
	}
	b.click("#theme", "auto")
	b.click("#theme", "light")
	b.do(chromedp.Reload())
	b.see("html[data-theme=dark] .empty", "No flows yet")
}

func flows(b *tab) {
	b.write("flows/product.yaml", productFlow)
	b.open("")
	b.see(".outline", "order two mugs")
	b.press("/check" + kb.ArrowDown + kb.ArrowDown + kb.Enter)
	b.see("h1", "checkout")
	b.count(".item", 2)
	b.click("button", "Replay")
	b.see(".outcome", "The replay passed")
	if n := b.requests.Load(); n != 0 {
		b.Errorf("a replay sent %d requests", n)
	}

	b.set("q", "")
	b.click(".item", "product page")
	b.see("h1", "product page")
	b.set("env", "local")
	b.set("mode", "record")
	b.set("cassette", "fresh")
	b.click("button", "Record")
	b.see(".outcome", "The recording passed")
	if n := strings.Count(b.read("fresh/cassette.jsonl"), "\n"); n != 2 {
		b.Errorf("recorded %d lines, want 2", n)
	}

	b.changed.Store(true)
	b.set("mode", "live")
	b.click("button", "Run live")
	b.see(".outcome", "1 failed")
	b.see(".source", "flows/product.yaml:10")
	b.see(".source", "- { path: $, equals:")
	b.see(".diff", "$.cents1000nothing$.pricenothing1000")
	b.see(".message", "GET ***env.SHOP_URL***/products/2")
	b.see(".body", `"price": 1000`)
	b.check("flows")

	b.write("more/slow.yaml", `{name: slow, steps: [
  {name: "<img src=x>", request: {method: GET, url: "{{shop}}/page"}},
  {name: wait, request: {method: GET, url: "{{shop}}/slow"}, assert: {status: 204}}]}`)
	b.write("more/broken.yaml", "name: broken\nsteps:\n  - name: a\n    requets: {}\n")
	b.open("#/flows?path=more/slow.yaml&mode=live")
	b.click("button", "Run live")
	b.see(".pending", "<img src=x>")
	b.check("flows-running")
	b.click("button", "Stop")
	b.see(".outcome", "Stopped")
	close(b.slow)
	b.click("button", "Run live")
	b.see(".finding", "status is 200, want 204")
	b.click("summary", "<img src=x>")
	b.see(".body", markup)
	b.check("flows-markup")

	b.click(".item", "invalid")
	b.see("h1", "broken")
	b.click("button", "Run live")
	b.see(".fault", "requets")
	b.check("flows-invalid")
}

func history(b *tab) {
	b.write("flows/product.yaml", productFlow)
	for _, changed := range []bool{false, false, true, false} {
		b.changed.Store(changed)
		b.run(map[bool]int{true: 4}[changed], "flows/checkout.yaml", "flows/product.yaml")
	}
	b.open("#/history")
	b.see(".card", "3 of 4 passed")
	b.count(".item", 4)
	b.count(".track .bar", 8)
	b.check("history")
	b.set("flow", "product page")
	b.see("h2", "product page over time")
	b.click(".columns a:has(.bad)", "")
	b.see(".diff", "$.price")
	b.count(".flow", 1)
	b.do(chromedp.Reload())
	b.see(".outcome", "1 failed")
	b.check("history-flow")
}

func cassettes(b *tab) {
	b.open("#/cassettes")
	b.see(".item", "/me")
	b.set("method", "POST")
	b.set("q", "LOGIN account")
	b.set("status", "2xx")
	b.see("footer", "1 line")
	b.click(".item", "/login")
	b.see(".body .mask", "***access_token***")
	b.set("q", "")
	b.set("method", "")
	b.set("status", "")
	b.see(".item", "/me")
	b.click("button", "Scan")
	b.see(".notice", "no likely secret")
	b.check("cassettes")

	line := `{"v":1,"method":"GET","url":"http://shop.test/page","status":200,"headers":{"content-type":"text/html"},"bodyText":` + string(must(json.Marshal(markup))) + "}\n"
	leak := `{"v":1,"method":"GET","url":"http://shop.test/me","status":200,"headers":{},"bodyText":"{\"id\":12345678901234567890,\"password\":\"` + adminPassword + `\"}"}` + "\n"
	b.write("old/cassette.jsonl", strings.Repeat(line, 150)+leak)
	b.open("#/cassettes?name=old/cassette.jsonl&line=1")
	b.see(".body", markup)
	b.count(".item", 100)
	b.check("cassettes-markup")
	b.click("button", "Next")
	b.see("footer", "101–151 of 151 lines")
	b.click("button", "Scan")
	b.click(".secrets a", "Line 151")
	b.see(".body", "12345678901234567890")
	b.check("cassettes-scan")
}

func traffic(b *tab) {
	b.open("#/traffic")
	b.see("h2", "Waiting for traffic")
	proxy := b.launch(b.command("proxy", "--upstream", b.shop, "--shapes", "--port", "0"))
	var login struct {
		Token string `json:"access_token"`
	}
	_, _, answer := send("POST", proxy+"/login", `{"username":"bob","password":"`+customerPassword+`"}`, "Content-Type", "application/json")
	must(0, json.Unmarshal([]byte(answer), &login))
	send("GET", proxy+"/me", "", "Authorization", "Bearer "+login.Token)
	send("GET", proxy+"/products/1", "")
	send("GET", proxy+"/orders", "", "Authorization", "Bearer "+login.Token)
	b.see("footer", "4 requests")
	b.see(".item:first-child", "bob")

	b.click(".item", "/products/1")
	b.see(".body", "cents: number")
	b.click("button", "Save as test")
	b.see(".notice a", "flows/recorded/get-products")
	if flow := b.read(b.eval(`document.querySelector(".notice a").textContent`)); !strings.Contains(flow, "/products/1") {
		b.Errorf("saved %s", flow)
	}
	b.changed.Store(true)
	b.click("button", "Replay all")
	b.see(".figures", "1 identical2 changed1 new field0 failed1 skipped")
	b.see(".bad.new-fields", "$.price")
	b.check("traffic")
}

func writes(b *tab) {
	b.withAWrite().start()
	b.open("#/traffic")
	b.click("label", "Also send writes")
	b.click("button", "Replay all")
	b.see(".notice", "Nothing is sent yet")
	b.check("traffic-writes")
	if n := b.requests.Load(); n != 0 {
		b.Errorf("sent %d requests before the yes", n)
	}
	b.click("button", "Send writes to dev")
	b.see(".drift", "checkpoint restored")
	b.see(".figures", "1 identical")
}

func resend(b *tab) {
	b.write("flows/product.yaml", productFlow)
	b.run(0, "flows/product.yaml", "--record", "mug")
	b.changed.Store(true)
	b.requests.Store(0)
	b.open("#/cassettes?name=mug/cassette.jsonl&line=2")
	b.click("a.button", "Resend")
	b.click("button", "Review")
	b.click("button", "Cancel")
	b.see(".attempt", "declined")
	b.click("button", "Review")
	b.see(".message", "/products/2")
	b.press(kb.Enter) // a second Enter must not be a yes
	b.check("resend-review")
	if n := b.requests.Load(); n != 0 {
		b.Errorf("a review sent %d requests", n)
	}
	b.click("button", "Send this GET")
	b.see(".pair > :first-child", `"cents": 1000`)
	b.see(".pair > :last-child", `"price": 1000`)
	b.see(".differences .bad", "$.price")
	b.see(".attempt", "answered")
	if n := b.requests.Load(); n != 1 {
		b.Errorf("sent %d requests, want 1", n)
	}
	b.check("resend")
}
