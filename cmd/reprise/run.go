package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/flows"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/runner"
)

func runCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run flows: live, recording or replaying", ArgsUsage: "[FLOW or DIR...]",
		Description: examples(
			"reprise run flow.yaml --record cassettes",
			"reprise run --replay cassettes",
			"reprise run flows/ --replay cassettes --report junit",
		),
		Flags: slices.Concat([]cli.Flag{
			recordFlag(), replayFlag(),
			textFlag("compare", "run live, and fail each step whose status or shape differs from the cassette in `DIR`"),
			boolFlag("refresh", "with --record: replace the lines of each flow that passes"),
			missingFlag(),
			matchFlag(),
			boolFlag("streams", "record and replay SSE and WebSocket steps"),
			boolFlag("dry-run", "show the masked requests, and send nothing"),
		}, inputFlags(), extractionFlags(), openAPIFlags(), []cli.Flag{
			listFlag("tags", "run only flows with one of these `TAGS`"),
			listFlag("exclude-tags", "leave out flows with one of these `TAGS`"),
			textFlag("shard", "run part `I/N` of the flow executions"),
			number{&cli.IntFlag{Name: "jobs", Usage: "run `N` flows at once, up to 32", DefaultText: "1"}, 1, config.MaxJobs},
			boolFlag("fail-fast", "start no flow after one has not passed"),
			boolFlag("allow-protected", "run in a $protected environment"),
			jsonFlag(),
			plainTextFlag(),
			boolFlag("verbose", "show each masked request and response"),
			boolFlag("curl", "show a curl command for each step that does not pass"),
			boolFlag("no-mask", "show secrets on stdout; files stay masked"),
			boolFlag("no-history", "write no history"),
			actorFlag(),
			choiceListFlag("report", "write reports in these `FORMATS`", "junit", "tap", "html", "github"),
			listFlag("report-file", "write a report to `FILE`; once for each format"),
		}),
		Action: func(c *cli.Context) error {
			options, err := runOptions(c)
			if err != nil {
				return err
			}
			result, err := flows.Run(c.Context, system, options)
			if err != nil {
				return err
			}
			return verdict(result, options.DryRun)
		},
	}
}

func verdict(result *runner.Result, dryRun bool) error {
	switch summary := result.Summary(); {
	case result.Interrupted:
		return exit(exitInterrupted)
	case summary.Errored > 0:
		return exit(exitErrored)
	case result.Status() == runner.Failed:
		return exit(exitFailed)
	case summary.Passed == 0 && !dryRun:
		return app.Usagef("no step ran: every one was skipped")
	}
	return nil
}

func runOptions(c *cli.Context) (o flows.RunOptions, err error) {
	o = flows.RunOptions{
		Record: c.String("record"), Replay: c.String("replay"), Refresh: c.Bool("refresh"), Missing: c.Bool("missing"),
		Compare: c.String("compare"), Streams: c.Bool("streams"), DryRun: c.Bool("dry-run"),
		AllowProtected: c.Bool("allow-protected"), FailFast: c.Bool("fail-fast"), Jobs: c.Int("jobs"),
		Extraction: extraction(c),
		Output: flows.Output{
			JSON: c.Bool("json"), Text: c.Bool("text"), Verbose: c.Bool("verbose"), Curl: c.Bool("curl"),
			NoMask: c.Bool("no-mask"), NoHistory: c.Bool("no-history"), ReportFiles: c.StringSlice("report-file"),
		},
	}
	if o.Selection, err = selection(c); err != nil {
		return o, err
	}
	if o.Reports, err = commaList(c, "report"); err != nil {
		return o, err
	}
	if o.OpenAPI, err = openAPIOptions(c); err != nil {
		return o, err
	}
	if o.Actor, err = actor(c); err != nil {
		return o, err
	}
	o.Paths = c.Args().Slice()
	if c.IsSet("shard") {
		index, count, _ := strings.Cut(c.String("shard"), "/")
		o.Shard, _ = strconv.Atoi(index)
		o.Shards, _ = strconv.Atoi(count)
		if o.Shard < 1 || o.Shard > o.Shards {
			return o, app.Usagef("--shard needs I/N, with I from 1 to N, such as 2/4")
		}
	}
	if len(o.Paths) == 0 && o.Replay == "" && c.Command.Name == "run" {
		err = app.Usagef("name the flows to run, as in: reprise run flows/ (only --replay finds them by itself)")
	}
	return o, cmp.Or(
		checkModes(c), exclusive(c, "json", "text"),
		exclusive(c, "dry-run", "record", "replay", "report", "records"), exclusive(c, "update-snapshots", "ci", "replay", "dry-run"), exclusive(c, "compare", "record", "replay", "dry-run", "fail-fast"), err,
	)
}

func validateCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "validate", Usage: "check flows, and send nothing", ArgsUsage: "[FLOW or DIR...]",
		Description: examples("reprise validate", "reprise validate flows/ --env staging --json"),
		Flags:       append(inputFlags(), jsonFlag(), plainTextFlag()),
		Action: func(c *cli.Context) error {
			selected, err := selection(c)
			if err = cmp.Or(err, exclusive(c, "json", "text")); err != nil {
				return err
			}
			selected.Paths = c.Args().Slice()
			return flows.Validate(system, selected, c.Bool("json"), c.Bool("text"))
		},
	}
}
