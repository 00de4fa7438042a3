package report

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/runner"
)

// openSteps is the size of run above which flows that passed start closed.
const openSteps = 200

// A span is a stretch of time.
type span struct{ from, to time.Time }

func spanOf(steps ...*runner.StepResult) span {
	var s span
	for _, step := range steps {
		if step.Status == runner.Skipped || step.Duration == 0 && !step.Replayed {
			continue
		}
		if s.from.IsZero() || step.StartedAt.Before(s.from) {
			s.from = step.StartedAt
		}
		if end := step.StartedAt.Add(step.Duration); end.After(s.to) {
			s.to = end
		}
	}
	return s
}

// bar draws part within whole. It is SVG because the policy allows no style attribute.
func bar(part, whole span) markup {
	const thinnest = 0.8 // percent
	length := float64(whole.to.Sub(whole.from))
	if part.from.IsZero() || length <= 0 {
		return `<svg aria-hidden="true"></svg>`
	}
	width := max(100*float64(part.to.Sub(part.from))/length, thinnest)
	left := min(100*float64(part.from.Sub(whole.from))/length, 100-width)
	return markup(fmt.Sprintf(`<svg aria-hidden="true"><rect x="%.1f%%" width="%.1f%%" height="8" rx="2"/></svg>`, left, width))
}

// fine is elapsed, with decimals for what is quick.
func fine(d time.Duration) string {
	if d > 0 && d < 10*time.Millisecond {
		return fmt.Sprintf("%.2fms", d.Seconds()*1000)
	}
	return elapsed(d)
}

// classOf is the class that gives a row its colour, and that the filter picks it by.
func classOf(status runner.Status, notChecked int) string {
	class := string(status)
	if extra.WentWrong(status) {
		class = "bad"
	}
	if notChecked > 0 {
		class += " gap"
	}
	return class
}

func uncheckedIn(f *runner.FlowResult) (n int) {
	for _, step := range f.Steps {
		n += step.NotChecked()
	}
	return n
}

// gapTag goes before a name, where a long one cannot push it out of sight.
func gapTag(notChecked int) markup {
	if notChecked == 0 {
		return ""
	}
	return markup(fmt.Sprintf(`<b class="tag gap">%d not checked</b> `, notChecked))
}

// flows draws the waterfall. A step that did not pass links to its failure.
func (d *document) flows() {
	d.add(`<section id="flows" class="group"><h2>Flows</h2><p class="dim">A flow's bar is its place in the run, and a step's is its place in the flow.</p>` + "\n")
	run, failures := span{d.result.StartedAt, d.result.StartedAt.Add(d.result.Duration)}, 0
	for _, f := range d.result.Flows {
		whole, status, unchecked, source := spanOf(f.Steps...), f.Status(), uncheckedIn(f), f.File
		if f.Env != "" {
			source += " · " + f.Env
		}
		d.add(`<details class="flow group"%s><summary class="row %s"><b class="tag">%s</b><span>%s<b>%s</b> <small>%s</small></span>%s<small>%s</small></summary>`+"\n",
			when(d.totals.Steps <= openSteps || extra.WentWrong(status), " open"), classOf(status, unchecked), status, gapTag(unchecked), title(f), source, bar(whole, run), fine(f.Duration))
		for _, step := range f.Steps {
			class := classOf(step.Status, step.NotChecked())
			switch {
			case extra.WentWrong(step.Status):
				failures++
				d.add(`<a class="item step row %s" href="#failure-%d">`, class, failures)
				d.row(step, whole)
				d.add("</a>\n")
			case step.Request == nil && step.Response == nil && len(step.Checks) == step.NotChecked():
				d.add(`<div class="item step row %s">`, class)
				d.row(step, whole)
				d.add("</div>\n")
			default:
				d.add(`<details class="item step %s"><summary class="row">`, class)
				d.row(step, whole)
				d.add(`</summary>`)
				d.exchange(step, bodyLimit(d.totals.Passed))
				d.add("</details>\n")
			}
		}
		d.add("</details>\n")
	}
	d.add("</section>\n" + `<p id="nothing" hidden>Nothing matches. Press Escape to clear the filter.</p>` + "\n")
}

func (d *document) row(step *runner.StepResult, flow span) {
	const longestURL = 200
	about, took := step.SkipReason, ""
	if step.Replayed && step.Duration == 0 {
		took = "replayed" // a replay measures no time
	} else if step.Status != runner.Skipped {
		took = fine(step.Duration)
	}
	if r := step.Request; r != nil {
		about = r.Method + " " + shorten(r.URL, longestURL, ellipsis)
	}
	if step.Attempts > 1 {
		about = count(step.Attempts, "attempt") + " · " + about
	}
	d.add(`<b class="tag">%s</b><span>%s%s <small>%s</small></span>%s<small>%s</small>`,
		step.Status, gapTag(step.NotChecked()), step.Name, about, bar(spanOf(step), flow), took)
}
