package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/app/flows"
	"github.com/reprise/reprise/internal/weburl"
)

func openAPIFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("openapi", "check every answer against the OpenAPI spec in `FILE`, and report coverage"),
		textFlag("openapi-base-url", "match requests under `URL`, in place of the spec's servers"),
		boolFlag("openapi-strict", "fail a step whose answer the spec cannot check"),
		textFlag("openapi-coverage-min", "exit 4 if less than `PERCENT` of the operations get an answer"),
	}
}

func openAPIOptions(c *cli.Context) (o flows.OpenAPI, err error) {
	o.BaseURL, o.Strict = c.String("openapi-base-url"), c.Bool("openapi-strict")
	if c.IsSet("openapi") {
		o.Specs = c.StringSlice("openapi")
	}
	if _, err := weburl.Wire(o.BaseURL); err != nil && o.BaseURL != "" && !strings.HasPrefix(o.BaseURL, "/") {
		return o, app.Usagef("--openapi-base-url needs a URL such as http://localhost:8080/v1, or a path such as /v1")
	}
	if c.IsSet("openapi-coverage-min") {
		o.Minimum, err = strconv.ParseFloat(c.String("openapi-coverage-min"), 64)
		if inRange := o.Minimum >= 0 && o.Minimum <= 100; err != nil || !inRange {
			return o, app.Usagef("--openapi-coverage-min needs a number from 0 to 100")
		}
	}
	return o, exclusive(c, "openapi-coverage-min", "shard")
}
