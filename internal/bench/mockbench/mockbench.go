// Package mockbench measures reprise mock beside a bare net/http handler that
// sends the same bytes. Each runs in a process of its own, under the same load.
package mockbench

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	lines  = 100_000
	rounds = 31
)

// Mock prints two Markdown tables: requests a second, and memory over a million
// requests. It must run inside the module, since it builds the baseline.
func Mock(binary, scratchDir string, w io.Writer) error {
	body := `{"items":[` + strings.Repeat(`{"id":12345,"name":"a plain item","price":19.5},`, 20) + `{}]}`
	cassette, bareBinary := filepath.Join(scratchDir, "mock.jsonl"), filepath.Join(scratchDir, "bare.exe")
	if err := writeCassette(cassette, body); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-o", bareBinary, "github.com/reprise/reprise/internal/bench/mockbench/bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	bare, err := start(body, bareBinary, body)
	if err != nil {
		return err
	}
	defer bare.stop()
	mock, err := start(body, binary, "mock", cassette, "--port", "0")
	if err != nil {
		return err
	}
	defer mock.stop()

	spreadOver := func(urls int) func(int) string {
		return func(n int) string { return fmt.Sprintf("/items/%d", n*7919%urls*(lines/urls)) }
	}
	fmt.Fprintln(w, "\n| mock, on 100,000 lines | Requests a second | Bare net/http | Ratio | Target |\n|---|---|---|---|---|")
	for _, row := range []struct {
		name, target string
		path         func(int) string
	}{
		{"10,000 URLs in turn", "0.85×", spreadOver(10_000)},
		{"All 100,000 in turn, more than its cache holds", "", spreadOver(lines)},
	} {
		var ours, theirs, ratios []float64
		for range rounds {
			a, b := mock.load(10_000, row.path), bare.load(10_000, row.path)
			ours, theirs, ratios = append(ours, a), append(theirs, b), append(ratios, a/b)
		}
		fmt.Fprintf(w, "| %s | %.0f | %.0f | %.2f× | %s |\n", row.name, median(ours), median(theirs), median(ratios), row.target)
	}

	// Every tenth request has a URL and a credential that none before it had.
	mixed := func(n int) string {
		if n%10 == 0 {
			return fmt.Sprintf("/me?api_key=key-%012d", n)
		}
		return spreadOver(lines)(n)
	}
	fmt.Fprintln(w, "\n| Further requests, a tenth with new credentials | Resident memory of mock |\n|---|---|")
	for done := 200_000; done <= 1_000_000; done += 200_000 {
		mock.load(200_000, mixed)
		fmt.Fprintf(w, "| %d | %s |\n", done, mock.memory())
	}
	return cmp.Or(mock.err, bare.err)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func writeCassette(path, body string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	rest := fmt.Sprintf(`"status":200,"headers":{"content-type":"application/json"},"bodyText":%q,"request":{}}`, body)
	for n := range lines {
		fmt.Fprintf(out, `{"v":1,"method":"GET","url":"https://api.test/items/%d",%s`+"\n", n, rest)
	}
	fmt.Fprintf(out, `{"v":1,"method":"GET","url":"https://api.test/me?api_key=***api_key***",%s`+"\n", rest)
	return cmp.Or(out.Flush(), file.Close())
}
