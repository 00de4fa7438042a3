package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
	"github.com/reprise/reprise/internal/app/sending"
)

// exitChanged is for --ci, when something has changed.
const exitChanged = exit(1)

func ignoreFlag() cli.Flag {
	return listFlag("ignore", "leave out differences at this `JSONPATH`; may be repeated")
}

func sendingFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("to", "send to the config's destination `NAME`"),
		ignoreFlag(),
		dotenvFlag(),
		actorFlag(),
		jsonFlag(),
	}
}

func destinationOptions(c *cli.Context) (s sending.Options, err error) {
	s = sending.Options{To: c.String("to"), Ignore: c.StringSlice("ignore"), Dotenv: c.StringSlice("dotenv")}
	s.Actor, err = actor(c)
	return s, err
}

func driftCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "drift", Usage: "send recorded requests to today's code, and show what changed", ArgsUsage: "[SOURCE] --to NAME",
		Description: examples("reprise drift --to dev", "reprise drift cassettes --to dev --ci --ignore '$.meta'"),
		Flags: append(sendingFlags(),
			number{&cli.IntFlag{Name: "limit", Usage: "send the newest `N` requests, up to 1000", Value: sending.DefaultDriftLimit}, 1, sending.MaxDriftLimit},
			boolFlag("writes", "also send writes, between the config's checkpoint and its restore"),
			boolFlag("ci", "exit 1 on a change, a failed request or login, or if nothing was compared"),
		),
		Action: func(c *cli.Context) error {
			how, err := destinationOptions(c)
			if err != nil {
				return err
			}
			report, err := sending.Drift(c.Context, system, sending.DriftOptions{Options: how, Source: c.Args().First(), Limit: c.Int("limit"), Writes: c.Bool("writes")})
			if report != nil {
				err = cmp.Or(err, sending.PrintDrift(system, report, c.Bool("json")))
			}
			switch {
			case err != nil:
				return err
			case report.Refused:
				return exit(exitErrored)
			case c.Bool("ci") && !report.Clean():
				return exitChanged
			}
			return nil
		},
	}
}

func resendCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "resend", Usage: "send one recorded request again, and show both answers", ArgsUsage: "DIR --line N --to NAME",
		Description: examples("reprise resend cassettes --line 7 --to dev", "reprise resend cassettes --line 7 --to dev --path /v2/orders --yes"),
		Flags: append(sendingFlags(),
			lineFlag(),
			textFlag("method", "send it with this `METHOD`"),
			textFlag("path", "send it to this `PATH`, with its query"),
			boolFlag("yes", "send it without asking"),
		),
		Action: func(c *cli.Context) error {
			how, err := destinationOptions(c)
			if err != nil {
				return err
			}
			preview := system.Stdout
			if c.Bool("json") {
				preview = system.Stderr
			}
			resent, err := sending.Resend(c.Context, system, sending.ResendOptions{
				Options: how, Cassette: c.Args().First(), Line: c.Int("line"), Method: c.String("method"), Path: c.String("path"),
				Confirm: func(request sending.Outgoing) bool {
					return sending.PrintOutgoing(preview, request) == nil && (c.Bool("yes") || askToSend(c.Context, system))
				},
			})
			if err != nil {
				return err
			}
			return sending.PrintResent(system, resent, c.Bool("json"))
		},
	}
}

func askToSend(ctx context.Context, system app.System) bool {
	fmt.Fprint(system.Stderr, "send it? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answer <- line
	}()
	select {
	case <-ctx.Done():
		return false
	case line := <-answer:
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line)))
	}
}

func cassetteDiffCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "show how the answers of two cassettes differ", ArgsUsage: "OLD NEW",
		Description: examples("reprise cassette diff cassettes fresh --shapes"),
		Flags: []cli.Flag{
			boolFlag("shapes", "compare shapes, and not values"), ignoreFlag(), boolFlag("ci", "exit 1 if they differ, or are both empty"), jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			result, err := cassettes.DiffCassettes(system, c.Args().Get(0), c.Args().Get(1), c.Bool("shapes"), c.StringSlice("ignore"))
			if err == nil {
				err = cassettes.PrintCassetteDiff(system, result, c.Bool("json"))
			}
			if err == nil && c.Bool("ci") && !result.Clean() {
				return exitChanged
			}
			return err
		},
	}
}

func importTrafficCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "traffic", Usage: "write a flow that repeats a request from the proxy's traffic", ArgsUsage: "ID",
		Description: examples("reprise import traffic 3f9a1c07d2b4"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			saved, err := sending.ImportTraffic(system, c.Args().First())
			if err != nil {
				return err
			}
			return sending.PrintSavedTest(system, saved, c.Bool("json"))
		},
	}
}

func listAudit(c *cli.Context, system app.System) error {
	if err := exclusive(c, "audit", "flow", "failed", "status", "fields"); err != nil {
		return err
	}
	entries, err := sending.Audit(system, c.Int("last"))
	if err != nil {
		return err
	}
	return sending.PrintAudit(system, entries, c.Bool("json"))
}
