// Package curl reads curl commands, as browsers copy them and people type them,
// into a flow. It runs nothing, expands nothing and opens no file.
//
// No message quotes the input, since any part of it may be a credential.
package curl

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/draft"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
	"github.com/reprise/reprise/internal/weburl"
)

// The limits of the input.
const (
	MaxBytes    = 4 << 20
	maxRequests = 1000
)

// An Import is a flow with a step for each request.
type Import struct {
	Flow     string
	Env      []Variable
	Warnings []string
}

// A Variable is an env variable that the flow reads.
type Variable struct {
	Name  string
	Place string // where its credential stood; "" if the command read the variable itself
}

// A command is the words after "curl". Shell variables stand in them as slots.
type command struct {
	line  int
	args  []string
	stdin *string // a here-document
}

type importer struct {
	flow      *draft.Flow
	warnings  []string
	redirects int // how many steps follow them
}

// Read turns commands, as package textfile gives their text, into a flow.
// Its error is a source.Problems.
func Read(input string, masker *masking.Masker) (*Import, error) {
	im := &importer{flow: &draft.Flow{}}
	commands, err := im.commands(input)
	if err != nil {
		return nil, err
	}
	for _, c := range commands {
		if err := im.addSteps(c); err != nil {
			return nil, err
		}
	}
	if len(im.flow.Steps) == 0 {
		return nil, problem(0, "there is no curl command with an http or https URL", `copy a request with "Copy as cURL", and pipe it in`)
	}
	if im.redirects > 0 && im.redirects < len(im.flow.Steps) {
		im.warn("--location holds for the whole flow, though only some of the commands have it")
	}
	places := im.flow.Hide(masker)
	im.nameSteps()
	text, env, err := im.flow.YAML()
	if len(text) > textfile.MaxWritten {
		return nil, problem(0, "the flow would be larger than the limit of 16 MiB", "import fewer commands at a time")
	}
	result := &Import{Flow: text, Warnings: im.warnings}
	for _, name := range env {
		result.Env = append(result.Env, Variable{name, masker.Hunt(places[name])})
	}
	return result, err
}

func (im *importer) commands(text string) ([]command, error) {
	// Web pages add the fences of Markdown, prompts, and blanks after a line's last backslash.
	text = regexp.MustCompile("(?m)^```\\w*[ \t]*$").ReplaceAllString(text, "")
	text = regexp.MustCompile(`(?m)^[ \t]*(?:[$%>]|[A-Z]:\\[^>\n]*>) ?(curl\b)`).ReplaceAllString(text, "$1")
	text = regexp.MustCompile(`( [\\^])[ \t]*\n(?:> )?`).ReplaceAllString(text, "$1\n")
	if !strings.ContainsAny(text, `'"`) && strings.ContainsAny(text, "‘“") {
		text = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`).Replace(text)
		im.warn("curly quotes were read as straight ones")
	}

	const pick = `in the browser, pick "Copy as cURL", for bash, POSIX or cmd`
	first := func(pattern string) int {
		return append(regexp.MustCompile(pattern).FindStringIndex(text), len(text))[0]
	}
	switch bash := first(`\s\$?'| \\\n`); {
	case first(`(?i)\A\s*(?:\$session\b|\$headers\b|Invoke-(?:WebRequest|RestMethod)|iwr |irm |curl.* \x60\n)`) < len(text):
		return nil, problem(0, "this is a PowerShell command", pick)
	case first(`\A\s*(?:await +)?fetch\(`) < len(text):
		return nil, problem(0, "this is a call of fetch", pick)
	case first(`\s\^"| \^\n|%[A-Z_]{3,}%["/]|[{[,:= ]""\w[^"\n]*""[,:;\]}"]`) < bash || bash == len(text) && first(`(?i)\A\s*curl\.exe`) == 0:
		return im.readCmd(text)
	}
	return im.readBash(text)
}

// isCurl reports whether a command's first word names the program.
func isCurl(word string) bool {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	return name == "curl" || name == "curl.exe"
}

func notCurl(line int) error {
	return problem(line, "this is not a curl command", `leave it out; or, if it goes on from the line before, end that with \ (in cmd, ^)`)
}

// nameSteps comes after the credentials are gone, since a path may hold one.
func (im *importer) nameSteps() {
	const longest = 80
	names := draft.Names{}
	for i := range im.flow.Steps {
		step := &im.flow.Steps[i]
		url := im.flow.Label(step.Request.URL)
		origin, path, _ := weburl.Split(url)
		step.Name = names.Take(printable.Cut(step.Request.Method+" "+path, longest), " ")
		if i == 0 {
			_, host, _ := strings.Cut(origin, "://")
			im.flow.Name = printable.Cut(cmp.Or(host, "imported")+": "+step.Name, longest)
		}
	}
}

func (im *importer) warn(message string) {
	if !slices.Contains(im.warnings, message) {
		im.warnings = append(im.warnings, message)
	}
}

func problem(line int, message, hint string) error {
	return source.Problems{{Location: source.Location{File: "stdin", Line: line}, Message: message, Hint: hint}}
}
