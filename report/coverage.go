package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/runner"
)

const coverageName = "OpenAPI coverage"

// coverageOf returns nil for a run that had no spec.
func coverageOf(result *runner.Result) *conform.Coverage { return hidden.In(result).Coverage }

func percent(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) + "%" }

func coverageTotals(c *conform.Coverage) string {
	return fmt.Sprintf("%d of %s (%s), %d of %s", c.Operations.Covered, count(c.Operations.Total, "operation"), percent(c.Percent()),
		c.Responses.Covered, count(c.Responses.Total, "documented response"))
}

// shortfall says that a run has covered too little, or returns "".
func shortfall(c *conform.Coverage) string {
	if !c.Short() {
		return ""
	}
	return coverageName + " is " + percent(c.Percent()) + ", want at least " + percent(c.Minimum)
}

// coverageGaps returns at most limit lines of what was missed, operations that
// were never called first, and then how many more there are.
func coverageGaps(c *conform.Coverage, limit int) []string {
	var uncalled, unseen []string
	for _, gap := range c.Missed {
		name := gap.Method + " " + gap.Path
		if c.Specs > 1 {
			name += " in " + gap.Spec
		}
		if gap.Called {
			unseen = append(unseen, "never answered "+strings.Join(gap.Responses, ", ")+": "+name)
		} else {
			uncalled = append(uncalled, "never called: "+name)
		}
	}
	lines := slices.Concat(uncalled, unseen)
	if more := len(lines) - limit; more > 0 {
		return append(lines[:limit], fmt.Sprintf("and %d more; --verbose and --json list all", more))
	}
	return lines
}

// mostGaps is how many lines of coverageGaps a log gets.
const mostGaps = 20

func (p *page) coverage(c *conform.Coverage, all bool) {
	if c == nil {
		return
	}
	limit := mostGaps
	if all {
		limit = len(c.Missed)
	}
	p.put(bold, coverageName)
	p.line(plain, ": ", coverageTotals(c))
	for _, line := range coverageGaps(c, limit) {
		p.line(dim, "  ", line)
	}
	p.line(plain)
}

func (d *document) coverage() {
	c := coverageOf(d.result)
	if c == nil {
		return
	}
	d.add(`<section id="coverage"><h2>%s</h2><p>%s</p>`+"\n", coverageName, coverageTotals(c))
	if c.Short() {
		d.add(`<p class="note bad">%s</p>`+"\n", shortfall(c))
	}
	if len(c.Missed) > 0 {
		d.add("<details><summary>What was missed</summary><ul>\n")
		for _, line := range coverageGaps(c, len(c.Missed)) {
			d.add("<li>%s</li>\n", line)
		}
		d.add("</ul></details>\n")
	}
	d.add("</section>\n")
}

func (m *markdown) coverage(c *conform.Coverage) {
	if c == nil {
		return
	}
	entries := []string{coverageTotals(c) + "\n\n"}
	for _, line := range coverageGaps(c, len(c.Missed)) {
		entries = append(entries, "- "+codeSpan(line)+"\n")
	}
	m.list("### "+coverageName+"\n\n", entries)
}

type jsonCoverage struct {
	Coverage     float64   `json:"coverage"`
	Minimum      float64   `json:"minimum"`
	BelowMinimum bool      `json:"belowMinimum"`
	Operations   jsonCount `json:"operations"`
	Responses    jsonCount `json:"responses"`
	Missed       []jsonGap `json:"missed"`
}

type jsonCount struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

type jsonGap struct {
	Spec      string   `json:"spec"`
	Method    string   `json:"method"`
	Path      string   `json:"path"`
	ID        string   `json:"operationId,omitempty"`
	Called    bool     `json:"called"`
	Responses []string `json:"responses,omitempty"`
}

func newJSONCoverage(c *conform.Coverage) *jsonCoverage {
	if c == nil {
		return nil
	}
	missed := make([]jsonGap, len(c.Missed))
	for i, gap := range c.Missed {
		missed[i] = jsonGap(gap)
	}
	return &jsonCoverage{c.Percent(), c.Minimum, c.Short(), jsonCount(c.Operations), jsonCount(c.Responses), missed}
}
