package link

import (
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
)

// Settings are what the config does not say about reaching a server.
type Settings struct {
	Masker    *masking.Masker
	LookupEnv func(name string) (string, bool)
	Transport http.RoundTripper
	UserAgent string
	MaxBytes  int
	Stderr    func(line string) // see [Command]
	Listen    bool              // see [Endpoint]
}

// inherited lists the variables that a declared server gets unasked. With all
// of them, it could hand back a secret that nothing has named.
const inherited = "PATH HOME USER LOGNAME SHELL TERM LANG TMPDIR " +
	"APPDATA LOCALAPPDATA PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"

// Declared returns the dialer for a server of the config, whose templates render
// fills in, and makes its credentials known to the masker.
func (s Settings) Declared(server *model.MCPServer, render func(model.Text) string) Dialer {
	if server.Command == nil {
		header := http.Header{}
		for _, field := range server.Headers {
			header.Add(field.Name, strings.TrimSpace(render(field.Value)))
		}
		return s.Endpoint(render(server.URL), header)
	}
	var argv, env []string
	for _, word := range server.Command {
		argv = append(argv, render(word))
	}
	for name := range strings.FieldsSeq(inherited) {
		if value, set := s.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	for _, field := range server.Env {
		value := render(field.Value)
		LearnSetting(s.Masker, field.Name, value)
		env = append(env, field.Name+"="+value)
	}
	return s.Command(argv, env, server.Dir)
}

// Endpoint returns the dialer for a URL, and makes its credentials known to the masker.
func (s Settings) Endpoint(url string, header http.Header) Endpoint {
	exchange.Learn(s.Masker, exchange.Request{URL: url, Header: header})
	if header["User-Agent"] == nil {
		header.Set("User-Agent", s.UserAgent)
	}
	return Endpoint{URL: url, Header: header, Transport: s.Transport, MaxBytes: s.MaxBytes, Listen: s.Listen}
}

// Command returns the dialer for a program, and makes the credentials among its flags known to the masker.
func (s Settings) Command(argv, env []string, dir string) Command {
	for i, word := range argv {
		name, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(argv) {
			value = argv[i+1]
		}
		if flag := strings.TrimLeft(name, "-"); flag != name && IsCredential(s.Masker, flag, value) {
			s.Masker.Add(flag, value)
		}
		s.Masker.Text(word)
	}
	return Command{Argv: argv, Dir: dir, Env: env, Masker: s.Masker, MaxBytes: s.MaxBytes, Stderr: s.Stderr}
}

// shortest is the length from which a value is secret without being declared so.
const shortest = 8

// LearnSetting makes a value under a server's env a secret. A short one under an
// ordinary name is left: masking "text" or "true" would break the protocol's own words.
func LearnSetting(masker *masking.Masker, name, value string) {
	if len(value) >= shortest || looksSecret(masker, name, value) {
		LearnEnv(masker, name, value)
	}
}

// IsCredential reports whether a setting is secret by its name or its shape, and long enough to search for.
func IsCredential(masker *masking.Masker, name, value string) bool {
	return len(value) >= shortest && looksSecret(masker, name, value)
}

func looksSecret(masker *masking.Masker, name, value string) bool {
	request := exchange.MCPRequest("", "", map[string]any{name: value})
	return len(masker.Scan(&masking.Message{Header: request.Header, Body: request.Body})) > 0
}
