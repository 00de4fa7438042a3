package runner

import (
	"slices"

	"github.com/reprise/reprise/internal/assert"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/printable"
)

// checkSpec holds a sealed answer to the OpenAPI specs, if the run has any.
// It comes before save, which takes its notes.
func (a *attempt) checkSpec(r *reply) {
	if a.Specs == nil || r.asked == nil {
		return
	}
	report := a.Specs.Check(conform.Exchange{
		Method: r.asked.real.method, URL: r.asked.real.url, ShownURL: r.call.Sealed().Request.URL,
		Real: r.real, Shown: r.shown, Veil: &a.veil, Recording: r.call.Save != nil,
	})
	a.findings, a.hits = append(a.findings, report.Findings...), append(a.hits, report.Hit)
	a.notes.Veiled = append(a.notes.Veiled, report.Veiled...)
}

func (a *attempt) breaksSpec() bool {
	return slices.ContainsFunc(a.findings, func(f conform.Finding) bool { return f.Verdict == assert.Broken })
}

// reportSpec serves a step in error too: a fault in the answer is often why a capture found nothing.
func (a *attempt) reportSpec(s *StepResult, reveal bool) {
	const longest = 500 // an enum may list thousands
	hidden.In(s).Hits = a.hits
	for _, f := range a.findings {
		check := Check{Kind: "openapi", Verdict: verdicts[f.Verdict], Message: f.Message, At: f.At}
		if !reveal {
			check.Message = a.masker.Hunt(check.Message)
		}
		if check.Message = printable.Cut(check.Message, longest); check.At.File == "" {
			check.At = a.request.at
		}
		if check.Verdict == Held {
			check.At.Text = ""
		}
		s.Checks = append(s.Checks, check)
	}
}
