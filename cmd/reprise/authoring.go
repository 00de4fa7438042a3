package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/editorschema"
	"github.com/reprise/reprise/internal/history"
)

func historyCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "history", Usage: "list past steps, newest first",
		Description: examples("reprise history --failed --last 5", "reprise history show RUN_ID --step login"),
		Flags: []cli.Flag{
			textFlag("flow", "only steps of the flow with this `NAME`"),
			boolFlag("failed", "only failed steps"),
			listFlag("status", "only steps with one of these `STATUSES`: passed, failed, error, skipped"),
			&cli.IntFlag{Name: "last", Usage: "at most `N` steps", Value: history.DefaultLast},
			&cli.StringFlag{Name: "fields", Usage: "show these `FIELDS`", Value: history.DefaultFields},
			boolFlag("audit", "list what drift and resend have tried to send"),
			jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			statuses, err := commaList(c, "status")
			if err = cmp.Or(err, exclusive(c, "failed", "status")); err != nil {
				return err
			}
			if c.Bool("failed") {
				statuses = []string{"failed"}
			}
			if c.Int("last") < 1 {
				return app.Usagef("--last needs a number above 0")
			}
			if c.Bool("audit") {
				return listAudit(c, system)
			}
			return app.History(system, history.Filter{Flow: c.String("flow"), Statuses: statuses, Last: c.Int("last")}, c.String("fields"), c.Bool("json"))
		},
		Subcommands: []*cli.Command{{
			Name: "show", Usage: "print the whole lines of one run, as JSON", ArgsUsage: "RUN_ID",
			Description: examples("reprise history show RUN_ID --step login"),
			Flags:       []cli.Flag{textFlag("step", "only the step with this `NAME`"), boolFlag("json", "print JSON, as it always does")},
			Action: func(c *cli.Context) error {
				id, err := oneArgument(c)
				if err != nil {
					return err
				}
				return app.ShowHistory(system, id, c.String("step"))
			},
		}},
	}
}

func schemaCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "schema", Usage: "print a JSON Schema for editors",
		Description: examples("reprise schema > flow.schema.json", "reprise schema --target config"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "target", Aliases: []string{"t"}, Usage: "the `KIND` of file: flow, config or run-report", Value: "flow"}},
		Action: func(c *cli.Context) error {
			schema, known := editorschema.Get(c.String("target"))
			if !known || c.NArg() > 0 {
				return app.Usagef("usage: reprise schema [--target flow, config or run-report]")
			}
			_, err := system.Stdout.Write(schema)
			return err
		},
	}
}
