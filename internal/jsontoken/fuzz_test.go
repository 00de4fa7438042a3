package jsontoken

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
)

// FuzzTokens holds the tokens of each document to those of encoding/json.
func FuzzTokens(f *testing.F) {
	f.Add("\uFEFF"+` {"a\"":[-1e3,true,"\\"]} `, false)
	f.Add("data: [1]\r\nx\n{}", true)
	f.Fuzz(func(t *testing.T, text string, declared bool) {
		for doc := range Documents(text, declared) {
			decoder := json.NewDecoder(strings.NewReader(text[doc.Start:doc.End]))
			decoder.UseNumber()
			for start, end := Next(text[:doc.End], doc.Start); start < doc.End; start, end = Next(text[:doc.End], end) {
				if _, err := decoder.Token(); err != nil || doc.Start+int(decoder.InputOffset()) != end {
					t.Fatalf("%q is no token: %v", text[start:end], err)
				}
			}
			if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
				t.Fatalf("a token is missed: %v", err)
			}
		}
	})
}
