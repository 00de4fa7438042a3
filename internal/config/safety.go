package config

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

func decodeProxy(n *yamlfile.Node) *model.Text {
	if _, ok := n.NonEmpty(); !ok {
		return nil
	}
	proxy := settings.Text(n)
	proxy.At.Text = "" // the URL may hold a password
	for _, expr := range proxy.Exprs() {
		for _, name := range expr.Names() {
			if !strings.HasPrefix(name, "env.") {
				n.ReportAt(proxy.At, "the proxy cannot read the variable "+yamlfile.Quote(name), "only {{env.NAME}} works here")
			}
		}
	}
	if text, ok := proxy.Static(); ok && text != "" {
		if u, err := url.Parse(text); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			n.ReportAt(proxy.At, "the proxy must be an http or https URL", "write it like http://proxy.example:3128")
		}
	}
	return &proxy
}

func decodeTLS(n *yamlfile.Node, dir string) TLS {
	m := n.Map("ca", "cert", "key", "insecure")
	path := func(key string) string {
		if text, ok := m.Get(key).NonEmpty(); ok {
			return absolute(text, dir)
		}
		return ""
	}
	tls := TLS{CA: path("ca"), Cert: path("cert"), Key: path("key")}
	tls.Insecure, _ = m.Get("insecure").Bool()
	if (m.Get("cert") == nil) != (m.Get("key") == nil) {
		n.ReportKey(`"cert" and "key" go together`, "set both or neither")
	}
	return tls
}

func decodeMask(n *yamlfile.Node) masking.Rules {
	m := n.Map("fields", "headers", "patterns", "keep")
	rules := masking.Rules{Fields: m.Get("fields").Strings(), Headers: m.Get("headers").Strings(), Keep: m.Get("keep").Strings()}
	for _, item := range m.Get("patterns").Items() {
		text, ok := item.NonEmpty()
		if !ok {
			continue
		}
		switch pattern, err := regexp.Compile(text); {
		case err != nil:
			item.Report(strings.Replace(err.Error(), "error parsing regexp", "invalid pattern", 1), "a mask pattern is RE2: no lookaround or backreference")
		case pattern.MatchString(""):
			item.Report("the pattern matches empty text", "make it need at least one character")
		default:
			rules.Patterns = append(rules.Patterns, pattern)
		}
	}
	return rules
}

func decodeHosts(n *yamlfile.Node) guard.Hosts {
	items := n.Items()
	if n.Kind() == yamlfile.List && len(items) == 0 {
		n.Report(`"allowedHosts" must not be empty`, "list a host, or remove the key to allow all")
	}
	var hosts guard.Hosts
	for _, item := range items {
		entry, ok := item.NonEmpty()
		if !ok {
			continue
		}
		host, err := guard.ParseHost(entry)
		if err != nil {
			item.Report(err.Error(), "")
		}
		hosts = append(hosts, host)
	}
	return hosts
}
