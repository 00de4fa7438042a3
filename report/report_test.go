package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"pgregory.net/rapid"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/runner"
)

// sample has a step of every status.
func sample() *runner.Result {
	start := time.Date(2031, 5, 4, 11, 8, 7, 6e6, time.FixedZone("", 2*3600))
	steps := []*runner.StepResult{{
		Name: "login", Status: runner.Passed, Duration: 11600 * time.Microsecond, Attempts: 2,
		Checks: []runner.Check{{
			Kind: "body.regex", Verdict: runner.NotChecked, Message: "$.token is masked", Want: `"^t"`,
			At: flow.Location{File: "shop.yaml", Line: 7},
		}},
	}, {
		Name: "pay", Status: runner.Failed, StartedAt: start, Duration: 3 * time.Millisecond,
		Request: &runner.Request{
			Method: "POST", URL: "http://shop.test/pay?a=1&b=2", Headers: []runner.Header{{Name: "Z", Value: "1"}, {Name: "A", Value: "2"}},
			Curl: "curl -X POST http://shop.test/pay",
		},
		Response: &runner.Response{Status: 402, Body: &runner.Body{Text: "{\n \"why\": \"no funds\"\n}", JSON: true}},
		Checks: []runner.Check{{
			Kind: "status", Verdict: runner.Broken, Message: "status is 402, want 201", Want: "201", Got: "402",
			At: flow.Location{File: "shop.yaml", Line: 14, Column: 15, Width: 3, Text: "      status: 201"},
		}, {Kind: "body.equals", Verdict: runner.Held, Message: "held", Want: "null", Got: "12345678901234567890"}},
	}, {
		Name: "list #2", Status: runner.Errored, Hint: "record it", Response: &runner.Response{Status: 200, Events: []runner.Event{}},
		Error: &runner.StepError{Code: "cassette.miss", Message: "nothing recorded", Details: []string{"nearest: GET /a"}},
	}, {
		Name: "last", Status: runner.Skipped, SkipReason: "an earlier step failed",
	}}
	return &runner.Result{
		ID: "run-1", StartedAt: start, Duration: 1500 * time.Millisecond, NotRun: []string{"new.yaml"}, Warnings: []string{"careful"},
		Flows: []*runner.FlowResult{{Name: "shop", File: "shop.yaml", Row: 2, Duration: 15 * time.Millisecond, Steps: steps}},
	}
}

func resultOf(steps ...*runner.StepResult) *runner.Result {
	return &runner.Result{Flows: []*runner.FlowResult{{Name: "f", File: "f.yaml", Steps: steps}}}
}

type renderer func(io.Writer, *runner.Result) error

func asText(options Text) renderer {
	return func(w io.Writer, result *runner.Result) error {
		options.W = w
		var err error
		for _, f := range result.Flows {
			err = errors.Join(err, options.Flow(f))
		}
		return errors.Join(err, options.Summary(result))
	}
}

func render(t rapid.TB, r renderer, result *runner.Result) string {
	t.Helper()
	var b bytes.Buffer
	if err := r(&b, result); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func TestText(t *testing.T) {
	equal(t, render(t, asText(Text{Curl: true}), sample()), `shop (iteration 2) (shop.yaml)
  PASS login (12ms, 2 attempts)
    shop.yaml:7: not checked: $.token is masked
  FAIL pay (3ms)
    shop.yaml:14:15: step "pay": status is 402, want 201
      14 |       status: 201
         |               ^^^
      response: {"why":"no funds"}
    curl -X POST http://shop.test/pay
  ERROR list #2 (0ms)
    step "list #2": nothing recorded
      nearest: GET /a
      record it
  SKIP last (an earlier step failed)

new.yaml: not run: never recorded
ERROR 1 flow, 4 steps: 1 passed, 1 failed, 1 error, 1 skipped, 1 check not checked, 1 flow not run (1.50s)
`)
	contains(t, render(t, asText(Text{Verbose: true}), sample()),
		"    > POST http://shop.test/pay?a=1&b=2\n    > Z: 1\n    > A: 2\n    < 402\n    <\n    < {\n")
	contains(t, render(t, asText(Text{Color: true}), sample()), "\x1b[32mPASS\x1b[0m login", "\x1b[31mFAIL\x1b[0m pay")
}

func TestProblems(t *testing.T) {
	x := strings.Repeat
	for name, test := range map[string]struct {
		at   flow.Location
		want string
	}{
		"hidden line": {flow.Location{Line: 3, Column: 2}, ""},
		"no column":   {flow.Location{Line: 3, Text: "a: b"}, "  3 | a: b\n"},
		"tab":         {flow.Location{Line: 3, Column: 2, Width: 1, Text: "\ta: b"}, "  3 |     a: b\n    |     ^\n"},
		"wide":        {flow.Location{Line: 3, Column: 7, Width: 2, Text: "日本e\u0301: 語x"}, "  3 | 日本e\u0301: 語x\n    |        ^^^\n"},
		"escape":      {flow.Location{Line: 3, Column: 2, Text: "\x1bb"}, "  3 | \\x1bb\n    |     ^\n"},
		"past end":    {flow.Location{Line: 3, Column: 9, Width: 9, Text: "ab"}, "  3 | ab\n    |   ^\n"},
		"long": {
			flow.Location{Line: 3, Column: 501, Width: 2, Text: x("a", 500) + "XY" + x("b", 500)},
			"  3 | ..." + x("a", 30) + "XY" + x("b", 68) + "...\n    | " + x(" ", 33) + "^^\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.at.File = "f.yaml"
			var b bytes.Buffer
			if err := (Text{W: &b}).Problems(flow.Problems{{Location: test.at, Message: "bad", Hint: "mend it"}}); err != nil {
				t.Fatal(err)
			}
			equal(t, b.String(), test.at.String()+": bad\n"+test.want+"  mend it\n")
		})
	}
}

