// Package content turns the body of an HTTP message into bytes and text: it
// undoes content codings and honours charsets.
package content

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const (
	maxCodings    = 5
	maxZstdWindow = 128 << 20 // as the zstd command allows

	// trustedHint is how much of a size hint is allocated before any of it has
	// arrived: the answer to HEAD announces a body that never comes.
	trustedHint = 64 << 10
)

// A TooLargeError reports a body that is over the limit after decoding.
type TooLargeError struct {
	Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the body is larger than the limit of %d bytes", e.Limit)
}

// Read returns body with its codings undone, or a *[TooLargeError] as soon as
// that is more than limit bytes. sizeHint is the Content-Length, or negative.
func Read(body io.Reader, contentEncoding string, sizeHint, limit int64) ([]byte, error) {
	r, err := decode(body, contentEncoding, limit)
	if err != nil {
		return nil, err
	}
	r = &limitReader{r: r, limit: limit}
	hint := min(sizeHint, limit, math.MaxInt32-1)
	if hint < 0 {
		hint = 512
	}
	buf := make([]byte, 0, min(hint, trustedHint)+1) // one more, to see the end without growing
	for {
		n, err := r.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		switch {
		case err == io.EOF:
			return buf, nil
		case err != nil:
			return nil, err
		case len(buf) < cap(buf):
		case int64(len(buf)) <= hint:
			buf = slices.Grow(buf, int(hint)+1-len(buf))
		default:
			buf = slices.Grow(buf, int(min(int64(max(len(buf), 512)), limit-int64(len(buf))))+1)
		}
	}
}

// Decoder returns body with its codings undone, for a stream. It reads nothing
// until it is read. Closing it closes body, if that can be closed.
func Decoder(body io.Reader, contentEncoding string) (io.ReadCloser, error) {
	r, err := decode(body, contentEncoding, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	if closer, ok := body.(io.Closer); ok {
		return struct {
			io.Reader
			io.Closer
		}{r, closer}, nil
	}
	return io.NopCloser(r), nil
}

// Encoding returns the Content-Encoding of header, whose lines form one list.
func Encoding(header http.Header) string { return strings.Join(header["Content-Encoding"], ", ") }

// Decodes reports whether [Read] and [Decoder] change a body that has this
// Content-Encoding. If one of its codings is unknown, they undo none.
func Decodes(contentEncoding string) bool { return len(codings(contentEncoding)) > 0 }

func codings(contentEncoding string) []string {
	var names []string
	for name := range strings.SplitSeq(strings.ToLower(contentEncoding), ",") {
		switch name = strings.TrimSpace(name); name {
		case "", "identity":
		case "gzip", "x-gzip", "deflate", "br", "zstd":
			names = append(names, name)
		default:
			return nil
		}
	}
	return names
}

func decode(r io.Reader, contentEncoding string, limit int64) (io.Reader, error) {
	names := codings(contentEncoding)
	if len(names) > maxCodings {
		return nil, fmt.Errorf("the body has more than %d content codings", maxCodings)
	}
	for i, name := range slices.Backward(names) {
		r = &layer{coding: name, source: bufio.NewReader(r)}
		if i > 0 { // an outer layer could expand without end to what decodes to nothing
			r = &limitReader{r: r, limit: limit, slack: trustedHint + limit/100}
		}
	}
	return r, nil
}

// A layer undoes one coding. It starts at the first Read, since decoders read
// their header at once and refuse an empty body.
type layer struct {
	coding  string
	source  *bufio.Reader
	decoder io.Reader
	err     error
}

func (l *layer) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	if l.decoder == nil {
		l.decoder, err = l.open()
	}
	if err == nil {
		if n, err = l.decoder.Read(p); errors.Is(err, gzip.ErrHeader) {
			err = io.EOF // padding after a whole gzip member, which browsers and curl accept
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("decoding the %s body: %w", l.coding, err)
	}
	l.err = err
	return n, err
}

func (l *layer) open() (io.Reader, error) {
	if _, err := l.source.Peek(1); err != nil {
		return nil, err
	}
	switch l.coding {
	case "br":
		return brotli.NewReader(l.source), nil
	case "zstd": // with a concurrency of 1 there is no goroutine, and so nothing to close
		return zstd.NewReader(l.source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	case "deflate": // servers send it with zlib's header and without
		if h, _ := l.source.Peek(2); len(h) == 2 && h[0]&0x0f == 8 && (int(h[0])<<8|int(h[1]))%31 == 0 {
			return zlib.NewReader(l.source)
		}
		return flate.NewReader(l.source), nil
	}
	return gzip.NewReader(l.source)
}

type limitReader struct {
	r                  io.Reader
	read, limit, slack int64
}

func (l *limitReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.read += int64(n); l.read-l.slack > l.limit {
		return 0, &TooLargeError{Limit: l.limit}
	}
	return n, err
}
