package content

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// IsJSON reports whether a Content-Type contains "application/json" or has a
// media type that ends in "+json", in any letter case.
func IsJSON(contentType string) bool {
	contentType = strings.ToLower(contentType)
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.Contains(contentType, "application/json") || strings.HasSuffix(strings.TrimSpace(mediaType), "+json")
}

// Text decodes body by its byte order mark, which stays in the text, or else by
// the charset of contentType, or else as UTF-8. Bad bytes become U+FFFD.
//
// exact reports that body is text, without NUL, and that [Bytes] gives it back.
func Text(body []byte, contentType string) (text string, exact bool) {
	declared := charset(contentType)
	enc := declared
	switch {
	case bytes.HasPrefix(body, []byte("\xef\xbb\xbf")):
		enc = unicode.UTF8
	case bytes.HasPrefix(body, []byte("\xff\xfe")):
		enc = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(body, []byte("\xfe\xff")):
		enc = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if declared == unicode.UTF8 && utf8.Valid(body) {
		return string(body), bytes.IndexByte(body, 0) < 0
	}
	decoded, _ := enc.NewDecoder().Bytes(body) // decoders replace what they cannot read
	text = string(decoded)
	return text, bytes.IndexByte(decoded, 0) < 0 && bytes.Equal(Bytes(text, contentType), body)
}

// Bytes encodes text in the charset of contentType. Text that the charset
// cannot hold stays UTF-8.
func Bytes(text, contentType string) []byte {
	if enc := charset(contentType); enc != unicode.UTF8 {
		if encoded, err := enc.NewEncoder().Bytes([]byte(text)); err == nil {
			return encoded
		}
	}
	return []byte(text)
}

// charset reads labels as browsers do, and gives UTF-8 for an unknown one.
// mime.ParseMediaType would lose the charset to any flaw in the header.
func charset(contentType string) encoding.Encoding {
	for parameter := range strings.SplitSeq(contentType, ";") {
		name, label, _ := strings.Cut(parameter, "=")
		if !strings.EqualFold(strings.TrimSpace(name), "charset") {
			continue
		}
		label, _, _ = strings.Cut(label, ",") // the header came twice
		if enc, err := htmlindex.Get(strings.Trim(label, " \t\"'")); err == nil && enc != encoding.Replacement {
			return enc
		}
		break
	}
	return unicode.UTF8
}

// IsArchive reports whether body starts like a zip, gzip, tar, 7z, xz, zstd,
// bzip2 or rar file, inside which a search for secrets sees nothing.
func IsArchive(body []byte) bool {
	at := func(offset int, magic string) bool {
		return len(body) >= offset+len(magic) && string(body[offset:offset+len(magic)]) == magic
	}
	return at(0, "PK\x03\x04") || at(0, "PK\x05\x06") || at(0, "PK\x07\x08") ||
		at(0, "\x1f\x8b\x08") ||
		at(257, "ustar\x00") || at(257, "ustar  \x00") ||
		at(0, "7z\xbc\xaf\x27\x1c") ||
		at(0, "\xfd7zXZ\x00") ||
		at(0, "\x28\xb5\x2f\xfd") ||
		at(0, "BZh") && at(4, "1AY&SY") ||
		at(0, "Rar!\x1a\x07")
}