func TestJSON(t *testing.T) {
	result := sample()
	hidden.In(result.Flows[0].Steps[0]).HistoryDate = "2031-05-04"
	got := render(t, JSON, result)
	equal(t, got, strings.ReplaceAll(`{"version":2,"status":"error","runId":"run-1","startedAt":"2031-05-04T09:08:07.006Z","durationMs":1500,
"summary":{"flows":1,"steps":4,"passed":1,"failed":1,"error":1,"skipped":1,"notChecked":1},
"flows":[{"name":"shop","file":"shop.yaml","status":"error","durationMs":15,"steps":[
{"name":"login","status":"passed","durationMs":12,"historyRef":{"date":"2031-05-04","runId":"run-1","step":"login","iteration":2},
"notChecked":[{"kind":"body.regex","expected":"^t","message":"$.token is masked"}]},
{"name":"pay","status":"failed","durationMs":3,"startedAt":"2031-05-04T09:08:07.006Z",
"request":{"method":"POST","url":"http://shop.test/pay?a=1&b=2","headers":{"Z":"1","A":"2"}},
"response":{"status":402,"headers":{},"body":"{\"why\":\"no funds\"}"},
"assertions":[{"ok":false,"kind":"status","expected":201,"actual":402,"message":"status is 402, want 201"},
{"ok":true,"kind":"body.equals","expected":null,"actual":12345678901234567890,"message":"held"}]},
{"name":"list #2","status":"error","durationMs":0,"response":{"status":200,"headers":{}},"events":[],"assertions":[],
"error":"nothing recorded\nnearest: GET /a\nrecord it","errorCode":"cassette.miss","hint":"record it"},
{"name":"last","status":"skipped","durationMs":0,"assertions":[],"error":"an earlier step failed"}
],"iteration":2}],"warnings":["careful"],"notRun":["new.yaml"]}`, "\n", "")+"\n")
}

func TestJSONCutsBodies(t *testing.T) {
	fits := strings.Repeat("👍", 250)
	got := render(t, JSON, resultOf(&runner.StepResult{
		Status:   runner.Failed,
		Request:  &runner.Request{Body: &runner.Body{Text: fits}},
		Response: &runner.Response{Messages: []string{fits + "x"}},
	}))
	contains(t, got, `"body":"`+fits+`"`, `"wsMessages":[{"data":"`+fits+`...(truncated)"}]`)
}

func TestJUnit(t *testing.T) {
	equal(t, render(t, JUnit, sample()), xml.Header+`<testsuites time="1.500" tests="6" errors="1" failures="1" skipped="3">
	<testsuite name="shop (iteration 2)" tests="5" failures="1" errors="1" id="0" skipped="2" time="0.015" file="shop.yaml">
		<testcase name="login" classname="shop" time="0.012"></testcase>
		<testcase name="login (not checked 1: body.regex)" classname="shop" time="0.000">
			<skipped message="shop.yaml:7: not checked: $.token is masked"></skipped>
		</testcase>
		<testcase name="pay" classname="shop" time="0.003">
			<failure message="status is 402, want 201"><![CDATA[shop.yaml:14:15: step "pay": status is 402, want 201
  14 |       status: 201
     |               ^^^
  response: {"why":"no funds"}]]></failure>
		</testcase>
		<testcase name="list #2" classname="shop" time="0.000">
			<error message="nothing recorded" type="cassette.miss"><![CDATA[step "list #2": nothing recorded
  nearest: GET /a
  record it]]></error>
		</testcase>
		<testcase name="last" classname="shop" time="0.000">
			<skipped message="an earlier step failed"></skipped>
		</testcase>
	</testsuite>
	<testsuite name="new.yaml" tests="1" failures="0" errors="0" id="1" skipped="1" time="0.000" file="new.yaml">
		<testcase name="not run" classname="new.yaml" time="0.000">
			<skipped message="not run: never recorded"></skipped>
		</testcase>
	</testsuite>
</testsuites>
`)
}

