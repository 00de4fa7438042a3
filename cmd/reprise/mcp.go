package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/serve"
	"github.com/reprise/reprise/internal/listen"
	"github.com/reprise/reprise/internal/mcp/agent"
)

func mcpCommand(system app.System) *cli.Command {
	shared := func() []cli.Flag {
		return append([]cli.Flag{
			textFlag("url", "the real server is at `URL`, and is no command"),
			textFlag("server", "the calls are those of the config's server `NAME`"),
			listFlag("scrub", "remove members named `FIELD`, at any depth, before matching and saving"),
			secretFlag(),
			jsonFlag(),
		}, portFlags()...)
	}
	standIn := func(c *cli.Context) error {
		options, err := standInOptions(c)
		if err != nil {
			return err
		}
		return serve.StandIn(c.Context, system, options)
	}
	return &cli.Command{
		Name: "mcp", Usage: "record and replay MCP servers, and serve coding agents",
		Description: examples("reprise mcp record cassettes -- node server.js", "reprise mcp replay cassettes"),
		Subcommands: []*cli.Command{{
			Name: "record", Usage: "stand between an MCP client and its server, and record the calls", ArgsUsage: "DIR [-- COMMAND...]",
			Description: examples(
				"reprise mcp record cassettes --scrub apiKey -- node server.js",
				"reprise mcp record cassettes --url https://example.com/mcp --port 4887",
			),
			Flags: shared(), Action: standIn,
		}, {
			Name: "replay", Usage: "be an MCP server that answers from a recording", ArgsUsage: "DIR [-- COMMAND...]",
			Description: examples(
				"reprise mcp replay cassettes --port 4887",
				"reprise mcp replay cassettes --fallback pass-through -- node server.js",
			),
			Flags: slices.Concat([]cli.Flag{
				choiceListFlag("match", "match calls by these `RULES`", "exact", "sequence"),
				choiceFlag("fallback", "`WHAT` a miss does", "fail-fast", "pass-through"),
			}, shared()),
			Action: standIn,
		}, serveCommand(system)},
	}
}

func serveCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "serve", Usage: "offer a project's flows, cassettes and drift to a coding agent", ArgsUsage: "[DIR]",
		Description: examples("reprise mcp serve", "reprise mcp serve ~/shop --allow live --dotenv .env"),
		Flags: append([]cli.Flag{
			choiceListFlag("allow", "give the agent these `GRANTS`", "live", "record", "writes"),
			dotenvFlag(),
		}, portFlags()...),
		Action: func(c *cli.Context) error {
			o := agent.Options{Dir: cmp.Or(c.Args().First(), "."), Dotenv: c.StringSlice("dotenv"), Stdin: os.Stdin}
			var errs [2]error
			o.Allow, errs[0] = commaList(c, "allow")
			o.Address, errs[1] = optionalAddress(c)
			if err := cmp.Or(errs[:]...); err != nil {
				return err
			}
			return agent.Serve(c.Context, system, o)
		},
	}
}

// portFlags are those of a command that speaks stdio unless it is given a port.
func portFlags() []cli.Flag {
	return addressFlags(0, "none, for stdio")
}

// optionalAddress returns nil for stdio.
func optionalAddress(c *cli.Context) (*listen.Address, error) {
	if c.IsSet("port") {
		a, err := address(c)
		return &a, err
	}
	return nil, goesWith(c, "port", "host", "allow-host", "json")
}

func standInOptions(c *cli.Context) (o serve.StandInOptions, err error) {
	o = serve.StandInOptions{
		URL: c.String("url"), Server: c.String("server"), PassThrough: c.String("fallback") == "pass-through",
		Environ: os.Environ(), Stdin: os.Stdin, JSON: c.Bool("json"),
	}
	var errs [3]error
	o.Taping, errs[0] = taping(c)
	o.Scrub, errs[1] = commaList(c, "scrub")
	o.Address, errs[2] = optionalAddress(c)
	if c.NArg() > 1 {
		o.Command = c.Args().Tail()
	}
	if c.Command.Name == "record" {
		o.Record = c.Args().First()
	} else {
		o.Replay = c.Args().First()
	}
	switch named, live := o.Command != nil || o.URL != "", o.Record != "" || o.PassThrough; {
	case o.Command != nil && o.URL != "":
		err = app.Usagef("name a command or --url, and not both")
	case live && !named && o.Server == "":
		err = app.Usagef("name the real server: DIR -- COMMAND, or --url URL, or --server NAME")
	case !live && named:
		err = app.Usagef("replay asks a real server only with --fallback pass-through")
	}
	return o, cmp.Or(err, cmp.Or(errs[:]...))
}
