package main

import (
	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/author"
)

func generateCommand(system app.System) *cli.Command {
	return &cli.Command{
		Name: "generate", Usage: "write a flow for each operation of an OpenAPI spec", ArgsUsage: "SPEC",
		Description: examples("reprise generate openapi.yaml --out-dir api", "reprise run api --tags read-only --var baseUrl=http://localhost:8080"),
		Flags:       []cli.Flag{&cli.StringFlag{Name: "out-dir", Usage: "write into this `DIR`, and overwrite nothing", Value: "api"}, jsonFlag()},
		Action: func(c *cli.Context) error {
			generated, err := author.Generate(system, c.Args().First(), c.String("out-dir"))
			if err != nil {
				return err
			} else if c.Bool("json") {
				return system.PrintJSON(generated)
			}
			return generated.Print(system.Stdout)
		},
	}
}
