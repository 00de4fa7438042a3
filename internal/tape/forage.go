package tape

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonv"
)

// FixtureFolder holds the cassettes of the record and test commands, and forage's.
const FixtureFolder = "_fixtures"

// IsFixture reports whether a cassette is a fixture or a scenario of one.
func IsFixture(name string) bool {
	path, err := filepath.Abs(Path(name))
	folder := filepath.Dir(path)
	return err == nil && name != "" && (filepath.Base(folder) == FixtureFolder || filepath.Base(filepath.Dir(folder)) == FixtureFolder)
}

// ofForage reports whether a line of that kind, if it has no version, is forage's.
func ofForage(kind string) bool { return kind == "http" || kind == exchange.KindVisit }

// fromForage turns a line that forage wrote into one of ours.
func (l *Line) fromForage() {
	l.V, l.Request, l.Headers = Version, &Request{}, map[string]string{}
	parsed, _ := jsonv.Parse(string(l.Unknown))
	unknown, _ := parsed.(*jsonv.Object)
	others := &jsonv.Object{}
	for _, m := range cmp.Or(unknown, others).Members {
		headers, isMap := m.Value.(*jsonv.Object)
		switch {
		case m.Value == nil:
		case m.Key == "body":
			l.BodyText = jsonv.Text(m.Value)
		case m.Key == "response_headers" && isMap:
			for _, header := range headers.Members {
				l.Headers[strings.ToLower(header.Key)] = jsonv.Text(header.Value)
			}
		default:
			others.Members = append(others.Members, m)
		}
	}
	if l.Unknown = nil; others.Members != nil {
		l.Unknown = jsonv.Append(nil, others)
	}

	if l.Kind == exchange.KindVisit {
		l.Method, l.Status = exchange.MethodVisit, cmp.Or(l.Status, http.StatusOK)
		l.Headers["content-type"] = "text/html; charset=utf-8"
		return
	}
	// Forage reads a body as JSON whether or not it has kept the headers.
	if l.Kind = ""; l.Headers["content-type"] == "" && jsonv.Valid(l.BodyText) {
		l.Headers["content-type"] = "application/json"
	}
}
