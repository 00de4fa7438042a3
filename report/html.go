package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // the page's style and script
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

var (
	//go:embed html.css
	htmlStyle string
	//go:embed html.js
	htmlScript string
)

// HTML writes one page that loads nothing else, and whose content security
// policy allows only its own style and script. Only the filter needs the script.
// Passed steps show their exchanges.
func HTML(w io.Writer, result *runner.Result) error {
	// A browser hashes these after it has dropped the CRs of a Windows checkout.
	css, script := strings.ReplaceAll(htmlStyle, "\r", ""), strings.ReplaceAll(htmlScript, "\r", "")
	d := &document{w: bufio.NewWriter(w), result: result, totals: result.Summary()}
	d.add(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s · reprise</title>
<style>%s</style>
`, sourceHash(css), sourceHash(script), verdict(result), markup(css))
	d.summary()
	d.add(filterBar + "<main>\n")
	d.failures()
	d.gaps()
	d.coverage()
	d.flows()
	d.add("</main>\n<footer>Run %s. Known secrets are masked.</footer>\n<script>%s</script>\n</html>\n", result.ID, markup(script))
	return d.w.Flush()
}

const filterBar = `<search id="filter" hidden>
<input id="query" type="search" aria-label="Filter steps" placeholder="Filter by name, URL or body (press /)" autocomplete="off">
<div role="radiogroup" aria-label="Status">
<label><input type="radio" name="status" value="" checked>All</label>
<label><input type="radio" name="status" value="bad">Not passed</label>
<label><input type="radio" name="status" value="gap">Not checked</label>
<label><input type="radio" name="status" value="skipped">Skipped</label>
<label><input type="radio" name="status" value="passed">Passed</label>
</div>
<output id="shown"></output>
</search>
`

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// markup is HTML that is already safe.
type markup string

func escapeHTML(text string) markup { return markup(html.EscapeString(printable.Line(text))) }

// A document is a page being written. It does without html/template, whose
// package init every command would pay for.
type document struct {
	w      *bufio.Writer // keeps the first error for Flush
	result *runner.Result
	totals runner.Summary
}

// add escapes each argument that is not a number or [markup].
func (d *document) add(format markup, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case markup, int, float64:
		default:
			args[i] = escapeHTML(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(d.w, string(format), args...)
}

// verdict sums a run up in a few words.
func verdict(result *runner.Result) string {
	s := result.Summary()
	switch reason := unfinished(result); {
	case reason != "":
		return strings.ToUpper(reason[:1]) + reason[1:]
	case s.Failed+s.Errored > 0:
		return fmt.Sprintf("%d of %s did not pass", s.Failed+s.Errored, count(s.Steps, "step"))
	case coverageOf(result).Short():
		return shortfall(coverageOf(result))
	}
	words := count(s.Passed, "step") + " passed"
	if s.NotChecked > 0 {
		words += ", " + count(s.NotChecked, "check") + " not checked"
	}
	if len(result.NotRun) > 0 {
		words += ", " + count(len(result.NotRun), "flow") + " not run"
	}
	return words
}

// tone is "bad", "gap" for a pass that left something out, or "passed".
func tone(result *runner.Result) string {
	switch {
	case result.Status() != runner.Passed:
		return "bad"
	case result.Summary().NotChecked+len(result.NotRun) > 0:
		return "gap"
	}
	return "passed"
}

func (d *document) summary() {
	s := d.totals
	d.add(`<header class="%s"><p class="brand">reprise report</p><h1>%s</h1>`+"\n", tone(d.result), verdict(d.result))
	d.add(`<p class="dim">%s · %s · %s · <time datetime="%s">%s</time></p>`+"\n<dl>", count(s.Flows, "flow"), count(s.Steps, "step"),
		elapsed(d.result.Duration), timestamp(d.result.StartedAt), d.result.StartedAt.UTC().Format(time.DateTime+" UTC"))
	for _, tile := range []struct {
		n                     int
		class, label, section string
	}{
		{s.Passed, "passed", "Passed", "flows"},
		{s.Failed, "bad", "Failed", "failures"},
		{s.Errored, "bad", "Errors", "failures"},
		{s.Skipped, "skipped", "Skipped", "flows"},
		{s.NotChecked, "gap", "Not checked", "not-checked"},
		{len(d.result.NotRun), "gap", "Flows not run", "not-run"},
	} {
		if tile.n == 0 {
			d.add(`<div class="zero"><dt>%s</dt><dd>0</dd></div>`, tile.label)
		} else {
			d.add(`<div class="%s"><dt><a href="#%s">%s</a></dt><dd>%d</dd></div>`, tile.class, tile.section, tile.label, tile.n)
		}
	}
	d.add("</dl>\n")
	for _, warning := range d.result.Warnings {
		d.add(`<p class="note gap">Warning: %s</p>`+"\n", warning)
	}
	d.add("</header>\n")
}

// gaps lists what a pass says nothing about.
func (d *document) gaps() {
	if len(d.result.NotRun) > 0 {
		d.add(`<section id="not-run" class="group"><h2>Not run</h2><p class="dim">These flows were never recorded. Record them with --record.</p>` + "\n")
		for _, file := range d.result.NotRun {
			d.add(`<article class="item card gap"><h3><b class="tag">Not run</b> %s</h3></article>`+"\n", file)
		}
		d.add("</section>\n")
	}
	if d.totals.NotChecked == 0 {
		return
	}
	d.add(`<section id="not-checked" class="group"><h2>Not checked</h2><p class="dim">These checks did not run, so they neither passed nor failed.</p>` + "\n")
	for f, step := range allSteps(d.result) {
		if checks := notChecked(step); checks != nil {
			d.add(`<article class="item card gap"><h3><b class="tag">Not checked</b> <span class="dim">%s ›</span> %s</h3>`, title(f), step.Name)
			for _, c := range checks {
				d.fault(fault{c.At, c.Message, c.Details})
			}
			d.add("</article>\n")
		}
	}
	d.add("</section>\n")
}
