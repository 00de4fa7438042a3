package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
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
				return nil, unknown("command", arg, "", commandNames(current), path)
			}
			current, path = current.Subcommands[next], append(path, arg)
			current.HideHelpCommand = true
		default:
			operands = append(operands, arg)
		}
	}
	if current.Action == nil {
		return nil, app.Usagef("name a command: %s; see %s", strings.Join(commandNames(current), ", "), helpCommand(path))
	}
	return slices.Concat(path, flags, []string{"--"}, operands), nil
}

// readFlag returns the flag at the start of args as one word, and how many words it had.
func readFlag(command *cli.Command, path, args []string) (string, int, error) {
	typed, value, hasValue := strings.Cut(args[0], "=")
	name := strings.TrimLeft(typed, "-")
	i := slices.IndexFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
	if i < 0 {
		var names []string
		for _, flag := range command.Flags {
			names = append(names, flag.Names()[0])
		}
		return "", 0, unknown("flag", name, "--", names, path)
	}
	flag, used := command.Flags[i], 1
	if _, isBool := flag.(*cli.BoolFlag); isBool {
		if _, err := strconv.ParseBool(value); hasValue && err != nil {
			return "", 0, app.Usagef("%s takes no value", typed)
		} else if !hasValue {
			value = "true"
		}
	} else if !hasValue && len(args) > 1 && !strings.HasPrefix(args[1], "--") {
		value, used = args[1], 2
	}
	// An empty value is most often a shell variable that is not set; for --replay that would go live.
	if value == "" {
		return "", 0, app.Usagef("%s needs a value", typed)
	}
	if _, isInt := flag.(*cli.IntFlag); isInt {
		n, err := strconv.Atoi(value)
		if err != nil {
			return "", 0, app.Usagef("%s needs a whole number", typed)
		}
		value = strconv.Itoa(n)
	}
	return "--" + flag.Names()[0] + "=" + value, used, nil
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

func unknown(kind, name, prefix string, known, path []string) error {
	if near := yamlfile.Near(name, known); near != "" {
		return app.Usagef("unknown %s %s%s; did you mean %s%s?", kind, prefix, name, prefix, near)
	}
	return app.Usagef("unknown %s %s%s; see %s", kind, prefix, name, helpCommand(path))
}
