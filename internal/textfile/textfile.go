// Package textfile is the one way from a user's file to its text. The text has
// no byte order mark and \n for every line ending, and is converted from UTF-16
// if the mark says so. No other encoding is guessed.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits, in bytes.
const (
	MaxWritten  = 16 << 20 // of a file that a person writes
	MaxRecorded = 1 << 30  // of one that holds recorded answers
)

// A TooLargeError reports a file that is over its limit.
type TooLargeError struct{ Limit int64 }

func (e *TooLargeError) Error() string {
	if e.Limit >= 1<<30 {
		return fmt.Sprintf("it is larger than the limit of %d GiB", e.Limit>>30)
	}
	return fmt.Sprintf("it is larger than the limit of %d MiB", e.Limit>>20)
}

// An EncodingError says where a text first has a NUL, or a byte that is not UTF-8.
type EncodingError struct{ Line, Offset int }

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d is not UTF-8 text; save the file as UTF-8", e.Line)
}

// Read returns the text of the file at path, which may be a pipe. With an
// *[EncodingError] it returns the text too.
func Read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > limit {
		return "", &TooLargeError{limit}
	}
	if info.Mode()&os.ModeDevice != 0 {
		limit = min(limit, MaxWritten) // a device holds no recording, and may never end
	}
	return decode(file, info.Size(), limit)
}

// From is Read for a stream. With a *[TooLargeError] it returns the start of the text.
func From(r io.Reader, limit int64) (string, error) { return decode(r, 0, limit) }

func decode(r io.Reader, sizeHint, limit int64) (string, error) {
	var decoded strings.Builder
	decoded.Grow(int(sizeHint))
	limited := &io.LimitedReader{R: r, N: limit + 1}
	_, err := io.CopyBuffer(&decoded, transform.NewReader(limited, unicode.BOMOverride(transform.Nop)), make([]byte, 4096))
	text := strings.ReplaceAll(strings.ReplaceAll(decoded.String(), "\r\n", "\n"), "\r", "\n")
	switch {
	case err != nil:
		return "", err
	case limited.N == 0:
		return text, &TooLargeError{limit}
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		offset := firstInvalid(text)
		return text, &EncodingError{1 + strings.Count(text[:offset], "\n"), offset}
	}
	return text, nil
}

func firstInvalid(text string) int {
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return len(text)
}
