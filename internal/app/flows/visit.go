package flows

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/reprise/reprise/internal/browser"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
)

// browserOver returns a browser whose pages send through live. Nothing is looked for until a visit.
func (s *session) browserOver(live http.RoundTripper) exchange.Browser {
	chromium := browser.Chromium{Program: cmp.Or(s.Browser, s.Config.Browser), Headed: s.Headed, Transport: live}
	return func(ctx context.Context, visit exchange.Visit) (*exchange.Answer, error) {
		// What is refused anyway needs no browser.
		if target, err := url.Parse(visit.URL); err == nil {
			if err := (guard.Transport{Hosts: s.Config.AllowedHosts}).Check(&http.Request{URL: target}); err != nil {
				return nil, err
			}
		}
		return chromium.Visit(ctx, visit)
	}
}
