package history

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/runner"
)

const today = "2031-05-04"

func start() time.Time { return time.Date(2031, 5, 5, 1, 8, 7, 6e6, time.FixedZone("", 2*3600)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%.3000s\nwant:\n%.3000s", got, want)
	}
}

func open(t testing.TB, dir, runID string) *Writer {
	return Open(dir, runID, Actor{Kind: "ci"}, func(warning string) { t.Error(warning) })
}

func dayPath(dir, date string) string { return filepath.Join(dir, folder, date+extension) }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func answering(name, body string) *runner.FlowResult {
	return &runner.FlowResult{Name: name, Steps: []*runner.StepResult{{
		Name: "get", Status: runner.Passed, StartedAt: start(),
		Response: &runner.Response{Status: 200, Body: &runner.Body{Text: body}},
	}}}
}

func TestLines(t *testing.T) {
	const head = `{"v":1,"runId":"r","flow":"shop","step":"s","startedAt":"2031-05-04T23:08:07.006Z","durationMs":1.25,`
	const tail = `"env":"dev","file":"shop.yaml","actor":{"kind":"ci"}`
	for want, step := range map[string]runner.StepResult{
		`"status":"skipped","iteration":2,"assertions":[],` + tail: {Status: runner.Skipped},

		`"status":"failed","iteration":2,"request":{"method":"PUT","url":"/a","headers":{"B":"1","A":"\""},"body":{"a b":["\" x\\",1.50]}},` +
			`"response":{"status":500,"headers":{},"body":"{\"cut","truncated":true},` +
			`"assertions":[{"ok":false,"kind":"status","expected":200,"actual":"[1,...","message":"no"},{"ok":true,"kind":"expr","message":""}],` +
			`"notChecked":[{"kind":"body.regex","message":"masked"}],"attempts":3,` + tail + `,"redirects":["/b"],"replayed":true`: {
			Status: runner.Failed, Attempts: 3, Redirects: []string{"/b"}, Replayed: true,
			Request: &runner.Request{
				Method: "PUT", URL: "/a", Headers: []runner.Header{{Name: "B", Value: "1"}, {Name: "A", Value: `"`}},
				Body: &runner.Body{Text: "{\r\n\t\"a b\": [\"\\\" x\\\\\", 1.50]\n}\n", JSON: true},
			},
			Response: &runner.Response{Status: 500, Body: &runner.Body{Text: `{"cut`, Cut: true}},
			Checks: []runner.Check{
				{Kind: "status", Verdict: runner.Broken, Want: "200", Got: "[1,...", Message: "no"},
				{Kind: "body.regex", Verdict: runner.NotChecked, Message: "masked"},
				{Kind: "expr", Verdict: runner.Held},
			},
		},

		`"status":"error","iteration":2,"response":{"status":200,"headers":{}},"events":[{"id":"1","data":"a"},{"data":""}],` +
			`"assertions":[],"error":"bad\nmore","errorCode":"x.y",` + tail: {
			Status: runner.Errored, Error: &runner.StepError{Code: "x.y", Message: "bad", Details: []string{"more"}},
			Response: &runner.Response{Status: 200, Events: []runner.Event{{ID: "1", Data: "a"}, {}}},
		},

		`"status":"passed","iteration":2,"response":{"status":101,"headers":{},"body":["a","b"]},"assertions":[],` + tail: {
			Status: runner.Passed, Response: &runner.Response{Status: 101, Messages: []string{"a", "b"}},
		},
	} {
		dir := t.TempDir()
		step.Name, step.StartedAt, step.Duration = "s", start(), 1250*time.Microsecond
		w := open(t, dir, "r")
		w.Add(&runner.FlowResult{Name: "shop", File: "shop.yaml", Env: "dev", Row: 2, Steps: []*runner.StepResult{&step}})
		w.Close(nil)
		equal(t, read(t, dayPath(dir, w.Date(&step))), head+want+"}\n")
	}
}

func TestStateFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), ".reprise")
	open(t, dir, "idle").Close(strings.ToUpper)
	if _, err := os.Stat(dir); err == nil {
		t.Error("a run with no step made the folder")
	}

	w := open(t, dir, "r")
	late := answering("late", "")
	late.Steps[0].StartedAt = start().Add(time.Hour)
	w.Add(answering("early", ""))
	w.Add(late)
	w.Close(nil)
	equal(t, read(t, filepath.Join(dir, ".gitignore")), "*\n")
	for _, path := range []string{dir, dayPath(dir, today), dayPath(dir, "2031-05-05")} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestFailureIsOneWarning(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(blocked, nil, 0o600))
	var warnings []string
	w := Open(blocked, "r", Actor{}, func(s string) { warnings = append(warnings, s) })
	f := answering("f", strings.Repeat("x", batchSize))
	w.Add(f)
	w.Add(f)
	w.Close(strings.ToUpper)
	if len(warnings) != 1 || w.Date(f.Steps[0]) != "" {
		t.Errorf("warnings are %q, and the date is %q", warnings, w.Date(f.Steps[0]))
	}
}

