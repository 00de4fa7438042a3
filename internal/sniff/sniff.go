// Package sniff tells flows from other YAML files, quickly and whatever their faults.
package sniff

import (
	"os"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/textfile"
	"github.com/reprise/reprise/internal/yamlfile"
)

// IsFlow reports whether the file at path is meant as a flow, without parsing
// it: whether it has a top-level key "steps", or a misspelling of that beside
// "name". A broken flow counts, and so does a file that cannot be read, so
// that loading reports them.
func IsFlow(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	text, err := textfile.From(file, yamlfile.MaxBytes)
	if err != nil && text == "" {
		return true
	}
	keys := topKeys(text)
	return slices.Contains(keys, "steps") || slices.Contains(keys, "name") && slices.ContainsFunc(keys, func(key string) bool {
		return len(key) <= len("steps")+1 && yamlfile.Near(key, []string{"steps"}) != ""
	})
}

// topKeys returns the keys of the lines that are indented no further than any
// before them, or those of a document in braces.
func topKeys(text string) []string {
	var keys []string
	least, offset := len(text), 0
	for line := range strings.Lines(text) {
		offset += len(line)
		content := strings.TrimLeft(strings.TrimPrefix(line, "---"), " \t\n")
		if content == "" || content[0] == '#' || line[0] == '%' {
			continue
		}
		if content[0] == '{' && least == len(text) {
			return bracedKeys(text[offset-len(content):])
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if indent > least {
			continue
		}
		least = indent
		if key, _, ok := strings.Cut(content, ":"); ok {
			keys = append(keys, strings.Trim(key, ` "'`))
		}
		if len(keys) > 0 && keys[len(keys)-1] == "steps" {
			break
		}
	}
	return keys
}

// bracedKeys returns the keys of the map in braces that text starts with.
func bracedKeys(text string) []string {
	var keys []string
	depth, start := 0, -1 // start is where the key being read began
	previous := byte(0)   // the last character that is not a space
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == ' ' || c == '\t' || c == '\n':
			continue
		case c == '#' && text[i-1] <= ' ':
			comment, _, _ := strings.Cut(text[i:], "\n")
			if i += len(comment); start >= 0 {
				start = i
			}
			continue
		case (c == '"' || c == '\'') && strings.IndexByte("{[,:'", previous) >= 0:
			i = quoteEnd(text, i)
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == ':' && depth == 1 && start >= 0:
			keys, start = append(keys, strings.Trim(text[start:i], " \t\n\"'")), -1
		}
		if depth == 1 && (c == ',' || c == '{') {
			start = i + 1
		}
		previous = c
	}
	return keys
}

// quoteEnd returns the offset of the quote that closes the one at open.
func quoteEnd(text string, open int) int {
	i := open + 1
	for ; i < len(text) && text[i] != text[open]; i++ {
		if text[i] == '\\' && text[open] == '"' {
			i++
		}
	}
	return i
}
