package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf16"

	"github.com/reprise/reprise/runner"
)

// compact returns a JSON body without its spacing, and any other as it is.
func compact(body *runner.Body) string {
	var b bytes.Buffer
	if body.JSON && json.Compact(&b, []byte(body.Text)) == nil {
		return b.String()
	}
	return body.Text
}

func oneLine(body *runner.Body) string {
	if body.JSON {
		return compact(body)
	}
	return strings.Join(strings.Fields(body.Text), " ")
}

// shorten keeps limit UTF-16 code units of s, as klaus counts, and marks a cut.
func shorten(s string, limit int, mark string) string {
	for i, r := range s {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return s[:i] + mark
		}
	}
	return s
}