func TestRescrub(t *testing.T) {
	scrub := strings.NewReplacer("hunter2", "***pw***").Replace
	padding := strings.Repeat("x", batchSize)
	for _, earlierRunShrinks := range []bool{false, true} {
		dir := t.TempDir()
		other := open(t, dir, "other")
		other.Add(answering("other", "hunter2"+padding))

		w := open(t, dir, "r")
		w.Add(answering("hunter2", "written hunter2"+padding))
		w.Add(answering("f", "pending hunter2"))
		if earlierRunShrinks {
			other.Close(func(s string) string { return strings.ReplaceAll(s, padding, "") })
		}
		w.Close(scrub)

		entries, err := Query(dir, Filter{}, ignore)
		must(t, err)
		var got string
		for _, e := range entries {
			got += e.Text("flow") + " " + strings.Replace(e.Text("response"), padding, "", 1) + "\n"
		}
		equal(t, got, `f {"status":200,"headers":{},"body":"pending ***pw***"}
hunter2 {"status":200,"headers":{},"body":"written ***pw***"}
other {"status":200,"headers":{},"body":"hunter2"}
`)
	}
}

func TestRescrubKeepsLineValid(t *testing.T) {
	got := scrubLine([]byte(`{"v":1,"events":[4242],"attempts":4242}`), strings.NewReplacer("4242", "***").Replace)
	equal(t, string(got), `{"v":1,"events":"[***]","attempts":4242}`)
}

func TestActorFrom(t *testing.T) {
	for kind, env := range map[string]map[string]string{
		"agent": {"AI_AGENT": "x", "CI": "1"},
		"ci":    {"CI": "true"},
		"human": {"CI": "false"},
	} {
		if got := ActorFrom(func(name string) string { return env[name] }, "Ann"); got != (Actor{kind, "Ann"}) {
			t.Errorf("%v gives %v", env, got)
		}
	}
}

func stored(t *testing.T) string {
	dir := t.TempDir()
	must(t, makeFolders(dir))
	entry := func(run, step, rest string) string {
		return fmt.Sprintf(`{"v":1,"runId":%q,"flow":"f%s","step":%q,%s}`, run, run, step, rest)
	}
	must(t, os.WriteFile(dayPath(dir, "2031-05-03"), []byte("\uFEFF"+
		entry("1", "a", `"assertions":[{"ok":true},{"ok":false}]`)+"\r\n"+
		entry("1", "b", `"assertions":[],"source":"`+strings.Repeat("x", 3*batchSize)+`"`)+"\r\n"), 0o600))
	must(t, os.WriteFile(dayPath(dir, today), []byte(
		entry("1", "c", `"status":"error"`)+"\n<<<<<<<\nnull\n"+`{"v":2,"runId":"1","step":"future"}`+"\n\n"+
			entry("2", "d", `"status":"passed","durationMs":1.50,"error":"a\tb\u001b"`)+"\n"+`{"v":1,"torn`), 0o600))
	return dir
}

func steps(entries []Entry, err error) string {
	if err != nil {
		return err.Error()
	}
	var names string
	for _, e := range entries {
		names += e.Text("step")
	}
	return names
}

func ignore(string) {}

func TestQueryAndShow(t *testing.T) {
	dir := stored(t)
	equal(t, steps(Query(dir, Filter{}, ignore)), "dcba")
	equal(t, steps(Query(dir, Filter{Last: 3}, ignore)), "dcb")
	equal(t, steps(Query(dir, Filter{Flow: "f1", Last: 1}, ignore)), "c")
	equal(t, steps(Query(dir, Filter{Statuses: []string{"failed", "error"}}, ignore)), "ca")
	equal(t, steps(Query(dir, Filter{Statuses: []string{"ok"}}, ignore)), `unknown status "ok"; use passed, failed, error or skipped`)
	equal(t, steps(Query(filepath.Join(dir, "absent"), Filter{}, ignore)), "")
	equal(t, steps(Show(dir, "1", "", ignore)), "abc")
	equal(t, steps(Show(dir, "1", "b", ignore)), "b")
	equal(t, steps(Show(dir, "1", "d", ignore)), `run 1 has no step "d"`)
	equal(t, steps(Show(dir, "f", "", ignore)), `no run "f" in `+filepath.Join(dir, folder))
}

func TestPrint(t *testing.T) {
	entries, err := Query(stored(t), Filter{Last: 2}, ignore)
	must(t, err)
	fields, err := ParseFields("error, durationMs,step,step")
	must(t, err)
	printed := func(write func(io.Writer, []Entry, []string) error, entries []Entry, fields []string) string {
		var b bytes.Buffer
		must(t, write(&b, entries, fields))
		return b.String()
	}
	equal(t, printed(WriteTable, entries, fields), "error     durationMs  step\na\\tb\\x1b  1.50        d\n                      c\n")
	equal(t, printed(WriteJSON, entries, fields), `[{"error":"a\tb\u001b","durationMs":1.50,"step":"d"},{"step":"c"}]`+"\n")
	equal(t, printed(WriteJSON, entries[1:], nil), `[{"v":1,"runId":"1","flow":"f1","step":"c","status":"error"}]`+"\n")
	equal(t, printed(WriteJSON, nil, nil), "[]\n")
	if _, err := ParseFields("step,nope"); err == nil || !strings.Contains(err.Error(), `unknown field "nope"`) {
		t.Errorf("error is %v", err)
	}
}

func BenchmarkAdd(b *testing.B) {
	f := answering("f", "["+strings.Repeat(`{"id":1,"name":"some name"},`, 36)+"1]")
	f.Steps[0].Response.Body.JSON = true
	f.Steps[0].Checks = []runner.Check{{Kind: "status", Verdict: runner.Held, Want: "200", Got: "200", Message: "status is 200"}}
	w := open(b, b.TempDir(), "r")
	for b.Loop() {
		w.Add(f)
	}
}
