package sending

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/drift"
	"github.com/reprise/reprise/internal/printable"
)

func subject(p app.Page, label string, s drift.Subject) {
	line := fmt.Sprintf("%-7s %s", label, s.Request)
	if s.User != nil {
		line += " as " + s.User.ID
	}
	if s.Count > 1 {
		line += fmt.Sprintf(", %d times", s.Count)
	}
	p.Line(line + " [" + s.ID + "]")
}

func notes(p app.Page, label string, notes []drift.Note) (count int) {
	for _, n := range notes {
		subject(p, label, n.Subject)
		p.Line("  " + n.Reason)
		count += n.Count
	}
	return count
}

// PrintDrift prints the report of a drift.
func PrintDrift(system app.System, r *drift.Report, json bool) error {
	if json {
		return system.PrintJSON(r)
	}
	out := app.NewPage(system.Stdout)
	skipped, failed := notes(out, "skipped", r.Skipped), notes(out, "FAILED", r.Failed)
	for _, c := range r.Changed {
		subject(out, "CHANGED", c.Subject)
		out.Differences(c.Differences)
	}
	noun := "requests"
	if r.Total == 1 {
		noun = "request"
	}
	changed := r.Total - r.Identical - skipped - failed
	out.Line(fmt.Sprintf("%d %s: %d identical, %d changed, %d skipped, %d failed (%d ms)", r.Total, noun, r.Identical, changed, skipped, failed, r.DurationMs))
	if r.Identical+changed == 0 {
		out.Line("nothing was compared")
	}
	if r.LoginFailed {
		out.Line("a login failed, so its user's requests were not compared")
	}
	if r.Checkpoint == drift.CheckpointRestored {
		out.Line("the checkpoint was restored")
	}
	return out.Flush()
}

// PrintOutgoing prints what a resend is about to send, with its body as it is.
func PrintOutgoing(stream app.Stream, r Outgoing) error {
	out := app.NewPage(stream)
	out.Line("# to " + r.Destination)
	out.Message(r.Method+" "+r.URL, r.Headers, "")
	out.Line("")
	for line := range strings.Lines(r.Body) {
		out.Line(line)
	}
	if r.Masks != nil {
		out.Line("# these masks are sent as they stand, in place of their secrets: " + strings.Join(r.Masks, " "))
	}
	return out.Flush()
}

// PrintResent prints the old answer, the new one and their differences.
func PrintResent(system app.System, r *Resent, json bool) error {
	if json {
		return system.PrintJSON(r)
	}
	out := app.NewPage(system.Stdout)
	answer := func(title string, a Answered) {
		header := http.Header{}
		if a.ContentType != "" {
			header.Set("Content-Type", a.ContentType)
		}
		out.Line("")
		out.Message(fmt.Sprintf("# %s: %d %s", title, a.Status, http.StatusText(a.Status)), header, a.Body)
	}
	answer("recorded", r.Old)
	answer("now", r.New)
	if out.Line(""); r.Differences == nil {
		out.Line("# the status and the body are the same")
	} else {
		out.Line("# differences")
		out.Differences(r.Differences)
	}
	return out.Flush()
}

// PrintAudit prints a row for each attempt, or their whole entries as JSON.
func PrintAudit(system app.System, entries []*audit.Entry, json bool) error {
	switch {
	case json:
		return system.PrintJSON(entries)
	case len(entries) == 0:
		_, err := fmt.Fprintln(system.Stderr, "nothing has been sent to a destination from this project")
		return err
	}
	table := tabwriter.NewWriter(system.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STARTED\tACTOR\tSOURCE\tTO\tREQUEST\tOUTCOME")
	for _, e := range entries {
		outcome := strings.TrimSuffix(e.Status+": "+e.Reason, ": ")
		if e.Response != nil {
			outcome = fmt.Sprint(outcome, " ", e.Response.Status)
		}
		request := cmp.Or(strings.TrimSpace(e.Method+" "+printable.Cut(e.Path, 120)), "-")
		cells := []string{e.StartedAt.Format(time.RFC3339), cmp.Or(e.Actor.Name, e.Actor.Kind), e.Source, e.Destination, request, outcome}
		for i := range cells {
			cells[i] = printable.Line(cells[i])
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// PrintSavedTest prints where a flow was written, and what it needs.
func PrintSavedTest(system app.System, saved *SavedTest, json bool) error {
	if json {
		return system.PrintJSON(saved)
	}
	_, err := fmt.Fprintf(system.Stdout, "wrote %s\nset %s, then: %s\n", printable.Line(saved.File), strings.Join(saved.Env, " and "), app.Command("run", saved.File))
	return err
}
