package reply

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/reprise/reprise/internal/content"
	"github.com/reprise/reprise/internal/exchange"
)

// Links points absolute links on other servers at the one that stands in for them.
type Links struct {
	From []string // origins or masks, perhaps with a path, and with no slash at the end
	To   string
}

// Rewrite changes the links in a reply that has not been sent yet.
func (l Links) Rewrite(r *Reply) {
	l.rewriteHeader(r.Header)
	if len(r.Body) > 0 && isText(r.Header) {
		r.setBody(l.rewrite(r.Body))
	}
}

// RewriteLive changes the links in a response as its body is read.
func (l Links) RewriteLive(response *http.Response) error {
	l.rewriteHeader(response.Header)
	if !isText(response.Header) || response.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	body, err := content.Decoder(response.Body, content.Encoding(response.Header))
	if err != nil {
		return err
	}
	response.Body, response.ContentLength = &rewriter{ReadCloser: body, links: l}, -1
	response.Header.Del("Content-Length")
	response.Header.Del("Content-Encoding")
	return nil
}

// isText reports whether a body is text that can be edited: whole, and in no unknown coding.
func isText(header http.Header) bool {
	encoding := content.Encoding(header)
	return (&exchange.Answer{Header: header}).DeclaresText() && header["Content-Range"] == nil &&
		(encoding == "" || encoding == "identity" || content.Decodes(encoding))
}

func (l Links) rewriteHeader(header http.Header) {
	for _, values := range header {
		for i, value := range values {
			values[i] = string(l.rewrite([]byte(value)))
		}
	}
}

func (l Links) rewrite(text []byte) []byte {
	escape := func(link string) string { return strings.ReplaceAll(link, "/", `\/`) } // as JSON may
	for _, from := range l.From {
		text = replaceLinks(text, from, l.To)
		if escaped := escape(from); escaped != from {
			text = replaceLinks(text, escaped, escape(l.To))
		}
	}
	return text
}

func replaceLinks(text []byte, from, to string) []byte {
	var out []byte
	for {
		before, after, found := bytes.Cut(text, []byte(from))
		switch {
		case !found && out == nil:
			return text
		case !found:
			return append(out, text...)
		case goesOn(after):
			out = append(append(out, before...), from...)
		default:
			out = append(append(out, before...), to...)
		}
		text = after
	}
}

// goesOn reports whether rest makes the name or port before it a longer one.
func goesOn(rest []byte) bool {
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ':') {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	c := rest[0]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '@'
}

// A rewriter holds back only an unfinished word, so a stream's events pass at once.
type rewriter struct {
	io.ReadCloser
	links       Links
	ready, held []byte
	err         error
}

func (r *rewriter) Read(p []byte) (n int, err error) {
	const longestWord = 1 << 20
	for len(r.ready) == 0 && r.err == nil && len(p) > 0 {
		n, r.err = r.ReadCloser.Read(p)
		r.held = append(r.held, p[:n]...)
		unfinished := n - 1 - bytes.LastIndexAny(p[:n], "\r\n \"'<>{}")
		if r.err != nil || len(r.held) > longestWord {
			unfinished = 0
		} else if unfinished == n {
			continue
		}
		end := len(r.held) - unfinished
		r.ready, r.held = r.links.rewrite(r.held[:end]), bytes.Clone(r.held[end:])
	}
	n = copy(p, r.ready)
	if r.ready = r.ready[n:]; len(r.ready) > 0 {
		return n, nil
	}
	return n, r.err
}
