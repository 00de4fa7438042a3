package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
)

// commandTable returns every command. Parsing, help and completion all follow from it.
func commandTable(system app.System) (commands []*cli.Command) {
	group := func(job string, members ...*cli.Command) {
		for _, command := range members {
			command.Category, commands = job, append(commands, command)
		}
	}
	group("Write flows", initCommand(system), generateCommand(system), importCommand(system), validateCommand(system), schemaCommand(system))
	group("Run flows", runCommand(system), historyCommand(system), uiCommand(system))
	group("Look after cassettes", cassetteCommand(system))
	group("Record and replay other programs", mockCommand(system), proxyCommand(system), execCommand(system), mcpCommand(system))
	group("See what changed", driftCommand(system), resendCommand(system), recordCommand(system), testCommand(system))
	group("Set up", completionCommand(system))
	return commands
}

// overview is the program's own help. Package cli would sort the jobs by name.
func overview(commands []*cli.Command) string {
	var list strings.Builder
	for i, command := range commands {
		if i == 0 || command.Category != commands[i-1].Category {
			fmt.Fprintf(&list, "   %s:\n", command.Category)
		}
		fmt.Fprintf(&list, "     %-12s%s\n", command.Name, command.Usage)
	}
	return `NAME:
   reprise - run flows of API calls, record them, and replay them with no network and no secrets

USAGE:
   reprise COMMAND [flags] [arguments]

GETTING STARTED:
   reprise init                    write an example project into this folder
   reprise run --replay cassettes  replay it
   reprise COMMAND --help          show a command's flags and examples

COMMANDS:
` + list.String() + `
OPTIONS:
   --version, -V  print the version
   --help, -h     show help
`
}

// examples formats command lines for a command's help.
func examples(lines ...string) string {
	return "Examples:\n  " + strings.Join(lines, "\n  ")
}
