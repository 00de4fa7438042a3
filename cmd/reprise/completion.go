package main

import (
	"embed"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
)

//go:embed completion
var scripts embed.FS

// The scripts run "reprise __complete current=WORD EARLIER_WORD...". It prints
// wantsFiles, or a line for each candidate, with any description after a tab.
// WORD has a prefix because some shells drop an empty argument.
const (
	completeCommand = "__complete"
	wantsFiles      = ":files"
)

func completionCommand(system app.System) *cli.Command {
	shell := func(name, example string) *cli.Command {
		return &cli.Command{
			Name: name, Usage: "print the script for " + name, Description: examples(example),
			Action: func(*cli.Context) error {
				script, err := scripts.ReadFile("completion/" + name)
				if err == nil {
					_, err = system.Stdout.Write(script)
				}
				return err
			},
		}
	}
	const forBash = `eval "$(reprise completion bash)"`
	return &cli.Command{
		Name: "completion", Usage: "print a script that lets a shell complete reprise's commands",
		Description: examples(forBash),
		Subcommands: []*cli.Command{
			shell("bash", forBash),
			shell("zsh", `eval "$(reprise completion zsh)"`),
			shell("fish", "reprise completion fish | source"),
			shell("powershell", "reprise completion powershell | Out-String | Invoke-Expression"),
		},
	}
}

// complete returns what word may become after the earlier ones. It only reads
// the table: package cli's own completion can run a command's action.
func complete(commands []*cli.Command, earlier []string, word string) []string {
	command := &cli.Command{Subcommands: commands, Flags: []cli.Flag{boolFlag("version", "print the version")}}
	var open cli.Flag // the flag whose value comes next
	for _, arg := range earlier {
		switch {
		case arg == "--":
			return []string{wantsFiles}
		case open != nil:
			open = nil
		case strings.HasPrefix(arg, "-"):
			if flag := findFlag(command, arg); flag != nil && placeholder(flag) != "" {
				open = flag
			}
		case command.Command(arg) != nil:
			command = command.Command(arg)
		}
	}
	var candidates []string
	switch typed, value, hasValue := strings.Cut(word, "="); {
	case open != nil:
		candidates = values(open, "", word)
	case strings.HasPrefix(word, "-") && hasValue:
		candidates = values(findFlag(command, typed), typed+"=", value)
	case strings.HasPrefix(word, "-"):
		for _, flag := range append(command.Flags, boolFlag("help", "show help")) {
			candidates = append(candidates, "--"+flag.Names()[0]+"\t"+strings.ReplaceAll(usage(flag), "`", ""))
		}
	case synopsis(command).most > 0:
		return []string{wantsFiles}
	default:
		for _, sub := range command.Subcommands {
			candidates = append(candidates, sub.Name+"\t"+sub.Usage)
		}
	}
	return slices.DeleteFunc(candidates, func(c string) bool { return c != wantsFiles && !strings.HasPrefix(c, word) })
}

// values returns those that a flag may take, each after prefix and the items that typed has already.
func values(flag cli.Flag, prefix, typed string) (candidates []string) {
	var names []string
	switch f := flag.(type) {
	case nil:
	case choice:
		names = f.values
	case choiceList:
		names, prefix = f.values, prefix+typed[:strings.LastIndex(typed, ",")+1]
	default:
		if slices.Contains([]string{"FILE", "DIR", "PROGRAM"}, placeholder(flag)) {
			return []string{wantsFiles}
		}
		if cwd, err := project.Getwd(); err == nil && flag.Names()[0] == "env" {
			// A shell puts a candidate on the command line as it is.
			names = slices.DeleteFunc(config.EnvironmentNames(cwd), func(name string) bool { return printable.Shell(name) != name })
		}
	}
	for _, name := range names {
		candidates = append(candidates, prefix+name)
	}
	return candidates
}

func usage(flag cli.Flag) string { return flag.(cli.DocGenerationFlag).GetUsage() }

// placeholder returns the name that help gives a flag's value; "" if it takes none.
func placeholder(flag cli.Flag) string {
	return strings.Trim(regexp.MustCompile("`.*?`").FindString(usage(flag)), "`")
}
