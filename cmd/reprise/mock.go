package main

import (
	"cmp"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/serve"
)

func mockCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "mock", Usage: "serve a cassette, and forward nothing", ArgsUsage: "DIR",
		Description: examples("reprise mock cassettes", "reprise mock cassettes --cors --sequence --delay 200"),
		Flags: append([]cli.Flag{
			matchFlag(),
			boolFlag("sequence", "add the match rule sequence"),
			listFlag("ignore-query", "leave the query parameters `NAMES` out of the match"),
			textFlag("origin", "serve only the lines recorded from `ORIGIN`"),
			textFlag("base-path", "also serve the lines below `PATH`, which a masked origin may hide"),
			boolFlag("cors", "let pages of any origin read the answers"),
			textFlag("delay", "wait `MS` milliseconds before each answer"),
			boolFlag("rewrite-links", "point links on the recorded origins at the mock"),
		}, listenFlags(4885)...),
		Action: func(c *cli.Context) error {
			selected, err := selection(c)
			o := serve.MockOptions{
				Cassette: c.Args().First(), Match: selected.Match, Sequence: c.Bool("sequence"), Origin: c.String("origin"), BasePath: c.String("base-path"),
				CORS: c.Bool("cors"), RewriteLinks: c.Bool("rewrite-links"), JSON: c.Bool("json"),
			}
			errs := [4]error{err}
			o.Address, errs[1] = address(c)
			o.IgnoreQuery, errs[2] = commaList(c, "ignore-query")
			o.Delay, errs[3] = delay(c.String("delay"))
			if err := cmp.Or(errs[:]...); err != nil {
				return err
			}
			return serve.Mock(c.Context, system, o)
		},
	}
}

func delay(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil {
		text += "ms"
	}
	d, err := time.ParseDuration(cmp.Or(text, "0"))
	if err != nil || d < 0 {
		return 0, app.Usagef("--delay needs a number of milliseconds, or a time such as 1.5s")
	}
	return d, nil
}
