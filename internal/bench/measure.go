package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// A bench is a folder of workloads. It stops at its first error.
type bench struct {
	dir, binary, url string
	err              error
}

type command []string

// scratch is the cassette that is removed before each run.
const scratch = "scratch"

func (b *bench) reprise(args ...string) command { return append(command{b.binary, "run"}, args...) }

type figure struct {
	median time.Duration
	peak   int64 // bytes
}

func (f figure) took() string {
	if f.median < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", f.median.Seconds()*1000)
	}
	return fmt.Sprintf("%d ms", f.median.Milliseconds())
}

func (f figure) memory() string           { return fmt.Sprintf("%d MiB", f.peak>>20) }
func (f figure) over(base figure) float64 { return float64(f.median) / float64(base.median) }

// measure runs the commands in turn, so that a busy moment slows them alike.
func (b *bench) measure(rounds int, commands ...command) []figure {
	times, figures := make([][]time.Duration, len(commands)), make([]figure, len(commands))
	for range rounds {
		for i, c := range commands {
			took, peak := b.run(c)
			times[i], figures[i].peak = append(times[i], took), max(figures[i].peak, peak)
		}
	}
	for i := range figures {
		slices.Sort(times[i])
		figures[i].median = times[i][rounds/2]
	}
	return figures
}

// run fails unless the command passes, and a recording passes its self-check.
func (b *bench) run(c command) (time.Duration, int64) {
	if b.err != nil {
		return 0, 0
	}
	// The history folder stays, as it does in a project in use, and is emptied.
	days, _ := filepath.Glob(filepath.Join(b.dir, ".reprise", "history", "*"))
	for _, path := range append(days, filepath.Join(b.dir, scratch)) {
		os.RemoveAll(path)
	}
	var stderr bytes.Buffer
	process := exec.Command(c[0], c[1:]...)
	process.Dir, process.Stderr, process.Env = b.dir, &stderr, append(secretsEnv(), "PATH="+os.Getenv("PATH"))
	started := time.Now()
	err := process.Run()
	took := time.Since(started)
	if err != nil || bytes.Contains(stderr.Bytes(), []byte("WARNING")) {
		b.err = fmt.Errorf("%v: %v\n%s", c, err, &stderr) //nolint:errorlint // it may be nil
		return 0, 0
	}
	return took, peakMemory(process.ProcessState)
}
