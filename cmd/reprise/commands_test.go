package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
)

func eachCommand(visit func(path []string, command *cli.Command)) {
	var walk func([]string, []*cli.Command)
	walk = func(parent []string, commands []*cli.Command) {
		for _, command := range commands {
			path := append(slices.Clone(parent), command.Name)
			visit(path, command)
			walk(path, command.Subcommands)
		}
	}
	walk(nil, commandTable(app.System{}))
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	use := regexp.MustCompile(`reprise ([^|<>)\n]*)`)
	eachCommand(func(path []string, command *cli.Command) {
		if name := strings.Join(path, " "); !strings.Contains(command.Description, "reprise "+name) {
			t.Errorf("%s has no example of itself", name)
		}
		for _, example := range use.FindAllStringSubmatch(command.Description, -1) {
			if _, err := normalize(commandTable(app.System{}), strings.Fields(example[1])); err != nil {
				t.Errorf("%s: %v", example[0], err)
			}
		}
	})
}

func TestFlagsAgree(t *testing.T) {
	// These name one idea in each command, but what it acts on differs.
	ownWords := []string{"ci", "dry-run", "match", "refresh", "rewrite-links", "scenario", "secret", "shapes"}
	// These choose among things in one command, and name one thing in another.
	ownValues := []string{"flow", "method", "origin", "status", "step", "url"}
	first := map[string]cli.Flag{}
	eachCommand(func(path []string, command *cli.Command) {
		for _, flag := range command.Flags {
			name := flag.Names()[0]
			if first[name] == nil {
				first[name] = flag
			}
			_, isBool := flag.(*cli.BoolFlag)
			switch other := first[name]; {
			case isBool != (placeholder(flag) == ""):
				t.Errorf("%v --%s: a flag has a placeholder if, and only if, it takes a value", path, name)
			case placeholder(flag) == "FOLDER" || strings.Contains(command.ArgsUsage, "FOLDER"):
				t.Errorf("%v --%s: a folder is DIR", path, name)
			case !slices.Equal(flag.Names(), other.Names()):
				t.Errorf("%v has %v, and another command %v", path, flag.Names(), other.Names())
			case slices.Contains(ownValues, name):
			case placeholder(flag) != placeholder(other) || usage(flag) != usage(other) && !slices.Contains(ownWords, name):
				t.Errorf("%v --%s says %q, and another command %q", path, name, usage(flag), usage(other))
			}
		}
	})
}

func TestOneMistakeHasOneMessage(t *testing.T) {
	for line, want := range map[string]string{
		"cassette ls":                   "DIR is missing; usage: reprise cassette ls DIR",
		"cassette scan":                 "DIR is missing; usage: reprise cassette scan DIR...",
		"cassette diff a":               "NEW is missing; usage: reprise cassette diff OLD NEW",
		"exec --replay a":               "COMMAND is missing; usage: reprise exec -- COMMAND...",
		"mock a b":                      "too many arguments; usage: reprise mock DIR",
		"ui a":                          "too many arguments; usage: reprise ui",
		"history -- a":                  "too many arguments; usage: reprise history",
		"drift a b --to c":              "too many arguments; usage: reprise drift [SOURCE] --to NAME",
		"resend a --line 1":             "--to is missing; usage: reprise resend DIR --line N --to NAME",
		"cassette show a":               "--line is missing; usage: reprise cassette show DIR --line N",
		"init ":                         "an argument is empty; usage: reprise init [DIR]",
		"mcp replay  -- a":              "an argument is empty; usage: reprise mcp replay DIR [-- COMMAND...]",
		"mock a -p 65536":               "--port needs a number from 0 to 65535",
		"mcp serve --port x":            "--port needs a number from 0 to 65535",
		"cassette show a --line 0":      "--line needs a number from 1 up",
		"mcp replay a --match body":     `--match needs exact or sequence, and not "body"`,
		"cassette export a --format x":  `--format needs har or mcp-replay, and not "x"`,
		"history --status failed,wrong": `--status needs passed, failed, error or skipped, and not "wrong"`,
	} {
		if _, err := normalize(commandTable(app.System{}), strings.Split(line, " ")); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}
