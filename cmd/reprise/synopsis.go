package main

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
)

// needs is what a command's ArgsUsage asks for. There, NAME is an argument,
// "--flag VALUE" a flag that must be given, [ ] makes an argument optional, and ... repeats it.
type needs struct {
	arguments, flags []string
	most             int
}

func synopsis(command *cli.Command) (n needs) {
	for _, part := range regexp.MustCompile(`\[.*?\]|--\w\S* \S+|[A-Z]\S*`).FindAllString(command.ArgsUsage, -1) {
		if flag, _, _ := strings.Cut(part, " "); part[0] == '-' {
			n.flags = append(n.flags, flag)
			continue
		}
		if part[0] != '[' {
			n.arguments = append(n.arguments, strings.TrimSuffix(part, "..."))
		}
		if n.most++; strings.Contains(part, "...") {
			n.most = math.MaxInt
		}
	}
	return n
}

// checkSynopsis holds a command line to the command's ArgsUsage. It quotes no argument, which may be a secret.
func checkSynopsis(command *cli.Command, path, flags, operands []string) error {
	n := synopsis(command)
	refuse := func(mistake string) error {
		return app.Usagef("%s; usage: reprise %s", mistake, strings.TrimSpace(strings.Join(path, " ")+" "+command.ArgsUsage))
	}
	switch {
	case len(operands) < len(n.arguments):
		return refuse(n.arguments[len(operands)] + " is missing")
	case len(operands) > n.most:
		return refuse("too many arguments")
	// Past "--" they are another program's. Before it, an empty one is a shell variable that is not set.
	case slices.Contains(operands, "") && (operands[0] == "" || !strings.Contains(command.ArgsUsage, "-- ")):
		return refuse("an argument is empty")
	}
	for _, name := range n.flags {
		if !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name+"=") }) {
			return refuse(name + " is missing")
		}
	}
	return nil
}
