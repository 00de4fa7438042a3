package app

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/drift"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/traffic"
)

func differenceLine(d shape.Difference) string {
	line := fmt.Sprintf("%-8s %s", d.Kind, d.Text)
	if d.NewFields != nil {
		line += "; a possible leak"
	}
	return line
}

func (p page) differences(differences []shape.Difference) {
	const most = 50
	for _, d := range differences[:min(len(differences), most)] {
		p.line("  " + differenceLine(d))
	}
	if len(differences) > most {
		p.line(fmt.Sprintf("  and %d more, which --json lists", len(differences)-most))
	}
}

func (p page) subject(label string, s drift.Subject) {
	line := fmt.Sprintf("%-7s %s", label, s.Request)
	if s.User != nil {
		line += " as " + s.User.ID
	}
	if s.Count > 1 {
		line += fmt.Sprintf(", %d times", s.Count)
	}
	p.line(line + " [" + s.ID + "]")
}

func (p page) notes(label string, notes []drift.Note) (count int) {
	for _, n := range notes {
		p.subject(label, n.Subject)
		p.line("  " + n.Reason)
		count += n.Count
	}
	return count
}

// PrintDrift prints the report of a drift.
func PrintDrift(system System, r *drift.Report, json bool) error {
	if json {
		return system.printJSON(r)
	}
	out := page{bufio.NewWriter(system.Stdout)}
	skipped, failed := out.notes("skipped", r.Skipped), out.notes("FAILED", r.Failed)
	for _, c := range r.Changed {
		out.subject("CHANGED", c.Subject)
		out.differences(c.Differences)
	}
	noun := "requests"
	if r.Total == 1 {
		noun = "request"
	}
	changed := r.Total - r.Identical - skipped - failed
	out.line(fmt.Sprintf("%d %s: %d identical, %d changed, %d skipped, %d failed (%d ms)", r.Total, noun, r.Identical, changed, skipped, failed, r.DurationMs))
	if r.Identical+changed == 0 {
		out.line("nothing was compared")
	}
	if r.LoginFailed {
		out.line("a login failed, so its user's requests were not compared")
	}
	if r.Checkpoint == drift.CheckpointRestored {
		out.line("the checkpoint was restored")
	}
	return out.Flush()
}

// PrintCassetteDiff prints how two cassettes differ.
func PrintCassetteDiff(system System, d *CassetteDiff, json bool) error {
	if json {
		return system.printJSON(d)
	}
	out := page{bufio.NewWriter(system.Stdout)}
	list := func(label, side string, changes []LineChange) {
		for _, c := range changes {
			by := strings.TrimPrefix(recordedBy(c.Flow, c.Step, 0), "-")
			out.line(fmt.Sprintf("%-7s %s [%s line %d] %s", label, c.Request, side, cmp.Or(c.NewLine, c.OldLine), by))
			out.differences(c.Differences)
		}
	}
	list("CHANGED", "new", d.Changed)
	list("ADDED", "new", d.Added)
	list("REMOVED", "old", d.Removed)
	out.line(fmt.Sprintf("%d identical, %d changed, %d added, %d removed", d.Identical, len(d.Changed), len(d.Added), len(d.Removed)))
	if d.Identical+len(d.Changed) == 0 {
		out.line("nothing was compared")
	}
	return out.Flush()
}

// PrintOutgoing prints what a resend is about to send, with its body as it is.
func PrintOutgoing(stream Stream, r Outgoing) error {
	out := page{bufio.NewWriter(stream)}
	out.line("# to " + r.Destination)
	out.message(r.Method+" "+r.URL, r.Headers, "")
	out.line("")
	for line := range strings.Lines(r.Body) {
		out.line(line)
	}
	if r.Masks != nil {
		out.line("# these masks are sent as they stand, in place of their secrets: " + strings.Join(r.Masks, " "))
	}
	return out.Flush()
}

// PrintResent prints the old answer, the new one and their differences.
func PrintResent(system System, r *Resent, json bool) error {
	if json {
		return system.printJSON(r)
	}
	out := page{bufio.NewWriter(system.Stdout)}
	answer := func(title string, a Answered) {
		header := http.Header{}
		if a.ContentType != "" {
			header.Set("Content-Type", a.ContentType)
		}
		out.line("")
		out.message(fmt.Sprintf("# %s: %d %s", title, a.Status, http.StatusText(a.Status)), header, a.Body)
	}
	answer("recorded", r.Old)
	answer("now", r.New)
	if out.line(""); r.Differences == nil {
		out.line("# the status and the body are the same")
	} else {
		out.line("# differences")
		out.differences(r.Differences)
	}
	return out.Flush()
}

// PrintAudit prints a row for each attempt, or their whole entries as JSON.
func PrintAudit(system System, entries []*audit.Entry, json bool) error {
	switch {
	case json:
		return system.printJSON(entries)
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
func PrintSavedTest(system System, saved *SavedTest, json bool) error {
	if json {
		return system.printJSON(saved)
	}
	_, err := fmt.Fprintf(system.Stdout, "wrote %s\nset %s, then: %s\n", printable.Line(saved.File), strings.Join(saved.Env, " and "), command("run", saved.File))
	return err
}

func notedLine(e *traffic.Entry) string {
	line := fmt.Sprintf("noted %s %s %d", e.Method, e.Path, e.Status)
	if e.User != nil {
		line += " as " + e.User.ID
	}
	return line + " [" + e.ID + "]"
}
