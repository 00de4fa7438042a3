package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/starter"
	"github.com/reprise/reprise/internal/app/survey"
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
			choiceListFlag("status", "only steps with one of these `STATUSES`", "passed", "failed", "error", "skipped"),
			number{&cli.IntFlag{Name: "last", Usage: "at most `N` steps", Value: history.DefaultLast}, 1, 0},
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
			if c.Bool("audit") {
				return listAudit(c, system)
			}
			return survey.History(system, history.Filter{Flow: c.String("flow"), Statuses: statuses, Last: c.Int("last")}, c.String("fields"), c.Bool("json"))
		},
		Subcommands: []*cli.Command{{
			Name: "show", Usage: "print the whole lines of one run, as JSON", ArgsUsage: "RUN_ID",
			Description: examples("reprise history show RUN_ID --step login"),
			Flags:       []cli.Flag{textFlag("step", "only the step with this `NAME`"), jsonFlag()},
			Action: func(c *cli.Context) error {
				return survey.ShowHistory(system, c.Args().First(), c.String("step"))
			},
		}},
	}
}

func initCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "start a project, with an example that replays at once", ArgsUsage: "[DIR]",
		Description: examples("reprise init", "reprise init api-tests"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			result, err := starter.Init(cmp.Or(c.Args().First(), "."))
			if err != nil {
				return err
			} else if c.Bool("json") {
				return system.PrintJSON(result)
			}
			return result.Print(system.Stdout)
		},
	}
}

func schemaCommand(system app.System) *cli.Command {
	target := choiceFlag("target", "the `KIND` of file", "flow", "config", "run-report")
	target.Aliases = []string{"t"}
	return &cli.Command{
		Name: "schema", Usage: "print a JSON Schema for editors",
		Description: examples("reprise schema > flow.schema.json", "reprise schema --target config"),
		Flags:       []cli.Flag{target, jsonFlag()},
		Action: func(c *cli.Context) error {
			schema, _ := editorschema.Get(c.String("target"))
			_, err := system.Stdout.Write(schema)
			return err
		},
	}
}
