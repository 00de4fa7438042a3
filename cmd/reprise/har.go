package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
)

func importHARCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "add the exchanges in a browser's HAR file, masked", ArgsUsage: "FILE DIR",
		Description: examples("reprise cassette import session.har cassettes --origin https://api.example.com"),
		Flags:       append(pathFlags(), listFlag("origin", "import only requests to `ORIGINS`"), secretFlag(), jsonFlag()),
		Action: func(c *cli.Context) error {
			selected, err := selection(c)
			o := cassettes.ImportOptions{File: c.Args().Get(0), Cassette: c.Args().Get(1), Secrets: selected.Secrets, JSON: c.Bool("json")}
			errs := [3]error{err}
			o.Include, o.Exclude, errs[1] = paths(c)
			o.Origins, errs[2] = commaList(c, "origin")
			if err := cmp.Or(errs[:]...); err != nil {
				return err
			}
			return cassettes.ImportHAR(c.Context, system, o)
		},
	}
}

func exportCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "print the lines as a HAR file, or write MCP calls as mcp-replay's fixtures", ArgsUsage: "DIR",
		Description: examples("reprise cassette export cassettes --format har > session.har", "reprise cassette export cassettes --format mcp-replay --out fixtures"),
		Flags: []cli.Flag{
			choiceFlag("format", "the `FORMAT`", "har", "mcp-replay"),
			textFlag("out", "for mcp-replay: the `DIR` to write into"),
		},
		Action: func(c *cli.Context) error {
			name := c.Args().First()
			switch {
			case c.IsSet("out") != (c.String("format") == "mcp-replay"):
				return app.Usagef("--format mcp-replay and --out DIR go together")
			case c.IsSet("out"):
				return cassettes.ExportFixtures(system, name, c.String("out"))
			}
			return cassettes.ExportHAR(c.Context, system, name)
		},
	}
}
