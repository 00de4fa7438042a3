package main

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
)

// A flag that several commands have is made and read here, so that it is the same in each.

func jsonFlag() cli.Flag { return boolFlag("json", "print JSON") }

func plainTextFlag() cli.Flag { return boolFlag("text", "print text, also in a klaus project's pipe") }

func matchFlag() cli.Flag {
	return choiceListFlag("match", "match requests by these `RULES`", "exact", "sequence", "body", "sorted-query")
}

func recordFlag() cli.Flag {
	return textFlag("record", "send requests, and append their answers to the cassette in `DIR`")
}

func replayFlag() cli.Flag {
	return textFlag("replay", "answer from the cassette in `DIR`, and send nothing")
}

func missingFlag() cli.Flag {
	return boolFlag("missing", "with --record: replay what is there, and send only the rest")
}

func dotenvFlag() cli.Flag { return listFlag("dotenv", "read environment variables from `FILE`") }

func actorFlag() cli.Flag { return textFlag("actor", "note that `NAME` ran this") }

func lineFlag() cli.Flag {
	return number{&cli.IntFlag{Name: "line", Usage: "the line's number `N`, as cassette ls gives it", DefaultText: "none"}, 1, 0}
}

// inputFlags give flows their variables.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("env", "use environments/`NAME`.yaml", "e"),
		textFlag("env-file", "use the environment in `FILE`"),
		listFlag("var", "set a variable, as `NAME=VALUE`; may be repeated"),
		listFlag("secret", "mask the variable, capture or environment variable `NAME`"),
		textFlag("data", "run each flow for each row of `FILE` (JSON, YAML or CSV)"),
		dotenvFlag(),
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

// checkModes refuses the flags of recording and replaying that make no sense together.
func checkModes(c *cli.Context) error {
	return cmp.Or(
		exclusive(c, "record", "replay"), exclusive(c, "refresh", "missing"),
		goesWith(c, "record", "refresh", "missing"),
	)
}

// goesWith refuses any of the others without the first flag.
func goesWith(c *cli.Context, name string, others ...string) error {
	for _, other := range others {
		if c.IsSet(other) && !c.IsSet(name) {
			return app.Usagef("--%s goes with --%s", other, name)
		}
	}
	return nil
}

func actor(c *cli.Context) (string, error) {
	if utf8.RuneCountInString(c.String("actor")) > 100 {
		return "", app.Usagef("--actor needs at most 100 characters")
	}
	return c.String("actor"), nil
}
