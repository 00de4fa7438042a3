package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/reprise/reprise/internal/jsonl"
)

// Rescrub removes secrets that were learnt late from this run's lines, written
// or pending. scrub takes and returns JSON text. It is tried on a whole line,
// and if that finds something, applied to each field that can hold what was
// sent or received. The cost grows with the run so far.
func (w *Writer) Rescrub(scrub func(string) string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range w.days {
		pendingLines := bytes.Count(d.pending, []byte{'\n'})
		var pending bytes.Buffer
		pending.Grow(len(d.pending))
		_, err := w.copyScrubbed(&pending, bytes.NewReader(d.pending), scrub)
		d.pending = pending.Bytes()

		if d.written && !w.isClean(d, d.lines-pendingLines, scrub) {
			err = errors.Join(err, d.file.Rewrite(func(old io.Reader, out io.Writer) (bool, error) {
				return w.copyScrubbed(out, old, scrub)
			}))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			w.warn(fmt.Sprintf("%s may hold a secret, so delete it: %v", d.file.Path, err))
		}
	}
}

// isClean reports whether the run's written lines are all where it left them
// and need no scrubbing. That spares copying the other runs of a long day.
func (w *Writer) isClean(d *day, written int, scrub func(string) string) bool {
	file, err := os.Open(d.file.Path)
	if err != nil {
		return false
	}
	defer file.Close()
	if _, err := file.Seek(d.offset, io.SeekStart); err != nil {
		return false
	}
	clean := 0
	_, err = jsonl.Scan(file, func(line jsonl.Line) error {
		text := line.Text
		if bytes.HasPrefix(text, w.prefix) && bytes.Equal(scrubLine(text, scrub), text) {
			clean++
		}
		return nil
	})
	return err == nil && clean == written
}

func (w *Writer) copyScrubbed(dst io.Writer, src io.Reader, scrub func(string) string) (changed bool, err error) {
	_, err = jsonl.Scan(src, func(line jsonl.Line) error {
		text := line.Text
		if bytes.HasPrefix(text, w.prefix) {
			scrubbed := scrubLine(text, scrub)
			changed = changed || !bytes.Equal(scrubbed, text)
			text = scrubbed
		}
		if _, err := dst.Write(text); err != nil {
			return err
		}
		_, err := io.WriteString(dst, "\n")
		return err
	})
	return changed, err
}

func scrubLine(text []byte, scrub func(string) string) []byte {
	whole := string(text)
	scrubbed := scrub(whole)
	if scrubbed == whole {
		return text
	}
	var l line
	copied := 0
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		key, keyErr := decoder.Token()
		var value json.RawMessage
		err = errors.Join(keyErr, decoder.Decode(&value))
		switch key {
		case "request", "response", "events", "assertions", "notChecked", "error", "redirects":
			end := int(decoder.InputOffset())
			l = l.raw(whole[copied : end-len(value)])
			if field := scrub(string(value)); json.Valid([]byte(field)) {
				l = l.compact(field)
			} else {
				l = l.quoted(field)
			}
			copied = end
		}
	}
	if err != nil {
		return []byte(scrubbed) // readers skip a broken line, but it must not keep its secret
	}
	return l.raw(whole[copied:])
}
