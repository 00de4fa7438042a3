package main

import (
	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
)

func importCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "write a flow from a request that was made elsewhere",
		Description: examples("reprise import traffic 3f9a1c07d2b4"),
		Subcommands: []*cli.Command{importTrafficCommand(system)},
	}
}
