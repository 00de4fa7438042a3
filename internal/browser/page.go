package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/printable"
)

const (
	quietTime = 500 * time.Millisecond
	pollTime  = 40 * time.Millisecond

	// patience bounds the wait for quiet after an action on a page that has a
	// waitFor, which is how a flow says that the page may never be quiet.
	patience = 3 * time.Second
)

// A tab is one visit under way. Its context ends with the cause of a failure.
type tab struct {
	exchange.Visit
	ctx     context.Context
	fail    context.CancelCauseFunc
	gate    *gate
	awaited string // what the visit is waiting for
	traffic traffic
}

func visitIn(ctx, target context.Context, gate *gate, plan exchange.Visit) (*exchange.Answer, error) {
	t := &tab{Visit: plan, gate: gate, awaited: "the page did not load"}
	t.ctx, t.fail = context.WithCancelCause(target)
	defer t.fail(nil)
	defer context.AfterFunc(ctx, func() { t.fail(nil) })()
	answer, err := t.run()
	cause := context.Cause(t.ctx)
	_, worded := errors.AsType[*exchange.Error](err)
	switch {
	case err == nil && cause == nil:
		return answer, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, failure(exchange.CodeUnsettled, "%v: %s", context.Cause(ctx), t.awaited)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case target.Err() == nil && cause != nil:
		return nil, cause
	case worded:
		return nil, err
	}
	return nil, errCrashed()
}

func errCrashed() error { return failure(exchange.CodeCrashed, "the browser crashed, or was closed") }

func (t *tab) run() (*exchange.Answer, error) {
	if err := t.open(); err != nil {
		return nil, err
	}
	var err error
	if t.WaitFor == "" {
		err = t.settle()
	} else {
		err = t.await(t.WaitFor, "true", "nothing matched "+t.WaitFor)
	}
	for _, click := range t.Clicks {
		if err == nil {
			err = t.click(click)
		}
	}
	if err == nil {
		err = t.scroll()
	}
	if err == nil {
		err = t.awaitBodies()
	}
	if err != nil {
		return nil, err
	}
	t.awaited = "the page was too busy to be read"
	document, err := t.evaluate(`(document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") + document.documentElement.outerHTML`)
	if err != nil {
		return nil, err
	}
	return t.answer(document)
}

func (t *tab) open() error {
	if err := t.watch(); err != nil {
		return err
	}
	for pair := range strings.SplitSeq(t.Cookie, "; ") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			if _, err := chromedp.Call(t.ctx, network.SetCookie, network.SetCookieParams{Name: name, Value: value, URL: t.URL, Path: "/"}); err != nil {
				return failure(exchange.CodePage, "the browser does not take the cookie %s", name)
			}
		}
	}
	result, err := chromedp.Call(t.ctx, page.Navigate, page.NavigateParams{URL: t.URL})
	switch {
	case err != nil:
		return err
	case result.IsDownload:
		return failure(exchange.CodePage, "it is a download and not a page; get it with a request step")
	case result.ErrorText != "" && !strings.Contains(result.ErrorText, "ERR_HTTP_RESPONSE_CODE_FAILURE"):
		return failure(exchange.CodePage, "the browser cannot show it (%s)", result.ErrorText)
	}
	return nil
}

// evaluate runs a script that gives a string. While the page is being replaced, it tries again.
func (t *tab) evaluate(script string) (string, error) {
	for {
		result, err := chromedp.Run(t.ctx, chromedp.Evaluate[string](script))
		if err == nil {
			return result, nil
		}
		if err := t.pause(); err != nil {
			return "", err
		}
	}
}

func (t *tab) pause() error {
	select {
	case <-t.ctx.Done():
		return t.ctx.Err()
	case <-time.After(pollTime):
		return nil
	}
}

// find reports whether a selector matches an element e for which a script gives true.
func (t *tab) find(selector, script string) (bool, error) {
	result, err := t.evaluate(fmt.Sprintf(`(() => {
		let all;
		try { all = [...document.querySelectorAll(%s)] } catch { return "invalid" }
		return String(document.readyState != "loading" && all.some(e => %s));
	})()`, jsonv.Compact(selector), script))
	if result == "invalid" {
		return false, failure(exchange.CodePage, "the browser does not take the selector %s", selector)
	}
	return result == "true", err
}

// await waits until find gives true.
func (t *tab) await(selector, script, otherwise string) error {
	for t.awaited = otherwise; ; {
		if found, err := t.find(selector, script); found || err != nil {
			return err
		}
		if err := t.pause(); err != nil {
			return err
		}
	}
}

// settle waits until the page has loaded and its network is quiet.
func (t *tab) settle() error {
	t.awaited = "the network never went quiet; name an element to wait for with waitFor"
	for started := time.Now(); t.WaitFor == "" || time.Since(started) < patience; {
		if time.Since(started) >= quietTime && t.gate.quietFor(quietTime) {
			if state, err := t.evaluate("document.readyState"); state == "complete" || err != nil {
				return err
			}
		}
		if err := t.pause(); err != nil {
			return err
		}
	}
	return nil
}

// click needs the element once. After that, its going means that there is no more.
func (t *tab) click(click exchange.Click) error {
	const (
		clickable = `e.checkVisibility({visibilityProperty: true}) && !e.disabled`
		press     = clickable + ` && (e.scrollIntoView(), e.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, view: window})), true)`
	)
	err := t.await(click.CSS, press, "there was nothing to click at "+click.CSS)
	for count, again := 1, true; err == nil && again; count++ {
		if err = t.settle(); err != nil {
			break
		}
		if count < click.Max {
			again, err = t.find(click.CSS, press)
			continue
		}
		if again, err = t.find(click.CSS, clickable); again && click.Max > 1 {
			t.Warn(fmt.Sprintf("stopped after %d clicks, although %s was still there", count, click.CSS))
		}
		break
	}
	return err
}

// scroll goes to the end of the page until that makes it no longer.
func (t *tab) scroll() error {
	const height = `String(document.documentElement.scrollHeight)`
	for range t.Scrolls {
		before, err := t.evaluate(`(scrollTo({top: document.documentElement.scrollHeight, behavior: "instant"}), ` + height + `)`)
		if err == nil {
			err = t.settle()
		}
		if err != nil {
			return err
		}
		if after, err := t.evaluate(height); after == before || err != nil {
			return err
		}
	}
	if t.Scrolls > 1 {
		t.Warn(fmt.Sprintf("stopped after %d scrolls, although the page was still growing", t.Scrolls))
	}
	return nil
}

// cookies returns those that the browser holds for the page, as Set-Cookie lines.
// Those for other paths and hosts are secrets too, so they are reported.
func (t *tab) cookies() ([]string, error) {
	all, err := chromedp.CallBrowser(t.ctx, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: chromedp.FromContext(t.ctx).BrowserContextID})
	if err != nil {
		return nil, err
	}
	t.Received(&exchange.Answer{Header: http.Header{"Set-Cookie": cookieLines(all.Cookies)}})
	own, err := chromedp.Call(t.ctx, network.GetCookies, network.GetCookiesParams{URLs: []string{t.URL}})
	return cookieLines(own.Cookies), err
}

func cookieLines(cookies []*network.Cookie) (lines []string) {
	for _, c := range cookies {
		line := c.Name + "=" + c.Value + "; Path=" + c.Path
		if c.Secure {
			line += "; Secure"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return printable.Cut(text[strings.LastIndexByte(text, '\n')+1:], 300)
}
