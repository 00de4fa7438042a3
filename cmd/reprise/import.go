package main

import (
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/author"
)

func importCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "write a flow from a request that was made elsewhere",
		Description: examples("reprise import curl < request.txt > flow.yaml", "reprise import traffic 3f9a1c07d2b4"),
		Subcommands: []*cli.Command{importCurlCommand(system), importTrafficCommand(system)},
	}
}

func importCurlCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "curl", Usage: `print a flow for the curl commands on stdin, such as a browser's "Copy as cURL"`, ArgsUsage: "< request.txt",
		Description: examples("reprise import curl < request.txt > flow.yaml", "pbpaste | reprise import curl > flow.yaml"),
		Action: func(c *cli.Context) error {
			return author.ImportCurl(c.Context, system, os.Stdin, term.IsTerminal(int(os.Stdin.Fd())))
		},
	}
}
