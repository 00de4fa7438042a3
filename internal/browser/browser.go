// Package browser makes visits in Chromium. The browser itself reaches nothing:
// each request of a page leaves through a transport that its caller gives.
package browser

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/internal/exchange"
)

// maxTempPath leaves the browser room for the name of its socket, without which it does not start.
const maxTempPath = 107 - len("/.org.chromium.Chromium.XXXXXX/SingletonSocket")

// A Chromium starts a new browser for each visit.
type Chromium struct {
	Program   string // a path, or a name on the PATH; "" tries the usual ones
	Headed    bool
	Transport http.RoundTripper
}

func failure(code, format string, args ...any) error {
	return &exchange.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (c Chromium) find() (string, error) {
	if c.Program != "" {
		path, err := exec.LookPath(c.Program)
		if err != nil {
			return "", failure(exchange.CodeNoBrowser, "the browser %s is not a program that can be started", c.Program)
		}
		return path, nil
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", failure(exchange.CodeNoBrowser, "no browser was found: neither chromium nor google-chrome is on the PATH")
}

// options leave the browser no way out of its own: its proxy cannot be resolved,
// nor can any other name. Only the page's context gets a proxy that works.
func (c Chromium) options(program, scratch string, gate *gate) []chromedp.ExecAllocatorOption {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.ProxyServer("http://nowhere.invalid"),
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("ignore-certificate-errors-spki-list", gate.keyHash),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-features", "Translate,AutofillServerCommunication,OptimizationHints,MediaRouter,HttpsUpgrades,PreconnectToSearch"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),  // it does not start otherwise
		chromedp.Env("BREAKPAD_DUMP_LOCATION="+scratch), // a crash dump holds the page's secrets
	)
	if len(scratch) <= maxTempPath {
		options = append(options, chromedp.Env("TMPDIR="+scratch)) // a browser that is killed leaves a folder there
	}
	if c.Headed {
		options = append(options, chromedp.VisibleWindow)
	}
	return options
}

// Visit implements [exchange.Browser]. When it returns, the browser has gone.
func (c Chromium) Visit(ctx context.Context, plan exchange.Visit) (*exchange.Answer, error) {
	program, err := c.find()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "reprise")
	if err != nil {
		return nil, failure(exchange.CodeNoBrowser, "cannot make a folder for the browser: %v", err)
	}
	defer os.RemoveAll(scratch)
	gate, err := openGate(c.Transport, plan)
	if err != nil {
		return nil, failure(exchange.CodeNoBrowser, "cannot start the browser's proxy: %v", err)
	}
	defer gate.close()

	// The browser outlives ctx, so that it can be asked to close before it is killed.
	allocator, kill := chromedp.NewExecAllocator(context.WithoutCancel(ctx), c.options(program, scratch, gate)...)
	defer kill()
	root, release := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}), chromedp.WithErrorf(func(string, ...any) {}))
	defer release()
	started := context.AfterFunc(ctx, kill)
	err = chromedp.Do(root)
	if started(); err != nil {
		return nil, notStarted(ctx, program, err)
	}
	defer closeGently(root)

	// A context of its own keeps cookies and the cache in memory.
	tab, closeTab := chromedp.NewContext(root, chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
		p.ProxyServer, p.ProxyBypassList = "http://"+gate.address, "<-loopback>"
	}))
	defer closeTab()
	opened := context.AfterFunc(ctx, kill)
	if err = chromedp.Do(tab); err == nil {
		_, err = chromedp.CallBrowser(tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
			Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: chromedp.FromContext(tab).BrowserContextID,
		})
	}
	if opened(); err != nil {
		return nil, notStarted(ctx, program, err)
	}
	return visitIn(ctx, tab, gate, plan)
}

func notStarted(ctx context.Context, program string, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, chromedp.ErrNoDisplay):
		return failure(exchange.CodePage, "--headed cannot show the browser: there is no display")
	}
	return failure(exchange.CodeCrashed, "the browser %s did not start: %v", program, lastLine(err.Error()))
}

// closeGently lets the browser remove its own temporary files.
func closeGently(root context.Context) {
	ctx, cancel := context.WithTimeout(root, 3*time.Second)
	defer cancel()
	_ = chromedp.Cancel(ctx) // it is killed next
}
