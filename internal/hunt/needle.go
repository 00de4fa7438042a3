package hunt

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/reprise/reprise/internal/jsonv"
)

// A needle is one spelling of a secret.
type needle struct {
	text, secret string

	// In base64, the characters on either side of text share their bits
	// between the secret and its neighbours.
	before, after edge
	padding       int // "=" signs that follow if the secret ends the data
}

// An edge is the bits that a base64 digit must have. A zero mask means no edge.
type edge struct{ mask, bits byte }

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

func (e edge) fits(c byte) bool {
	switch c {
	case '-':
		c = '+'
	case '_':
		c = '/'
	}
	digit := strings.IndexByte(base64Digits, c)
	return digit >= 0 && byte(digit)&e.mask == e.bits
}

// match returns the hit for the first of needles, all found at text[at:], whose edges fit.
func match(needles []needle, text string, at int) (Hit, bool) {
	for _, n := range needles {
		start, end := at, at+len(n.text)
		if n.before.mask != 0 {
			if start--; start < 0 || !n.before.fits(text[start]) {
				continue
			}
		}
		if n.after.mask != 0 {
			if end++; end > len(text) || !n.after.fits(text[end-1]) {
				continue
			}
		}
		if strings.HasPrefix(text[end:], "=="[:n.padding]) {
			end += n.padding
		}
		return Hit{start, end, n.secret}, true
	}
	return Hit{}, false
}

func needlesOf(secret string) []needle {
	if len(secret) < Shortest {
		return nil
	}
	plain := []string{secret, strings.ReplaceAll(secret, " ", "+"), strings.ReplaceAll(secret, "+", " ")}
	// A secret that is itself escaped, as cookies often are, may come back decoded.
	for _, v := range appendViews(nil, secret, nil, 1) {
		if len(v.Text) >= longGram {
			plain = append(plain, v.Text)
		}
	}
	plain = append(plain, inUTF16(secret)...)

	var needles []needle
	for _, text := range distinct(plain) {
		needles = append(needles, needle{text: text, secret: secret})
	}
	htmlSafe, _ := json.Marshal(secret) // a string always marshals
	inner := []string{secret, unquote(jsonv.AppendString(nil, secret)), unquote(htmlSafe), url.QueryEscape(secret)}
	for _, data := range distinct(inner) {
		for offset := range 3 {
			n := inBase64(data, offset)
			n.secret = secret
			needles = append(needles, n)
			if strings.ContainsAny(n.text, "+/") {
				n.text = strings.ReplaceAll(strings.ReplaceAll(n.text, "+", "-"), "/", "_")
				needles = append(needles, n)
			}
		}
	}
	return needles
}

// inBase64 returns the digits that data alone decides when offset bytes precede it.
func inBase64(data string, offset int) needle {
	text := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset, offset+len(data)), data...))
	digit := func(i int) byte { return byte(strings.IndexByte(base64Digits, text[i])) }
	var n needle
	if tail := (offset + len(data)) % 3; tail > 0 {
		n.after = edge{[]byte{1: 0b110000, 2: 0b111100}[tail], digit(len(text) - 1)}
		n.padding = 3 - tail
		text = text[:len(text)-1]
	}
	if offset > 0 {
		n.before = edge{[]byte{1: 0b001111, 2: 0b000011}[offset], digit(offset)}
		text = text[offset+1:]
	}
	n.text = text
	return n
}

func inUTF16(s string) []string {
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		little = append(little, byte(unit), byte(unit>>8))
		big = append(big, byte(unit>>8), byte(unit))
	}
	if len(little) < Shortest {
		return nil
	}
	return []string{string(little), string(big)}
}

func unquote(quoted []byte) string { return string(quoted[1 : len(quoted)-1]) }

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
