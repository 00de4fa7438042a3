package generate

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/openapi"
)

// authenticate meets the first of the operation's alternatives that a flow can, unless one needs nothing.
func (b *builder) authenticate() {
	alternatives := b.op.Security
	if len(alternatives) == 0 || slices.ContainsFunc(alternatives, func(names []string) bool { return len(names) == 0 }) {
		return
	}
	unsupported := func(name string) bool { return !isSupported(b.spec.Schemes[name]) }
	usable := slices.IndexFunc(alternatives, func(names []string) bool { return !slices.ContainsFunc(names, unsupported) })
	for _, name := range alternatives[max(usable, 0)] {
		scheme := b.spec.Schemes[name]
		_, hasHeader := b.request.Headers.Get("Authorization")
		switch {
		case scheme.Type == "mutualTLS":
			b.warn("the security scheme %s needs the config's http.tls.cert and http.tls.key", name)
		case unsupported(name):
			b.warn("the security scheme %s is left out: a flow cannot do it, or the spec does not define it", name)
		case scheme.Type == "apiKey":
			b.credential(scheme.In, scheme.Name, name)
		case hasHeader || b.request.Auth.Kind != "": // there is room for one
		case scheme.Scheme == "basic":
			b.request.Auth = draft.Basic(b.env(name+" username"), b.env(name+" password"))
		case scheme.Type == "http" && scheme.Scheme != "bearer":
			b.header("Authorization", strings.ToUpper(scheme.Scheme[:1])+scheme.Scheme[1:]+" "+b.env(name))
		default: // OAuth's token URL would stay the spec's when the flow is pointed elsewhere
			b.header("Authorization", "Bearer "+b.env(name))
		}
	}
}

func isSupported(scheme openapi.Scheme) bool {
	switch scheme.Type {
	case "apiKey":
		return scheme.Name != "" && slices.Contains([]string{"header", "query", "cookie"}, scheme.In)
	case "http":
		return !slices.Contains([]string{"", "digest", "negotiate", "ntlm"}, scheme.Scheme)
	}
	return scheme.Type == "oauth2" || scheme.Type == "openIdConnect"
}

func (b *builder) env(name string) string { return b.draft.Env(draft.EnvName(draft.EnvPrefix, name)) }

// credential sends an env variable under a name, unless something is there already.
func (b *builder) credential(in, name, variable string) {
	switch {
	case b.has(in, name):
	case in == "query":
		b.query = append(b.query, escape(name)+"="+b.draft.Encode(b.env(variable)))
	case in == "cookie":
		b.header("Cookie", escape(name)+"="+b.env(variable))
	default:
		b.header(name, b.env(variable))
	}
}

func (b *builder) has(in, name string) bool {
	starts := func(field string) bool { return strings.HasPrefix(field, escape(name)+"=") }
	for _, header := range b.request.Headers {
		if in == "header" && strings.EqualFold(header.Name, name) || in == "cookie" && header.Name == "Cookie" && starts(header.Value) {
			return true
		}
	}
	return in == "query" && slices.ContainsFunc(b.query, starts) ||
		in == "header" && strings.EqualFold(name, "Authorization") && b.request.Auth.Kind != ""
}
