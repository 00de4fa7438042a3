package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// FuzzNormalize wants package cli to read a normalised line as it was meant. No command runs.
func FuzzNormalize(f *testing.F) {
	f.Add("run a.yaml --replay dir -j=2 --json -- --b")
	f.Add("help cassette ls")
	f.Add("cassette ls - --var a=b,c --var -1 --json=false")
	f.Fuzz(func(t *testing.T, line string) {
		var operands []string
		var replay string
		run := &cli.Command{
			Name: "run", Aliases: []string{"ls"},
			Flags: []cli.Flag{&cli.StringFlag{Name: "replay"}, number{&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}}, 1, 32}, &cli.BoolFlag{Name: "json"}, &cli.StringSliceFlag{Name: "var"}},
			Action: func(c *cli.Context) error {
				operands, replay = c.Args().Slice(), c.String("replay")
				return nil
			},
		}
		commands := []*cli.Command{run, {Name: "cassette", Subcommands: []*cli.Command{run}}}
		typed := strings.Split(line, " ")
		args, err := normalize(commands, typed)
		end := slices.Index(args, "--")
		if err != nil || end < 0 {
			return
		}
		if again, err := normalize(commands, args); err != nil || !slices.Equal(again, args) {
			t.Fatalf("%q became %q: %v", args, again, err)
		}
		program := &cli.App{Commands: commands, Writer: io.Discard, HideHelpCommand: true, ExitErrHandler: func(*cli.Context, error) {}}
		err = program.Run(append([]string{"reprise"}, args...))
		at := slices.Index(typed, "--replay")
		if err != nil || !slices.Equal(operands, args[end+1:]) || at >= 0 && !slices.Contains(typed[:at], "--") && replay == "" {
			t.Fatalf("%q gives the arguments %q and --replay %q: %v", args, operands, replay, err)
		}
	})
}
