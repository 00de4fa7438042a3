package curl

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

var (
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })
	ansiEscape   = sync.OnceValue(func() *regexp.Regexp {
		const hex = `[[:xdigit:]]`
		return regexp.MustCompile(`(?:\\u` + hex + `{1,4})+|\\(?:U` + hex + `{1,8}|x` + hex + `{1,2}|[0-7]{1,3}|c[@-_a-z]|[abeEfnrtv\\'"?])`)
	})
)

func (im *importer) readBash(text string) (commands []command, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		fault, _ := errors.AsType[syntax.ParseError](err)
		return nil, problem(int(fault.Pos.Line()), "the command is not valid bash", "close each quote, and put quotes around text with ( ) < > or &")
	}
	for pending := file.Stmts; len(pending) > 0; pending = pending[1:] {
		if commands, err = im.statement(commands, pending[0], text); err != nil {
			return nil, err
		}
	}
	return commands, nil
}

// statement appends the curl commands of s.
func (im *importer) statement(commands []command, s *syntax.Stmt, text string) (_ []command, err error) {
	line := int(s.Pos().Line())
	if after := text[min(int(s.End().Offset()), len(text)):]; s.Background && after == strings.TrimLeft(after, " \t\n") && after != "" {
		return nil, problem(line, "an & outside quotes ends the command", "put quotes around the URL")
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		commands, err = im.statement(commands, cmd.X, text)
		if err != nil || cmd.Op != syntax.AndStmt && !callsCurl(cmd.Y) { // a filter such as jq, or what to do on failure
			return commands, err
		}
		return im.statement(commands, cmd.Y, text)
	case *syntax.DeclClause:
		return commands, nil
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			return commands, nil
		} else if callsCurl(s) {
			c, err := im.call(cmd.Args[1:], s.Redirs)
			c.line = line
			return append(commands, c), err
		}
	}
	return nil, notCurl(line)
}

func callsCurl(s *syntax.Stmt) bool {
	call, _ := s.Cmd.(*syntax.CallExpr)
	return call != nil && len(call.Args) > 0 && isCurl(call.Args[0].Lit())
}

func (im *importer) call(words []*syntax.Word, redirects []*syntax.Redirect) (c command, err error) {
	for _, word := range words {
		arg, err := im.word(word.Parts, unquoted)
		if err != nil {
			return c, err
		}
		c.args = append(c.args, arg)
	}
	for _, r := range redirects {
		var text string
		switch r.Op {
		case syntax.Hdoc:
			escapable := "$`\\"
			if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
				escapable = ""
			}
			if r.Hdoc != nil {
				text, err = im.word(r.Hdoc.Parts, escapable)
			}
		case syntax.WordHdoc:
			text, err = im.word(r.Word.Parts, unquoted)
			text += "\n"
		case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn, syntax.DashHdoc:
			err = problem(int(r.Pos().Line()), "a < outside quotes redirects the input", "fill in a placeholder such as <id>, or write @FILE to send a file")
		default:
			continue
		}
		if c.stdin = &text; err != nil {
			return c, err
		}
	}
	return c, nil
}

// unquoted stands for the characters that a backslash escapes outside quotes: all.
const unquoted = "all"

func (im *importer) word(parts []syntax.WordPart, escapable string) (string, error) {
	var out strings.Builder
	for _, part := range parts {
		line := int(part.Pos().Line())
		switch part := part.(type) {
		case *syntax.Lit:
			if escapable == unquoted && (strings.ContainsAny(part.Value, "‘’“”\u00a0") || strings.IndexAny(part.Value, "–—") == 0) {
				return "", problem(line, "a curly quote, a long dash or a no-break space stands outside quotes", `type ', ", - or a space in its place`)
			}
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (escapable == unquoted || strings.IndexByte(escapable, part.Value[i+1]) >= 0) {
					i++
				}
				out.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				out.WriteString(ansiEscape().ReplaceAllStringFunc(part.Value, ansiValue))
			} else {
				out.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			inner, err := im.word(part.Parts, "$`\\\"")
			if err != nil {
				return "", err
			}
			out.WriteString(inner)
		case *syntax.ParamExp:
			isPlain := part.Param != nil && int(part.End().Offset()-part.Pos().Offset()) <= len("${}")+len(part.Param.Value) && part.Index == nil
			if !isPlain || !variableName().MatchString(part.Param.Value) {
				return "", problem(line, "only $NAME and ${NAME} can be imported", "put single quotes around a $ that is text")
			}
			out.WriteString(im.flow.Env(part.Param.Value))
		default:
			return "", problem(line, "the shell would compute a part of this, as with $(...), and nothing is run", "put the result in a variable, and write $NAME")
		}
	}
	return im.asUTF8(out.String()), nil
}

// ansiValue decodes one escape of $'...', or a run of \u, in which browsers write surrogate pairs.
func ansiValue(escape string) string {
	number := func(digits string, base int) uint64 {
		n, _ := strconv.ParseUint(digits, base, 32) // the pattern has checked them
		return n
	}
	switch kind, rest := escape[1], escape[2:]; {
	case kind == 'u':
		var units []uint16
		for digits := range strings.SplitSeq(rest, `\u`) {
			units = append(units, uint16(number(digits, 16)))
		}
		return string(utf16.Decode(units))
	case kind == 'U':
		return string(rune(number(rest, 16)))
	case kind == 'x':
		return string([]byte{byte(number(rest, 16))})
	case kind == 'c':
		return string(rune(rest[0] & 0x1f))
	case '0' <= kind && kind <= '7':
		return string([]byte{byte(number(escape[1:], 8))})
	default:
		return string("\a\b\x1b\x1b\f\n\r\t\v\\'\"?"[strings.IndexByte(`abeEfnrtv\'"?`, kind)])
	}
}

// asUTF8 reads stray bytes as Firefox and Safari mean them: they write é as \xe9.
func (im *importer) asUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	im.warn(`bytes such as \xe9 were read as characters, as browsers mean them, and are sent as UTF-8; binary data needs bodyFile`)
	var out strings.Builder
	for len(text) > 0 {
		r, width := utf8.DecodeRuneInString(text)
		if width == 1 {
			r = rune(text[0])
		}
		out.WriteRune(r)
		text = text[width:]
	}
	return out.String()
}
