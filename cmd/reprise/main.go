// Reprise runs YAML flows of API calls, records them into cassettes that are
// safe to commit, and replays them with no network and no secrets.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/report"
)

func main() {
	spareSmallHeaps()
	ctx, restore := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restore) // a second Ctrl-C ends the process at once
	// A closed terminal may hang up twice, and must not keep a drift from restoring its checkpoint.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	// With a listener, a closed pipe is a failed write, and reports are still saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stream := func(file *os.File) app.Stream {
		return app.Stream{Writer: file, Terminal: term.IsTerminal(int(file.Fd()))}
	}
	system := app.System{Stdout: stream(os.Stdout), Stderr: stream(os.Stderr), LookupEnv: os.LookupEnv, Version: version()}
	os.Exit(exitCode(system, execute(ctx, system, os.Args[1:])))
}

// version is what the go command stamps: a tag, or else a pseudo-version that names the commit.
// It stamps neither under go run, nor outside a git checkout.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "dev"
}

func execute(ctx context.Context, system app.System, args []string) error {
	commands := commandTable(system)
	switch {
	case len(args) == 0:
		fmt.Fprint(system.Stderr, overview(commands))
		return exit(exitUsage)
	case args[0] == "--version" || args[0] == "-V":
		_, err := fmt.Fprintln(system.Stdout, "reprise", system.Version)
		return err
	case args[0] == completeCommand && len(args) > 1:
		for _, candidate := range complete(commands, args[2:], strings.TrimPrefix(args[1], "current=")) {
			fmt.Fprintln(system.Stdout, candidate)
		}
		return nil
	}
	args, err := normalize(commands, args)
	if err != nil {
		return err
	}
	if args[0] == "--help" {
		_, err := fmt.Fprint(system.Stdout, overview(commands))
		return err
	}
	program := &cli.App{
		Name: "reprise", Commands: commands, Writer: system.Stdout, ErrWriter: system.Stderr,
		HideHelpCommand: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {},
	}
	return program.RunContext(ctx, append([]string{"reprise"}, args...))
}

// The exit codes.
const (
	exitUsage       = 1
	exitInvalid     = 2
	exitErrored     = 3
	exitFailed      = 4
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// An exit is an error that has been reported, and has only its code left.
type exit int

func (e exit) Error() string { return fmt.Sprint("exit ", int(e)) }

// isClosedPipe knows Windows's own numbers, ERROR_BROKEN_PIPE and ERROR_NO_DATA, which errors.Is does not map.
func isClosedPipe(err error) bool {
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, syscall.Errno(109)) || errors.Is(err, syscall.Errno(232)))
}

// exitCode reports err, and maps it to the process's exit code.
func exitCode(system app.System, err error) int {
	code, reported := errors.AsType[exit](err)
	problems, invalid := errors.AsType[flow.Problems](err)
	switch {
	case err == nil || reported:
		return int(code)
	case isClosedPipe(err):
		return exitClosedPipe
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, app.ErrInvalid):
		return exitInvalid
	case errors.Is(err, cassettes.ErrSecretsFound):
		return exitFailed
	case invalid:
		_ = report.Text{W: system.Stderr, Color: system.Color(system.Stderr)}.Problems(problems) // there is nowhere else to say it
		return exitInvalid
	}
	fmt.Fprintln(system.Stderr, "reprise:", printable.Line(err.Error()))
	if _, ofCassette := errors.AsType[exchange.Fault](err); ofCassette {
		return exitErrored
	}
	return exitUsage
}