func TestTAP(t *testing.T) {
	equal(t, render(t, TAP, sample()), `TAP version 13
1..6
ok 1 - shop (iteration 2) > login
ok 2 - shop (iteration 2) > login (not checked 1: body.regex) # SKIP $.token is masked
not ok 3 - shop (iteration 2) > pay
# status is 402, want 201
not ok 4 - shop (iteration 2) > list \#2
# nothing recorded
# nearest: GET /a
# record it
ok 5 - shop (iteration 2) > last # SKIP an earlier step failed
ok 6 - new.yaml # SKIP not run: never recorded
`)
}

func TestUnfinishedRunIsNotGreen(t *testing.T) {
	interrupted := resultOf(&runner.StepResult{Status: runner.Passed})
	interrupted.Interrupted = true
	for result, reason := range map[*runner.Result]string{
		interrupted: "the run was interrupted",
		resultOf(&runner.StepResult{Status: runner.Skipped}): "no step ran",
		{}: "no step ran",
	} {
		contains(t, render(t, asText(Text{}), result), "ERROR", reason)
		contains(t, render(t, JSON, result), `"version":2,"status":"error"`)
		contains(t, render(t, JUnit, result), `errors="1"`, `<error message="`+reason)
		contains(t, render(t, TAP, result), "not ok", reason)
	}
	contains(t, render(t, JSON, interrupted), `"interrupted":true`)
}

func TestAnyBytesStayText(t *testing.T) {
	pieces := []string{"\n  PASS fake", "\nok 9", "\r", "\x00", "\x1b[2J", "\u009b", "\xff", "\xe6", "]]>", "<a>&", `"`, `\`, "\uffff", "日", "7"}
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		at := flow.Location{File: s, Line: 1, Column: rapid.IntRange(0, 200).Draw(t, "column"), Width: len(s), Text: s}
		headers, body := []runner.Header{{Name: s, Value: s}}, &runner.Body{Text: s, JSON: rapid.Bool().Draw(t, "json")}
		result := resultOf(&runner.StepResult{
			Name: s, Status: runner.Errored, Redirects: []string{s},
			Request:  &runner.Request{Method: s, URL: s, Headers: headers, Body: body, Curl: "curl " + s},
			Response: &runner.Response{Headers: headers, Body: body, Events: []runner.Event{{Event: s, ID: s, Data: s}}, Messages: []string{s}},
			Error:    &runner.StepError{Code: s, Message: s, At: at},
			Checks: []runner.Check{
				{Kind: "status", Verdict: runner.Broken, Message: s, Want: s, Got: `"` + s + `"`, Details: []string{s}, At: at},
				{Kind: s, Verdict: runner.NotChecked, Message: s},
			},
		})

		text := render(t, asText(Text{Verbose: true, Curl: true}), result)
		control := func(r rune) bool { return r != '\n' && unicode.IsControl(r) }
		if !utf8.ValidString(text) || strings.ContainsFunc(text, control) || strings.Contains(text, "\n  PASS") {
			t.Errorf("text: %q", text)
		}
		if got := render(t, JSON, result); !json.Valid([]byte(got)) || !utf8.ValidString(got) || strings.Count(got, "\n") != 1 {
			t.Errorf("JSON: %q", got)
		}
		var suites junit.Testsuites
		if err := xml.Unmarshal([]byte(render(t, JUnit, result)), &suites); err != nil || suites.Tests != 2 || len(suites.Suites[0].Testcases) != 2 {
			t.Errorf("JUnit: %v, %+v", err, suites)
		}
		if got := render(t, TAP, result); strings.Count(got, "\nok") != 1 || strings.ContainsFunc(got, control) {
			t.Errorf("TAP: %q", got)
		}
	})
}

func TestWriteErrorIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	for i, r := range []renderer{asText(Text{}), JSON, JUnit, TAP} {
		if err := r(writer, sample()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("renderer %d returned %v", i, err)
		}
	}
}

func BenchmarkPassedSteps(b *testing.B) {
	var steps []*runner.StepResult
	for i := range 2000 {
		steps = append(steps, &runner.StepResult{Name: fmt.Sprint("step ", i), Status: runner.Passed})
	}
	for name, r := range map[string]renderer{"text": asText(Text{}), "json": JSON} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := r(io.Discard, resultOf(steps...)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
