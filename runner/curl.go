package runner

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/weburl"
)

// A curlCommand is a shell command that sends a step's first request again. It
// follows no redirect, since curl would take any header to another origin.
type curlCommand struct {
	exchange.Request
	encodedQuery, encodedBody bool              // the values in it were form-encoded
	login                     string            // for Basic auth, as user:password
	paths                     map[string]string // of the files, by part

	words []string
}

// curl returns the command for the attempt's request, which sent describes.
func (a *attempt) curl(sent exchange.Request, reveal bool) string {
	out, written := a.request, a.step.Request
	c := curlCommand{Request: sent, encodedQuery: len(written.Query) > 0, encodedBody: written.Form != nil, paths: map[string]string{}}
	hide := func(text string) string { return text }
	cookies := http.Header{"Cookie": out.sentHeader["Cookie"]}
	if !reveal {
		hide, c.login = a.masker.Hunt, a.masker.Hunt(out.login)
		cookies = exchange.Seal(a.masker, exchange.Request{Header: cookies}, nil, nil).Request.Header
	}
	if !slices.Equal(out.sentHeader["Cookie"], out.real.header["Cookie"]) && out.sentHeader != nil {
		c.Header = sent.Header.Clone()
		c.Header["Cookie"] = cookies["Cookie"]
	}
	for part, file := range out.files {
		c.paths[part] = hide(file.path)
	}
	return c.String()
}

func (c *curlCommand) String() string {
	c.words = []string{"curl", "--globoff"}
	if c.Method == http.MethodHead {
		c.words = append(c.words, "--head")
	} else if c.Method != http.MethodGet || c.Body != "" || c.Parts != nil {
		c.add("-X", c.Method)
	}
	c.addURL()
	c.addHeaders()
	c.addBody()
	return strings.Join(c.words, " ")
}

func (c *curlCommand) add(flag, text string) { c.words = append(c.words, flag, shellWord(text)) }

func (c *curlCommand) addURL() {
	url, _, _ := strings.Cut(c.URL, "#")
	if base, query, _ := strings.Cut(url, "?"); c.encodedQuery && masktext.Has(query) {
		c.add("--url", base)
		c.addPairs("--url-query", query)
		return
	}
	c.add("--url", weburl.Escape(url))
}

// addPairs leaves it to curl to encode the values, as some come from the shell.
func (c *curlCommand) addPairs(flag, encoded string) {
	for _, pair := range weburl.ParseQuery(encoded) {
		c.add(flag, weburl.FormEncode([]weburl.Pair{{Name: pair.Name}})+pair.Value)
	}
}

func (c *curlCommand) addHeaders() {
	for _, name := range sortedKeys(c.Header) {
		for _, text := range c.Header[name] {
			switch {
			case name == "Content-Type" && exchange.IsMultipart(text) && c.Parts != nil && c.Parts[0].Name != "":
				// curl picks its own boundary.
			case name == "Authorization" && c.login != "":
				c.add("--user", c.login)
			case text == "":
				c.add("-H", name+";")
			default:
				c.add("-H", name+": "+text)
			}
		}
	}
	if c.Header["Content-Type"] == nil && (c.Body != "" || c.Parts != nil) {
		c.add("-H", "Content-Type:") // or curl would call it a form
	}
}

func (c *curlCommand) addBody() {
	switch {
	case len(c.Body) > maxBodyShown:
		c.words = append(c.words, "--data-binary", `"@${BODY_FILE:?the body is too long to print}"`)
	case c.encodedBody && masktext.Has(c.Body):
		c.addPairs("--data-urlencode", c.Body)
	case c.Body != "":
		c.add("--data-raw", c.Body)
	}
	quote := func(text string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"` }
	for _, p := range c.Parts {
		path := cmp.Or(c.paths[p.Name], p.Filename)
		if path == "-" {
			path = "./-" // not the standard input
		}
		switch {
		case p.Name == "":
			c.add("--data-binary", "@"+path)
		case p.IsFile():
			c.add("-F", p.Name+"=@"+quote(path)+";filename="+quote(p.Filename)+";type="+p.ContentType)
		default:
			c.add("--form-string", p.Name+"="+p.Value)
		}
	}
}

var shellName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^env\.[A-Za-z_]\w*$`) })

// shellWord quotes text. The mask of an env variable becomes that variable, so
// that the command works where the run did.
func shellWord(text string) string {
	var word strings.Builder
	literal := func(part string) {
		if part != "" {
			word.WriteString(printable.Shell(part))
		}
	}
	end := 0
	for _, span := range masktext.Find(text) {
		if shellName().MatchString(span.Name) {
			literal(text[end:span.Start])
			word.WriteString(`"${` + strings.TrimPrefix(span.Name, "env.") + `}"`)
			end = span.End
		}
	}
	literal(text[end:])
	return cmp.Or(word.String(), "''")
}
