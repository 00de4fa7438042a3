package report

import (
	"bytes"
	"encoding/json"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/extra"
	"github.com/reprise/reprise/runner"
)

const (
	bodyBudget   = 8 << 20 // characters of bodies, for the steps that passed and again for the others
	shortestBody = 200
	openFailures = 3 // how many show their exchange at first
)

// bodyLimit shares the budget among steps, so that a large run still opens quickly.
func bodyLimit(steps int) int { return max(bodyBudget/(2*max(steps, 1)), shortestBody) }

func allSteps(result *runner.Result) iter.Seq2[*runner.FlowResult, *runner.StepResult] {
	return func(yield func(*runner.FlowResult, *runner.StepResult) bool) {
		for _, f := range result.Flows {
			for _, step := range f.Steps {
				if !yield(f, step) {
					return
				}
			}
		}
	}
}

func (d *document) failures() {
	total, n := d.totals.Failed+d.totals.Errored, 0
	if total == 0 {
		return
	}
	d.add(`<section id="failures" class="group"><h2>Failures</h2>` + "\n")
	for f, step := range allSteps(d.result) {
		if !extra.WentWrong(step.Status) {
			continue
		}
		n++
		d.add(`<article id="failure-%d" class="item card bad" tabindex="-1"><h3><b class="tag">%s</b> <span class="dim">%s ›</span> %s</h3>`,
			n, step.Status, title(f), step.Name)
		for _, c := range step.Checks {
			if c.Verdict == runner.Broken {
				d.broken(c)
			}
		}
		if e := step.Error; e != nil {
			d.fault(fault{e.At, e.Message, e.Details})
		}
		if step.Hint != "" {
			d.add(`<pre class="note">%s</pre>`, block(step.Hint))
		}
		if step.Request != nil || step.Response != nil {
			d.add(`<details%s><summary>Request and response</summary>`, when(n <= openFailures, " open"))
			d.exchange(step, bodyLimit(total))
			d.add(`</details>`)
		}
		d.add("</article>\n")
	}
	d.add("</section>\n")
}

func when(condition bool, m markup) markup {
	if condition {
		return m
	}
	return ""
}

func (d *document) fault(f fault) {
	d.add(`<p class="message">%s</p>`, block(f.message))
	if f.at.File != "" {
		d.add(`<figure><figcaption>%s</figcaption>`, f.at)
		if line, marks := excerpt(f.at); line != "" {
			d.add(`<pre class="source">%s`+"\n"+`<b aria-hidden="true">%s</b></pre>`, line, marks)
		}
		d.add(`</figure>`)
	}
	if len(f.details) > 0 {
		d.add(`<pre>%s</pre>`, block(strings.Join(f.details, "\n")))
	}
}

// broken draws a check's values as a diff in place of its details, unless its
// message holds them, or one was cut and would differ from there on.
func (d *document) broken(c runner.Check) {
	whole := func(value string) bool { return value != "" && !strings.HasSuffix(value, `…"`) }
	want, got := valueLines(c.Want), valueLines(c.Got)
	if !strings.HasSuffix(c.Kind, "equals") || !whole(c.Want) || !whole(c.Got) ||
		len(want) == 1 && len(got) == 1 && strings.Contains(c.Message, c.Want) && strings.Contains(c.Message, c.Got) {
		d.fault(fault{c.At, c.Message, c.Details})
		return
	}
	d.fault(fault{at: c.At, message: c.Message})
	d.add(`<figure><figcaption>− want, + got</figcaption><pre class="diff">`)
	for _, line := range diffLines(want, got) {
		switch line.sign {
		case '-':
			d.add(`<del>- %s</del>`, line.text)
		case '+':
			d.add(`<ins>+ %s</ins>`, line.text)
		default:
			d.add(`<span>  %s</span>`, line.text)
		}
	}
	d.add(`</pre></figure>`)
}

// exchange draws what a step sent and received, and the checks that held.
func (d *document) exchange(step *runner.StepResult, limit int) {
	d.add(`<div class="exchange">`)
	if r := step.Request; r != nil {
		head := r.Method + " " + r.URL
		for _, url := range step.Redirects {
			head += "\nredirected to " + url
		}
		d.message("Request", head, r.Headers, bodyText(r.Body), limit)
	}
	if r := step.Response; r != nil {
		label := "Response"
		if step.Replayed {
			label += ", replayed"
		}
		d.message(label, strconv.Itoa(r.Status), r.Headers, bodyText(r.Body)+streamText(r), limit)
	}
	var held []string
	for _, c := range step.Checks {
		if c.Verdict == runner.Held {
			held = append(held, "✓ "+c.Message)
		}
	}
	if held != nil {
		d.add(`<pre class="held">%s</pre>`, block(strings.Join(held, "\n")))
	}
	d.add(`</div>`)
}

func (d *document) message(label, head string, headers []runner.Header, body string, limit int) {
	var lines strings.Builder
	for _, h := range headers {
		lines.WriteString(h.Name + ": " + h.Value + "\n")
	}
	d.add(`<figure><figcaption>%s</figcaption><pre><b>%s</b><i>%s</i>%s</pre></figure>`,
		label, block(head), block(lines.String()), block(shorten(body, limit, truncated)))
}

func bodyText(body *runner.Body) string {
	switch {
	case body == nil:
		return ""
	case body.Cut:
		return body.Text + truncated
	case body.JSON:
		return indented(body.Text)
	}
	return body.Text
}

// indented leaves alone a value so deep that its indents would dwarf it.
func indented(value string) string {
	depth, size := 0, 0
	for _, c := range []byte(value) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		size += depth
	}
	var b bytes.Buffer
	if size > 32*len(value) || json.Indent(&b, []byte(value), "", "  ") != nil {
		return value
	}
	return b.String()
}

func streamText(r *runner.Response) string {
	var p page
	p.stream("", r)
	return string(p.buf)
}

var maskPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*\*\*(?:[\w.-]+\*\*\*)?`) })

// block escapes text but for its line ends, and highlights its masks.
func block(text string) markup {
	lines := splitLines(text)
	for i, line := range lines {
		lines[i] = string(escapeHTML(strings.ReplaceAll(line, "\t", "    ")))
		if strings.Contains(line, "***") {
			lines[i] = maskPattern().ReplaceAllString(lines[i], "<mark>$0</mark>")
		}
	}
	return markup(strings.Join(lines, "\n"))
}
