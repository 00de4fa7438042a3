package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/runner"
)

// TAP writes TAP version 13, with the same tests as [JUnit].
func TAP(w io.Writer, result *runner.Result) error {
	var t tap
	for _, f := range result.Flows {
		prefix := title(f) + " > "
		for _, step := range f.Steps {
			switch step.Status {
			case runner.Passed:
				t.test("ok", prefix+step.Name, "")
			case runner.Skipped:
				t.skip(prefix+step.Name, step.SkipReason)
			default:
				t.test("not ok", prefix+step.Name, "")
				for _, f := range faults(step) {
					t.comments(f.message)
					t.comments(f.details...)
				}
				t.comments(splitLines(step.Hint)...)
			}
			for i, c := range notChecked(step) {
				t.skip(prefix+notCheckedName(step, i, c), c.Message)
			}
		}
	}
	for _, file := range result.NotRun {
		t.skip(file, neverRecorded)
	}
	if c := coverageOf(result); c != nil {
		if c.Short() {
			t.test("not ok", runName+" > "+coverageName, "")
			t.comments(shortfall(c))
		} else if c.Minimum > 0 {
			t.test("ok", runName+" > "+coverageName, "")
		}
		t.comments(coverageName + ": " + coverageTotals(c))
		t.comments(coverageGaps(c, mostGaps)...)
	}
	if reason := unfinished(result); reason != "" {
		t.test("not ok", runName+" > run", "")
		t.comments(reason)
	}
	_, err := fmt.Fprintf(w, "TAP version 13\n1..%d\n%s", t.tests, t.body.Bytes())
	return err
}

type tap struct {
	body  bytes.Buffer
	tests int
}

func (t *tap) test(verdict, name, directive string) {
	t.tests++
	fmt.Fprintf(&t.body, "%s %d - %s%s\n", verdict, t.tests, escapeTAP(name), directive)
}

func (t *tap) skip(name, reason string) {
	t.test("ok", name, strings.TrimRight(" # SKIP "+escapeTAP(reason), " "))
}

func (t *tap) comments(lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(&t.body, "# %s\n", escapeTAP(line))
	}
}

func escapeTAP(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(printable.Line(s), `\`, `\\`), "#", `\#`)
}
