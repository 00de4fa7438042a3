package report

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/runner"
)

// saying returns a run in which every text is text.
func saying(text string) *runner.Result {
	at := flow.Location{File: "f" + text, Line: 1, Column: 1, Text: "t" + text}
	headers, body, details := []runner.Header{{Name: text, Value: text}}, &runner.Body{Text: text}, []string{text}
	step := func(status runner.Status, verdict runner.Verdict) *runner.StepResult {
		return &runner.StepResult{
			Name: text, Status: status, SkipReason: text, Hint: "h\n" + text, Redirects: details,
			Request:  &runner.Request{Method: text, URL: text, Headers: headers, Body: body, Curl: text},
			Response: &runner.Response{Headers: headers, Body: body, Messages: details},
			Checks:   []runner.Check{{Kind: text, Verdict: verdict, Message: text, Details: details, At: at}},
		}
	}
	steps := []*runner.StepResult{step(runner.Failed, runner.Broken), step(runner.Passed, runner.Held), step(runner.Passed, runner.NotChecked)}
	return &runner.Result{ID: text, NotRun: details, Warnings: details, Flows: []*runner.FlowResult{{Name: text, File: text, Env: text, Steps: steps}}}
}

func awkwardText() *rapid.Generator[string] {
	pieces := []string{"<script>", "</pre>", "<!--", `"`, "&", "\n", "\r", " ", "\u200b", "::error::", "##[", "#", "`", "```", "|", `\`, "%s", "\xff", "a"}
	return rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
}

func TestTextMakesNoElements(t *testing.T) {
	tags := func(t rapid.TB, text string) (list []string) {
		for tokens := html.NewTokenizer(strings.NewReader(render(t, HTML, saying(text)))); tokens.Next() != html.ErrorToken; {
			if token := tokens.Token(); token.Type != html.TextToken {
				list = append(list, token.String())
			}
		}
		return list
	}
	want := tags(t, "a")
	rapid.Check(t, func(t *rapid.T) {
		if got := tags(t, awkwardText().Draw(t, "text")); !slices.Equal(got, want) {
			t.Fatalf("the tags are %q", got)
		}
	})
}

func TestHTMLDrawsDifferences(t *testing.T) {
	check := runner.Check{Kind: "body.equals", Verdict: runner.Broken, Want: `{"b":1,"a":"<"}`, Got: `{"a":"<","b":2}`}
	page := render(t, HTML, resultOf(&runner.StepResult{Status: runner.Failed, Checks: []runner.Check{check}}))
	contains(t, page, `<span>    &#34;a&#34;: &#34;&lt;&#34;</span><del>-   &#34;b&#34;: 1</del><ins>+   &#34;b&#34;: 2</ins><span>  }</span>`)
}

func TestHTMLTellsADifferenceOnce(t *testing.T) {
	for got, drawn := range map[string]bool{`[1,3]`: true, `"[1,3,4…"`: false} {
		check := runner.Check{Kind: "body.equals", Verdict: runner.Broken, Want: `[1,2]`, Got: got, Details: []string{"in words"}}
		page := render(t, HTML, resultOf(&runner.StepResult{Status: runner.Failed, Checks: []runner.Check{check}}))
		if strings.Contains(page, "<ins>") != drawn || strings.Contains(page, "in words") == drawn {
			t.Errorf("%s: want a diff (%t) or else the details", got, drawn)
		}
	}
}

func TestNotCheckedGoesBeforeALongName(t *testing.T) {
	step := &runner.StepResult{Name: "long", Status: runner.Passed, Checks: []runner.Check{{Verdict: runner.NotChecked}}}
	contains(t, render(t, HTML, resultOf(step)), `<span><b class="tag gap">1 not checked</b> long `)
}

func TestDiffLinesGivesBothSides(t *testing.T) {
	side := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 2*diffContext+1)
	rapid.Check(t, func(t *rapid.T) {
		want, got := side.Draw(t, "want"), side.Draw(t, "got")
		var before, after []string
		for _, line := range diffLines(want, got) {
			if line.sign != '+' {
				before = append(before, line.text)
			}
			if line.sign != '-' {
				after = append(after, line.text)
			}
		}
		if !slices.Equal(before, want) || !slices.Equal(after, got) {
			t.Fatalf("the sides are %q and %q", before, after)
		}
	})
}

func TestWaterfall(t *testing.T) {
	start := time.Unix(1, 0)
	contains(t, render(t, HTML, resultOf(
		&runner.StepResult{Status: runner.Passed, StartedAt: start, Duration: time.Second},
		&runner.StepResult{Status: runner.Passed, StartedAt: start.Add(time.Second), Duration: 3 * time.Second},
	)), `<rect x="0.0%" width="25.0%"`, `<rect x="25.0%" width="75.0%"`)
}

func TestLargeRunSharesItsBodies(t *testing.T) {
	step := &runner.StepResult{Status: runner.Passed, Response: &runner.Response{Body: &runner.Body{Text: strings.Repeat("a", 60_000)}}}
	page := render(t, HTML, resultOf(slices.Repeat([]*runner.StepResult{step}, 2000)...))
	if cuts := strings.Count(page, truncated); len(page) > bodyBudget || cuts != 2000 {
		t.Errorf("%d bytes, with %d cuts", len(page), cuts)
	}
}

func TestVerdict(t *testing.T) {
	interrupted := resultOf(&runner.StepResult{Status: runner.Passed})
	interrupted.Interrupted = true
	for want, result := range map[string]*runner.Result{
		"bad: The run was interrupted":            interrupted,
		"bad: No step ran":                        resultOf(&runner.StepResult{Status: runner.Skipped}),
		"passed: 1 step passed":                   resultOf(&runner.StepResult{Status: runner.Passed}),
		"gap: 1 step passed, 1 check not checked": resultOf(&runner.StepResult{Status: runner.Passed, Checks: []runner.Check{{Verdict: runner.NotChecked}}}),
	} {
		equal(t, tone(result)+": "+verdict(result), want)
	}
}

func BenchmarkHTML(b *testing.B) {
	result := resultOf(slices.Repeat(saying("text").Flows[0].Steps[1:2], 10_000)...)
	for b.Loop() {
		_ = HTML(io.Discard, result)
	}
}
