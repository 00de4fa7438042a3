package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/masking"
)

// A closedAtEnd fails once it has been read to its end, as a server's body does after the answer has started.
type closedAtEnd struct{ io.Reader }

func (c *closedAtEnd) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil {
		c.Reader = iotest.ErrReader(http.ErrBodyReadAfterClose)
	}
	return n, err
}

func TestABodyCanBeReadAgain(t *testing.T) {
	for _, sent := range []string{"fits", "is over the limit"} {
		relay := &Relay{Live: http.DefaultTransport, Limit: 4, Execution: &exchange.Execution{Masker: masking.New(masking.Rules{})}}
		request := httptest.NewRequest(http.MethodPost, "/", &closedAtEnd{strings.NewReader(sent)})
		if err := relay.cue(request, &passage{origin: "http://shop.test", target: "/"}); err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(request.Body); string(got) != sent || err != nil {
			t.Errorf("the body is %q (%v), want %q", got, err, sent)
		}
	}
}
