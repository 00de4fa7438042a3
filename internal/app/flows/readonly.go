package flows

import (
	"net/http"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/hidden"
)

// holdReadOnly keeps a confined run from writing, unless that was granted.
func (s *session) holdReadOnly(live http.RoundTripper) http.RoundTripper {
	if s.MayWrite() {
		return live
	}
	for i, job := range s.jobs {
		env := flow.Environment{}
		if job.Environment != nil {
			env = *job.Environment
		}
		if hidden.In(&env).Protection == guard.Open {
			hidden.In(&env).Protection = guard.ReadOnly
		}
		s.jobs[i].Environment = &env
	}
	return readOnly{live}
}

// readOnly judges what no step does, such as the requests of a visited page.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	// Every MCP call is a POST, and its step has judged it by its method.
	if call := exchange.CallFrom(request.Context()); call == nil || call.Kind != exchange.KindMCP {
		if err := guard.ReadOnly.Check(request.Method, request.Header); err != nil {
			return nil, err
		}
	}
	return r.next.RoundTrip(request)
}
