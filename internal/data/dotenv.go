package data

import (
	"strings"
	"unicode"
)

const blanks = " \t\u00a0"

// Dotenv returns the variables of a .env file; the last of a name wins.
//
// A line is NAME=value, after an optional "export". A # starts a comment at the
// start of a line or after a space. A value in quotes may span lines, and in
// double quotes \n, \r, \t, \", \$ and \\ are escapes. Nothing else is special:
// a $ stays a $, as passwords need.
func Dotenv(path string) (map[string]string, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	vars := map[string]string{}
	for number := 1; text != ""; number++ {
		text = strings.TrimLeft(text, blanks)
		line, rest, _ := strings.Cut(text, "\n")
		if isComment(line) {
			text = rest
			continue
		}
		left, value, found := strings.Cut(line, "=")
		name := variableName(left)
		if !found || name == "" {
			return nil, problem(path, number, "the line is not NAME=value",
				"a name has letters, digits and _; a value of several lines needs quotes")
		}

		quoted := strings.TrimLeft(value, blanks)
		if !strings.HasPrefix(quoted, `"`) && !strings.HasPrefix(quoted, "'") {
			vars[name], text = unquotedValue(value), rest
			continue
		}
		start := len(line) - len(quoted)
		value, length := quotedValue(text[start:])
		if length == 0 {
			return nil, problem(path, number, "the quote that opens the value is never closed", "")
		}
		after, rest, _ := strings.Cut(text[start+length:], "\n")
		if !isComment(after) {
			return nil, problem(path, number, "text follows the quote that closes the value",
				`close the quote, or write a quote inside "..." as \"`)
		}
		number += strings.Count(text[:start+length], "\n")
		vars[name], text = value, rest
	}
	return vars, nil
}

func isComment(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '#'
}

// variableName returns the name in the text before "=", or "" if there is none.
func variableName(text string) string {
	words := strings.Fields(text)
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	illegal := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	if len(words) != 1 || strings.ContainsFunc(words[0], illegal) {
		return ""
	}
	return words[0]
}

func unquotedValue(text string) string {
	afterSpace := false
	for i, r := range text {
		if r == '#' && afterSpace {
			return strings.TrimSpace(text[:i])
		}
		afterSpace = unicode.IsSpace(r)
	}
	return strings.TrimSpace(text)
}

// quotedValue reads the value that text starts with. length includes the
// quotes, and is 0 if the second is missing.
func quotedValue(text string) (value string, length int) {
	const escapes, meanings = `nrt"$\`, "\n\r\t\"$\\"
	var b strings.Builder
	quote := text[0]
	for i := 1; i < len(text); i++ {
		c := text[i]
		if c == quote {
			return b.String(), i + 1
		}
		if quote == '"' && c == '\\' && i+1 < len(text) {
			if k := strings.IndexByte(escapes, text[i+1]); k >= 0 {
				c = meanings[k]
				i++
			}
		}
		b.WriteByte(c)
	}
	return "", 0
}
