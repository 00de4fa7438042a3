package main

import (
	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/survey"
	"github.com/reprise/reprise/internal/ui"
)

func uiCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "ui", Usage: "look at flows, history, cassettes and traffic in a browser",
		Description: examples("reprise ui", "reprise ui --port 0 --no-open --dotenv .env"),
		Flags: append(listenFlags(4884),
			boolFlag("no-open", "print the URL, and start no browser"),
			dotenvFlag(),
		),
		Action: func(c *cli.Context) error {
			system, err := app.Confine(system, ".", c.StringSlice("dotenv"), true)
			if err != nil {
				return err
			}
			defaults, err := survey.UIDefaults(system)
			if err != nil {
				return err
			}
			o := ui.Options{Open: defaults.Open && !c.Bool("no-open"), JSON: c.Bool("json")}
			if o.Address, err = address(c); err != nil {
				return err
			}
			if !c.IsSet("port") {
				o.Port = defaults.Port
			}
			if !c.IsSet("host") {
				o.Host = defaults.Host
			}
			return ui.Serve(c.Context, system, o)
		},
	}
}
