package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
)

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func textFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func listFlag(name, usage string) cli.Flag {
	return repeatable{&cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}}
}

// A repeatable flag is shown once in help, where package cli would show it twice.
type repeatable struct{ *cli.StringSliceFlag }

func (f repeatable) String() string { return textFlag(f.Name, f.Usage).String() }

func intFlag(name, usage, defaultText string) cli.Flag {
	return &cli.IntFlag{Name: name, Usage: usage, DefaultText: defaultText}
}

func jsonFlag() cli.Flag { return boolFlag("json", "print JSON") }

func matchFlag() cli.Flag {
	return listFlag("match", "match `RULES`: exact, or any of sequence, body, sorted-query")
}

// inputFlags give flows their variables.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("env", "use environments/`NAME`.yaml", "e"),
		textFlag("env-file", "use the environment in `FILE`"),
		listFlag("var", "set a variable, as `NAME=VALUE`; may be repeated"),
		listFlag("secret", "mask the variable, capture or environment variable `NAME`"),
		textFlag("data", "run each flow for each row of `FILE` (JSON, YAML or CSV)"),
		listFlag("dotenv", "read environment variables from `FILE`"),
	}
}

// selection reads the flags that choose flows and their inputs, as far as the command has them.
func selection(c *cli.Context) (s app.Selection, err error) {
	s = app.Selection{Env: c.String("env"), EnvFile: c.String("env-file"), Data: c.String("data"), Dotenv: c.StringSlice("dotenv")}
	for _, pair := range c.StringSlice("var") {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return s, app.Usagef("--var needs NAME=VALUE") // the text may be a secret
		}
		if s.Vars == nil {
			s.Vars = map[string]string{}
		}
		s.Vars[name] = value
	}
	for name, into := range map[string]*[]string{"secret": &s.Secrets, "tags": &s.Tags, "exclude-tags": &s.ExcludeTags, "match": &s.Match} {
		if *into, err = commaList(c, name); err != nil {
			return s, err
		}
	}
	if slices.ContainsFunc(s.Secrets, func(name string) bool { return strings.Contains(name, "=") }) {
		return s, app.Usagef("--secret takes a name alone; give the value with --var or in the environment")
	}
	for _, rule := range s.Match {
		if !slices.Contains([]string{"exact", "sequence", "body", "sorted-query"}, rule) {
			return s, app.Usagef("unknown match rule %q: use exact, sequence, body or sorted-query", rule)
		}
	}
	return s, exclusive(c, "env", "env-file")
}

// commaList returns the items of a flag that takes a list, or is repeated; nil if it is not given.
func commaList(c *cli.Context, name string) (items []string, err error) {
	for _, list := range c.StringSlice(name) {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item == "" {
				return nil, app.Usagef("--%s has an empty item", name)
			}
			items = append(items, item)
		}
	}
	return items, nil
}

// exclusive refuses the first flag together with any of the others.
func exclusive(c *cli.Context, name string, others ...string) error {
	for _, other := range others {
		if c.IsSet(name) && c.IsSet(other) {
			return app.Usagef("--%s and --%s cannot be used together", name, other)
		}
	}
	return nil
}

// oneArgument returns the command's only argument.
func oneArgument(c *cli.Context) (string, error) {
	if c.NArg() != 1 {
		return "", app.Usagef("usage: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	return c.Args().First(), nil
}

// examples formats command lines for a command's help.
func examples(lines ...string) string {
	return "Examples:\n  " + strings.Join(lines, "\n  ")
}
