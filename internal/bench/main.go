// Bench measures reprise beside its baselines, in one run on one machine.
// docs/performance.md has the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/reprise/reprise/internal/bench/mockbench"
)

func main() {
	only := flag.String("only", "targets,growth,mock", "the parts to run")
	keep := flag.String("keep", "", "build the workloads in this `folder`, and leave them")
	flag.Parse()
	if err := run(*only, *keep); err != nil {
		log.Fatal(err)
	}
}

func run(only, dir string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "reprise-bench"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	b := &bench{dir: dir, binary: filepath.Join(dir, "reprise")}
	build := exec.Command("go", "build", "-o", b.binary, "./cmd/reprise")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	server := startServer()
	defer server.Close()
	b.url = server.URL
	b.write("reprise.yaml", "")

	fmt.Printf("%s, %s/%s, %d processors\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if strings.Contains(only, "targets") {
		b.targets()
	}
	if strings.Contains(only, "growth") {
		b.growth()
	}
	if strings.Contains(only, "mock") && b.err == nil {
		fmt.Println()
		return mockbench.Mock(b.binary, dir, os.Stdout)
	}
	return b.err
}

func (b *bench) targets() {
	b.flows("one", 1, 1, 0)
	b.flows("long", 1, 1000, 0)
	b.flows("suite", 200, 10, 0)
	b.flows("secret", 200, 10, 20)
	b.record("suite", "tape")
	b.pad("tape", "tape100k", 100_000)

	fmt.Println("\n| Workload | reprise | Baseline | Ratio | Target | Peak memory |\n|---|---|---|---|---|---|")
	row := func(name string, rounds int, subject, baseline command, target string) {
		measured := b.measure(rounds, subject, baseline)
		fmt.Printf("| %s | %s | %s | %.2f× | %s | %s |\n", name, measured[0].took(), measured[1].took(), measured[0].over(measured[1]), target, measured[0].memory())
	}
	row("1 step, live", 101, b.reprise("one"), b.curl(1, 1), "1.5×")
	row("1 flow of 1,000 steps, live", 15, b.reprise("long"), b.curl(1, 1000), "2×, 50 MiB")
	row("200 flows of 10 steps, replayed", 15, b.reprise("suite", "--replay", "tape"), b.curl(200, 10), "0.6×, 50 MiB")
	row("The same, from 100,000 lines", 15, b.reprise("suite", "--replay", "tape100k"), b.curl(200, 10), "1.2×, 100 MiB")
	row("200 flows recorded, 20 secrets, self-check", 9, b.reprise("secret", "--record", scratch), b.reprise("secret"), "2×")
}

func (b *bench) growth() {
	b.flows("long", 1, 1000, 0)
	b.flows("longer", 1, 10_000, 0)
	b.flows("suite", 200, 10, 0)
	b.flows("wide", 2000, 10, 0)
	b.flows("secret", 200, 10, 20)
	b.flows("secrets", 200, 10, 200)
	b.record("suite", "tape")
	b.record("wide", "tapewide")
	b.pad("tape", "tape100k", 100_000)
	b.pad("tape", "tape1m", 1_000_000)
	b.rows("rows1k.csv", 1000)
	b.rows("rows10k.csv", 10_000)
	b.write("login.yaml", fmt.Sprintf(loginFlow, b.url))
	b.write("body5.yaml", fmt.Sprintf(bodyFlow, b.url, 5))
	b.write("body50.yaml", fmt.Sprintf(bodyFlow, b.url, 50))

	fmt.Println("\n| Ten times the size | Before | After | Ratio | Peak memory |\n|---|---|---|---|---|")
	row := func(name string, small, large command) {
		measured := b.measure(3, small, large)
		fmt.Printf("| %s | %s | %s | %.1f× | %s → %s |\n", name, measured[0].took(), measured[1].took(), measured[1].over(measured[0]), measured[0].memory(), measured[1].memory())
	}
	row("10,000 steps, live", b.reprise("long"), b.reprise("longer"))
	row("2,000 flows, replayed", b.reprise("suite", "--replay", "tape"), b.reprise("wide", "--replay", "tapewide"))
	row("1,000,000 lines (1 GB), replayed", b.reprise("suite", "--replay", "tape100k"), b.reprise("suite", "--replay", "tape1m"))
	row("10,000 data rows that each log in, recorded", b.reprise("login.yaml", "--data", "rows1k.csv", "--record", scratch), b.reprise("login.yaml", "--data", "rows10k.csv", "--record", scratch))
	row("200 secrets, recorded", b.reprise("secret", "--record", scratch), b.reprise("secrets", "--record", scratch))
	row("A 50 MB body, live", b.reprise("body5.yaml"), b.reprise("body50.yaml"))
	row("A 50 MB body, recorded", b.reprise("body5.yaml", "--record", scratch), b.reprise("body50.yaml", "--record", scratch))
}
