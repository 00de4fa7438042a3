package curl

import (
	"regexp"
	"strings"
)

// A cmdReader splits lines as Windows does, in two layers: cmd.exe takes out
// carets, and then the program reads quotes and backslashes.
type cmdReader struct {
	text     string
	at, line int
	shielded bool // inside quotes that cmd.exe sees, where a caret is text
}

// next returns the next byte that the program gets, or 0 at the end.
func (r *cmdReader) next() (c byte, escaped bool) {
	take := func() byte {
		if r.at == len(r.text) {
			return 0
		}
		if r.at++; r.text[r.at-1] == '\n' {
			r.line++
		}
		return r.text[r.at-1]
	}
	if c = take(); c == '"' {
		r.shielded = !r.shielded
	}
	if c != '^' || r.shielded {
		return c, false
	}
	if c = take(); c == '\n' { // the line goes on, and its first character is escaped
		c = take()
	}
	return c, true
}

// accept reads the next byte if it is among these.
func (r *cmdReader) accept(these string) (c byte, ok bool) {
	ahead := *r
	if c, _ = ahead.next(); strings.IndexByte(these, c) < 0 {
		return 0, false
	}
	*r = ahead
	return c, true
}

func (im *importer) readCmd(text string) (commands []command, err error) {
	r := &cmdReader{text: text, line: 1}
	// The last group tells %NAME% from percent-encoding.
	variable := regexp.MustCompile(`\A([A-Z_]{3}\w{0,99})%([[:xdigit:]]{2})?`)
	for r.at < len(text) {
		line := r.line
		words, closed := im.cmdWords(r, variable)
		switch {
		case !closed:
			return nil, problem(line, "a quote is not closed", "copy the whole command")
		case len(words) == 0 || strings.EqualFold(words[0], "set") || strings.EqualFold(words[0], "rem"):
		case !isCurl(words[0]):
			return nil, notCurl(line)
		default:
			commands = append(commands, command{line: line, args: words[1:]})
		}
	}
	return commands, nil
}

// cmdWords reads one command, and leaves out where its output goes.
func (im *importer) cmdWords(r *cmdReader, variable *regexp.Regexp) (words []string, closed bool) {
	var word strings.Builder
	var started, quoted, byBrowser, redirected bool
	end := func() {
		if started && !redirected {
			words = append(words, word.String())
		}
		word.Reset()
		started = false
	}
	for {
		c, escaped := r.next()
		switch outside := !quoted && !escaped; {
		case c == 0 || c == '\n' && !escaped || c == '&' && outside && !redirected:
			end()
			r.shielded = false
			return words, !quoted
		case outside && (c == '|' || c == '>'):
			started = started && word.String() != "2"
			end()
			redirected = true
			continue
		case !quoted && (c == ' ' || c == '\t' || c == '\n'):
			end()
			continue
		case c == '"' && quoted && !escaped && !byBrowser && strings.HasPrefix(r.text[r.at:], `"`):
			r.next()
			word.WriteByte(c)
		case c == '"':
			quoted, byBrowser = !quoted, escaped && !quoted
		case c == '\\' && byBrowser:
			// Browsers double every backslash, though Windows halves only those before a quote.
			if after, ok := r.accept("\\\"$`"); ok {
				c, r.shielded = after, false
			}
			word.WriteByte(c)
		case c == '\\':
			word.WriteString(r.backslashes())
		case c == '%' && !escaped && !byBrowser:
			if match := variable.FindStringSubmatch(r.text[r.at:]); match != nil && match[2] == "" {
				r.at += len(match[0])
				word.WriteString(im.flow.Env(match[1]))
				break
			}
			fallthrough
		default:
			word.WriteByte(c)
		}
		started = true
	}
}

// backslashes reads the rest of a run of them. Before a quote each pair gives one, and an odd one makes the quote text.
func (r *cmdReader) backslashes() string {
	count := 1
	for _, more := r.accept(`\`); more; _, more = r.accept(`\`) {
		count++
	}
	ahead := *r
	if c, _ := ahead.next(); c != '"' {
		return strings.Repeat(`\`, count)
	}
	if count%2 == 1 {
		*r = ahead
	}
	return strings.Repeat(`\`, count/2) + strings.Repeat(`"`, count%2)
}
