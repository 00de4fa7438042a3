package ui

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/internal/clitest"
)

// A tab is a browser that has opened the printed link. Anything on its console fails the test.
type tab struct {
	*project
	ctx context.Context
}

func (p *project) browse(view string) *tab {
	clitest.Need(p, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-background-networking", true))
	limited, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	allocator, kill := chromedp.NewExecAllocator(limited, options...)
	ctx, release := chromedp.NewContext(allocator)
	t, console, heard := &tab{p, ctx}, chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range console {
			if err == nil {
				p.Errorf("console: %v", message)
			}
		}
	}()
	p.Cleanup(func() { release(); kill(); stop(); <-heard })
	t.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(p.origin+"/?token="+p.token+view))
	return t
}

func (t *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(t.ctx, actions...); err != nil {
		t.Fatal(err)
	}
}

// eval returns an expression's value as text.
func (t *tab) eval(format string, args ...any) string {
	t.Helper()
	text, err := chromedp.Run(t.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

const finder = `[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q))`

// see waits for a visible element that holds text.
func (t *tab) see(selector, text string) {
	t.Helper()
	for start := time.Now(); t.eval(`!document.querySelector("main[aria-busy]") && !!`+finder, selector, text) != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatalf("no %s holds %q in:\n%s", selector, text, t.eval("document.body.innerText"))
		}
	}
}

func (t *tab) click(selector, text string) {
	t.Helper()
	t.see(selector, text)
	var x, y float64
	must(fmt.Sscanf(t.eval(`(e => { e.scrollIntoView({block: "nearest"}); const r = e.getBoundingClientRect(); return [r.x + r.width/2, r.y + r.height/2] })(`+finder+")", selector, text), "%g,%g", &x, &y))
	t.do(chromedp.MouseClickXY(x, y))
}

func (t *tab) press(keys string) { t.do(chromedp.KeyEvent(keys)) }

// set gives a form's control a value.
func (t *tab) set(name, value string) {
	t.Helper()
	t.see("[name="+name+"]", "")
	t.eval(`(e => { e.value = %q; for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true})) })(document.querySelector("[name=%s]"))`, value, name)
}

func (t *tab) count(selector string, want int) {
	t.Helper()
	if got := t.eval("document.querySelectorAll(%q).length", selector); got != fmt.Sprint(want) {
		t.Errorf("%s of %s, want %d", got, selector, want)
	}
}

// check holds the page to what every view promises, and saves its screenshots.
func (t *tab) check(name string) {
	t.Helper()
	t.count("main script, main img", 0)
	page := t.eval("location.href + document.documentElement.outerHTML")
	for _, secret := range []string{t.token, adminPassword, customerPassword, "eyJ"} {
		if strings.Contains(page, secret) {
			t.Errorf("%s shows %s", name, secret)
		}
	}
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		for _, theme := range []string{"light", "dark"} {
			must(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}}))
			must(0, os.WriteFile(filepath.Join(dir, name+"-"+theme+".png"), must(chromedp.Run(t.ctx, chromedp.CaptureScreenshot())), 0o644))
		}
	}
}
