package runner

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/printable"
)

// curl returns a POSIX shell command that sends a request again.
func curl(r exchange.Request) string {
	words := []string{"curl", "--globoff"}
	add := func(flag, text string) { words = append(words, flag, shellWord(text)) }
	if r.Method == http.MethodHead {
		words = append(words, "--head")
	} else if r.Method != http.MethodGet || r.Body != "" || r.Parts != nil {
		add("-X", r.Method)
	}
	add("--url", strings.ReplaceAll(r.URL, " ", "%20"))
	for _, name := range sortedKeys(r.Header) {
		for _, text := range r.Header[name] {
			if name != "Content-Type" || !exchange.IsMultipart(text) {
				add("-H", name+": "+text)
			}
		}
	}
	if r.Body != "" {
		add("--data-raw", printable.Cut(r.Body, maxBodyShown))
	}
	for _, p := range r.Parts {
		switch {
		case p.Name == "":
			add("--data-binary", "@./"+p.Filename)
		case p.IsFile():
			add("-F", p.Name+`=@"./`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(p.Filename)+`";type=`+p.ContentType)
		default:
			add("--form-string", p.Name+"="+p.Value)
		}
	}
	return strings.Join(words, " ")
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
