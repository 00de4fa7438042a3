package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/yamlfile"
)

// normalize checks a command line and puts it in the one order that package cli
// reads rightly: commands, flags under their main names, "--", arguments. Left
// alone, cli takes a flag after a file name for another file, and --replay would go live.
func normalize(commands []*cli.Command, args []string) ([]string, error) {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	current := &cli.Command{Subcommands: commands}
	var path, flags, operands []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case arg == "--help" || arg == "-h":
			return append(path, "--help"), nil
		case strings.HasPrefix(arg, "-") && arg != "-":
			flag, used, err := readFlag(current, path, args[i:])
			if err != nil {
				return nil, err
			}
			flags, i = append(flags, flag), i+used-1
		case len(current.Subcommands) > 0:
			next := slices.IndexFunc(current.Subcommands, func(c *cli.Command) bool { return c.HasName(arg) })
			if next < 0 {
				return nil, unknownCommand(current, path, arg)
			}
			current, path = current.Subcommands[next], append(path, arg)
			current.HideHelpCommand, current.Before = true, forgetFlags
		default:
			operands = append(operands, arg)
		}
	}
	if current.Action == nil {
		return nil, app.Usagef("name a command: %s; see %s", strings.Join(commandNames(current), ", "), helpCommand(path))
	}
	return slices.Concat(path, flags, []string{"--"}, operands), checkSynopsis(current, path, flags, operands)
}

// forgetFlags runs once the values are parsed. Package cli would else compare
// every flag's name with every other's, which takes a twentieth of a short run.
func forgetFlags(c *cli.Context) error {
	c.Command.Flags = nil
	return nil
}

// readFlag returns the flag at the start of args as one word, and how many words it had.
func readFlag(command *cli.Command, path, args []string) (string, int, error) {
	typed, value, hasValue := strings.Cut(args[0], "=")
	flag, used := findFlag(command, typed), 1
	if flag == nil {
		return "", 0, unknownFlag(command, path, typed)
	}
	if _, isBool := flag.(*cli.BoolFlag); isBool {
		if _, err := strconv.ParseBool(value); hasValue && err != nil {
			return "", 0, app.Usagef("%s takes no value", typed)
		} else if !hasValue {
			value = "true"
		}
	} else if !hasValue && len(args) > 1 && !isFlag(command, args[1]) {
		value, used = args[1], 2
	}
	// An empty value is most often a shell variable that is not set; for --replay that would go live.
	if value == "" {
		return "", 0, app.Usagef("%s needs a value", typed)
	}
	if f, isChecked := flag.(checked); isChecked {
		var wanted string
		if value, wanted = f.check(value); wanted != "" {
			return "", 0, app.Usagef("--%s needs %s", flag.Names()[0], wanted)
		}
	}
	return "--" + flag.Names()[0] + "=" + value, used, nil
}

func findFlag(command *cli.Command, typed string) cli.Flag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), strings.TrimLeft(typed, "-")) {
			return flag
		}
	}
	return nil
}

// isFlag tells the next flag from a value that starts with a hyphen.
func isFlag(command *cli.Command, arg string) bool {
	typed, _, _ := strings.Cut(arg, "=")
	return strings.HasPrefix(arg, "--") || arg == "-h" || strings.HasPrefix(arg, "-") && findFlag(command, typed) != nil
}

func commandNames(command *cli.Command) (names []string) {
	for _, sub := range command.Subcommands {
		names = append(names, sub.Name)
	}
	return names
}

func helpCommand(path []string) string {
	return strings.Join(slices.Concat([]string{"reprise"}, path, []string{"--help"}), " ")
}

func unknownCommand(parent *cli.Command, path []string, typed string) error {
	advice := "see " + helpCommand(path)
	switch near := yamlfile.Near(typed, commandNames(parent)); {
	case strings.Contains(typed, " -"): // a whole command line in quotes, which may hold a secret
		typed = typed[:strings.IndexByte(typed, ' ')] + " ..."
	case near != "":
		advice = "did you mean " + near + "?"
	case len(path) > 0:
		advice = "the commands here are " + strings.Join(commandNames(parent), ", ")
	case typed == "version":
		advice = "did you mean --version?"
	case typed == "replay":
		advice = "did you mean run --" + typed + "?"
	case strings.ContainsAny(typed, `./\`):
		advice = "did you mean run " + printable.Shell(typed) + "?"
	}
	return app.Usagef("unknown command %s; %s", typed, advice)
}

func unknownFlag(command *cli.Command, path []string, typed string) error {
	var names []string
	for _, flag := range command.Flags {
		names = append(names, flag.Names()[0])
	}
	if near := yamlfile.Near(strings.TrimLeft(typed, "-"), names); near != "" {
		return app.Usagef("unknown flag %s; did you mean --%s?", typed, near)
	}
	if !strings.HasPrefix(typed, "--") && len(typed) > 2 {
		typed = typed[:2] // the rest may be its value, as in curl's -uNAME:PASSWORD
	}
	advice := ""
	switch {
	case len(path) == 0:
		advice = "flags come after the command; "
	case strings.Contains(command.ArgsUsage, "-- "):
		advice = "put -- before the program to run; "
	case strings.HasPrefix(command.ArgsUsage, "<"):
		advice = "the curl command goes on stdin; "
	}
	return app.Usagef("unknown flag %s; %ssee %s", typed, advice, helpCommand(path))
}
