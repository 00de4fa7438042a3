package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/flows"
	"github.com/reprise/reprise/runner"
)

// extractionFlags are run's flags for records, answer snapshots and visits.
func extractionFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("records", "write what the flows emit to `FILE` (.jsonl, .json or .csv)"),
		&cli.BoolFlag{Name: "update-snapshots", Aliases: []string{"u"}, Usage: "rewrite answer snapshots, and drop unused ones", DisableDefaultText: true},
		boolFlag("ci", "fail on a missing answer snapshot instead of writing it"),
		textFlag("browser", "make visits with the Chromium at `PROGRAM`"),
		boolFlag("headed", "show the browser of a visit"),
	}
}

func extraction(c *cli.Context) flows.Extraction {
	return flows.Extraction{
		Records: c.String("records"), UpdateSnapshots: c.Bool("update-snapshots") || c.Bool("update"), CI: c.Bool("ci"),
		Browser: c.String("browser"), Headed: c.Bool("headed"),
	}
}

// runFlags returns run's flags of those names, and those for its output.
func runFlags(system app.System, names ...string) []cli.Flag {
	names = append(names, "json", "text", "verbose", "no-history", "actor", "report", "report-file")
	return slices.DeleteFunc(runCommand(system).Flags, func(flag cli.Flag) bool { return !slices.Contains(names, flag.Names()[0]) })
}

func fixtureAction(system app.System, job func(context.Context, app.System, flows.FixtureOptions) (*runner.Result, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		options, err := runOptions(c)
		if err != nil {
			return err
		}
		result, err := job(c.Context, system, flows.FixtureOptions{RunOptions: options, Scenario: c.String("scenario")})
		if err != nil {
			return err
		}
		return verdict(result, false)
	}
}

func recordCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "record", Usage: "run a flow live, and replace its fixture in _fixtures/", ArgsUsage: "FLOW",
		Description: examples("reprise record flows/products.yaml", "reprise record products --scenario sale --var category=sale"),
		Flags: slices.Concat(
			[]cli.Flag{textFlag("scenario", "record the scenario `NAME`, beside the main fixture")}, inputFlags(),
			runFlags(system, "allow-protected", "curl", "records", "update-snapshots", "ci", "browser", "headed"),
		),
		Action: fixtureAction(system, flows.Record),
	}
}

func testCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "test", Usage: "replay fixtures, and compare the records with _snapshots/", ArgsUsage: "[FLOW or DIR...]",
		Description: examples("reprise test", "reprise test products --update", "reprise test --report junit"),
		Flags: append(
			[]cli.Flag{
				&cli.BoolFlag{Name: "update", Aliases: []string{"u"}, Usage: "write the snapshots of the flows that pass", DisableDefaultText: true},
				textFlag("scenario", "test only the scenario `NAME`"),
			},
			runFlags(system, "dotenv", "tags", "exclude-tags")...,
		),
		Action: fixtureAction(system, flows.Test),
	}
}
