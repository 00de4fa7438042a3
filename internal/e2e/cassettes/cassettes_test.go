// Package cassettes tests, through the binary, that cassettes leak nothing, lose nothing and replay true.
package cassettes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Suite{}.Run(t, "cassettes") }

// Every other answer makes a secret of a value in the line before, so that kills
// land in rewrites as well as in appends.
func TestKilledRecorderLosesNoFinishedLine(t *testing.T) {
	t.Parallel()
	type arrival struct {
		round string
		n     int
	}
	arrived := make(chan arrival, 100_000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		round := r.URL.Query().Get("round")
		n, _ := strconv.Atoi(r.URL.Query().Get("n"))
		arrived <- arrival{round, n}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{%q:"value-%s-%d-0123456789","pad":%q}`, []string{"id", "token"}[n%2], round, n/2, strings.Repeat("x ", 500))
	}))
	defer server.Close()
	dir := t.TempDir()
	flow := fmt.Sprintf("name: f\nsteps: [{name: s, forEach: 0..500, request: {method: GET, url: '%s/?round={{round}}&n={{item}}'}}]\n", server.URL)
	if err := os.WriteFile(filepath.Join(dir, "f.yaml"), []byte(flow), 0o600); err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(1, 2))
	finished := map[string]bool{}
	for round := range 100 {
		recorder := exec.Command(clitest.Program("reprise"), "run", "f.yaml", "--record", "tape", "--no-history", "--var", fmt.Sprint("round=", round))
		recorder.Dir = dir
		if err := recorder.Start(); err != nil {
			t.Fatal(err)
		}
		// A step is finished once the next one's request has been sent.
		await := func() (a arrival) {
			select {
			case a = <-arrived:
			case <-time.After(time.Minute):
				t.Fatal("the recorder sent nothing")
			}
			if a.n > 0 {
				finished[fmt.Sprintf("%s/?round=%s&n=%d", server.URL, a.round, a.n-1)] = true
			}
			return a
		}
		for last := (arrival{strconv.Itoa(round), random.IntN(4)}); await() != last; {
			continue
		}
		time.Sleep(time.Duration(random.IntN(1500)) * time.Microsecond)
		_ = recorder.Process.Kill()
		_ = recorder.Wait()
		for len(arrived) > 0 {
			await()
		}

		data, err := os.ReadFile(filepath.Join(dir, "tape", "cassette.jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		found := 0
		for text := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
			var line struct{ URL string }
			if err := json.Unmarshal(text, &line); err != nil {
				t.Fatalf("round %d left a broken line: %s", round, text)
			}
			if finished[line.URL] {
				found++
			}
		}
		if found != len(finished) {
			t.Fatalf("round %d: the cassette has %d of %d finished lines", round, found, len(finished))
		}
	}
	if len(finished) < 100 {
		t.Fatalf("only %d lines were finished, which proves little", len(finished))
	}
}
