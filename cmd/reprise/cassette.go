package main

import (
	"regexp"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/cassettes"
)

func cassetteCommand(system app.System) *cli.Command {
	// onCassette adapts an action on the one cassette that is named.
	onCassette := func(action func(*cli.Context, string, app.Selection) error) cli.ActionFunc {
		return func(c *cli.Context) error {
			selected, err := selection(c)
			if err != nil {
				return err
			}
			return action(c, c.Args().First(), selected)
		}
	}
	return &cli.Command{
		Name: "cassette", Usage: "look into cassettes, and keep them clean",
		Description: examples("reprise cassette ls cassettes", "reprise cassette scan cassettes"),
		Subcommands: []*cli.Command{{
			Name: "ls", Usage: "list the lines", ArgsUsage: "DIR",
			Description: examples("reprise cassette ls cassettes --method POST --status 4xx"),
			Flags: []cli.Flag{
				textFlag("flow", "only lines whose flow's path holds `TEXT`"),
				textFlag("step", "only lines whose step's name holds `TEXT`"),
				textFlag("url", "only lines whose URL holds `TEXT`"),
				textFlag("method", "only lines with this `METHOD`"),
				textFlag("status", "only lines with this `STATUS`, such as 404 or 4xx"),
				jsonFlag(),
			},
			Action: onCassette(func(c *cli.Context, name string, _ app.Selection) error {
				if c.IsSet("status") && !regexp.MustCompile(`^[1-9](\d?\d?|\d[xX]|[xX]{2})$`).MatchString(c.String("status")) {
					return app.Usagef("--status needs a status such as 404 or 4xx")
				}
				filter := cassettes.LineFilter{Flow: c.String("flow"), Step: c.String("step"), URL: c.String("url"), Method: c.String("method"), Status: c.String("status")}
				return cassettes.ListCassette(system, name, filter, c.Bool("json"))
			}),
		}, {
			Name: "show", Usage: "print one line's request and answer", ArgsUsage: "DIR --line N",
			Description: examples("reprise cassette show cassettes --line 3"),
			Flags:       []cli.Flag{lineFlag(), jsonFlag()},
			Action: onCassette(func(c *cli.Context, name string, _ app.Selection) error {
				return cassettes.ShowCassette(system, name, c.Int("line"), c.Bool("json"))
			}),
		}, {
			Name: "prune", Usage: "drop the lines that no flow uses", ArgsUsage: "DIR",
			Description: examples("reprise cassette prune cassettes --dry-run"),
			Flags:       append([]cli.Flag{boolFlag("dry-run", "list the lines, and change nothing"), matchFlag(), jsonFlag()}, inputFlags()...),
			Action: onCassette(func(c *cli.Context, name string, selected app.Selection) error {
				return cassettes.Prune(c.Context, system, name, selected, c.Bool("dry-run"), c.Bool("json"))
			}),
		}, {
			Name: "scan", Usage: "name each likely secret; exit 4 if there is one", ArgsUsage: "DIR...",
			Description: examples("reprise cassette scan cassettes"),
			Flags:       append(inputFlags(), jsonFlag()),
			Action: func(c *cli.Context) error {
				selected, err := selection(c)
				if err != nil {
					return err
				}
				return cassettes.Scan(c.Context, system, c.Args().Slice(), selected, c.Bool("json"))
			},
		}, {
			Name: "scrub", Usage: "mask, in place, what scan finds", ArgsUsage: "DIR",
			Description: examples("reprise cassette scrub cassettes --secret API_KEY"),
			Flags:       append(inputFlags(), jsonFlag()),
			Action: onCassette(func(c *cli.Context, name string, selected app.Selection) error {
				return cassettes.Scrub(c.Context, system, name, selected, c.Bool("json"))
			}),
		}, cassetteDiffCommand(system), importHARCommand(system), exportCommand(system)},
	}
}
