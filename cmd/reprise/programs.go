package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/serve"
	"github.com/reprise/reprise/internal/listen"
)

func listenFlags(port int) []cli.Flag { return append(addressFlags(port, ""), jsonFlag()) }

func addressFlags(port int, defaultText string) []cli.Flag {
	return []cli.Flag{
		number{&cli.IntFlag{Name: "port", Aliases: []string{"p"}, Usage: "listen on `PORT`; 0 takes a free one", Value: port, DefaultText: defaultText}, 0, 65535},
		&cli.StringFlag{Name: "host", Aliases: []string{"H"}, Usage: "listen on `ADDRESS`", Value: listen.Loopback},
		listFlag("allow-host", "also answer requests whose Host header is `NAME`"),
	}
}

func address(c *cli.Context) (a listen.Address, err error) {
	a = listen.Address{Host: c.String("host"), Port: c.Int("port")}
	a.Allowed, err = commaList(c, "allow-host")
	return a, err
}

func secretFlag() cli.Flag { return listFlag("secret", "mask the environment variable `NAME`") }

func pathFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("include", "record only `PATHS`, and those below them; * stands for any text"),
		listFlag("exclude", "do not record `PATHS`, or those below them"),
	}
}

func paths(c *cli.Context) (include, exclude []string, err error) {
	include, includeErr := commaList(c, "include")
	exclude, err = commaList(c, "exclude")
	return include, exclude, cmp.Or(includeErr, err)
}

func taping(c *cli.Context) (serve.Taping, error) {
	selected, err := selection(c)
	return serve.Taping{
		Record: c.String("record"), Replay: c.String("replay"), Refresh: c.Bool("refresh"), Missing: c.Bool("missing"),
		Match: selected.Match, Secrets: selected.Secrets,
	}, cmp.Or(err, checkModes(c))
}

func proxyCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "proxy", Usage: "stand in front of a server, and record what passes", ArgsUsage: "--upstream URL",
		Description: examples(
			"reprise proxy --upstream https://api.example.com --record cassettes",
			"reprise proxy --upstream http://localhost:8080 --record cassettes --missing --include /api",
			"reprise proxy --upstream http://localhost:8080 --shapes",
		),
		Flags: slices.Concat([]cli.Flag{
			textFlag("upstream", "send requests on to `URL`"),
			recordFlag(), missingFlag(), matchFlag(), secretFlag(),
			boolFlag("rewrite-links", "point links on the upstream at the proxy"),
			boolFlag("shapes", "note each API request, its user and the shape of its answer, for drift"),
		}, pathFlags(), listenFlags(4886)),
		Action: func(c *cli.Context) error {
			o := serve.ProxyOptions{Upstream: c.String("upstream"), Shapes: c.Bool("shapes"), RewriteLinks: c.Bool("rewrite-links"), JSON: c.Bool("json")}
			var errs [3]error
			o.Taping, errs[0] = taping(c)
			o.Address, errs[1] = address(c)
			o.Include, o.Exclude, errs[2] = paths(c)
			if o.Record == "" && !o.Shapes {
				return app.Usagef("give --record DIR, --shapes or both")
			}
			if err := cmp.Or(errs[:]...); err != nil {
				return err
			}
			return serve.Proxy(c.Context, system, o)
		},
	}
}

func execCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "record or replay the HTTP and HTTPS requests of a command", ArgsUsage: "-- COMMAND...",
		Description: examples(
			"reprise exec --record cassettes --secret API_TOKEN -- npm test",
			"reprise exec --replay cassettes --secret API_TOKEN -- npm test",
		),
		Flags: []cli.Flag{
			recordFlag(), replayFlag(),
			boolFlag("refresh", "with --record: if the command passes, replace the lines of no flow"),
			missingFlag(),
			matchFlag(), secretFlag(),
		},
		Action: func(c *cli.Context) error {
			t, err := taping(c)
			if err != nil {
				return err
			}
			if t.Record == "" && t.Replay == "" {
				return app.Usagef("give --record DIR or --replay DIR")
			}
			code, err := serve.Exec(system, serve.ExecOptions{Taping: t, Command: c.Args().Slice(), Environ: os.Environ(), Stdin: os.Stdin})
			if own := exitCode(system, err); cmp.Or(code, own) != 0 {
				return exit(cmp.Or(code, own))
			}
			return nil
		},
	}
}
