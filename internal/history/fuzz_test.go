package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/fuzztest"
)

// FuzzQuery lists any history file: as valid JSON, and as a table with one line for each entry.
func FuzzQuery(f *testing.F) {
	f.Add("\uFEFF" + `{"v":1,"runId":"r","flow":"a\n\u001b","step":"é","startedAt":"2","assertions":[{"ok":false}]}` + "\r\n{\"v\":1,\"status\":[1, 2]}\n{\"v\":")
	dir := f.TempDir()
	if err := os.Mkdir(filepath.Join(dir, folder), 0o700); err != nil {
		f.Fatal(err)
	}
	fields := strings.Split(DefaultFields, ",")
	f.Fuzz(func(t *testing.T, text string) {
		fuzztest.Write(t, filepath.Join(dir, folder, "2020-01-01"+extension), text)
		entries, err := Query(dir, Filter{}, func(string) {})
		var whole, some, table bytes.Buffer
		if err := errors.Join(err, WriteJSON(&whole, entries, nil), WriteJSON(&some, entries, fields), WriteTable(&table, entries, fields)); err != nil {
			t.Fatal(err)
		}
		if !json.Valid(whole.Bytes()) || !json.Valid(some.Bytes()) || !utf8.Valid(whole.Bytes()) || strings.Count(table.String(), "\n") != 1+len(entries) {
			t.Fatalf("got %q, %q and %q", &whole, &some, &table)
		}
	})
}
