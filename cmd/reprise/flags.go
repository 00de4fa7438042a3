package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func textFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func listFlag(name, usage string) cli.Flag {
	return repeatable{&cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}}
}

// A repeatable flag is shown once in help, where package cli would show it twice.
type repeatable struct{ *cli.StringSliceFlag }

func (f repeatable) String() string { return textFlag(f.Name, f.Usage).String() }

// A checked flag takes only some values. check returns a value as package cli
// should read it, or else what is wanted in its place.
type checked interface {
	check(value string) (accepted, wanted string)
}

// A number is whole and decimal. A most of 0 is no limit.
type number struct {
	*cli.IntFlag
	least, most int
}

func (f number) check(value string) (accepted, wanted string) {
	n, err := strconv.Atoi(value)
	switch {
	case err == nil && n >= f.least && n <= cmp.Or(f.most, math.MaxInt):
		return strconv.Itoa(n), ""
	case f.most == 0:
		return "", fmt.Sprintf("a number from %d up", f.least)
	}
	return "", fmt.Sprintf("a number from %d to %d", f.least, f.most)
}

// A choice takes one of its values, of which the first is the default.
type choice struct {
	*cli.StringFlag
	values []string
}

func choiceFlag(name, usage string, values ...string) choice {
	return choice{&cli.StringFlag{Name: name, Usage: usage + ": " + either(values), Value: values[0]}, values}
}

func (f choice) check(value string) (accepted, wanted string) { return oneOf(f.values, value) }

// A choiceList takes any of its values, with commas or repeated.
type choiceList struct {
	repeatable
	values []string
}

func choiceListFlag(name, usage string, values ...string) cli.Flag {
	return choiceList{listFlag(name, usage+": "+strings.Join(values, ", ")).(repeatable), values}
}

func (f choiceList) check(list string) (accepted, wanted string) {
	for item := range strings.SplitSeq(list, ",") {
		if _, wanted := oneOf(f.values, strings.TrimSpace(item)); wanted != "" {
			return "", wanted
		}
	}
	return list, ""
}

func oneOf(values []string, value string) (accepted, wanted string) {
	if slices.Contains(values, value) {
		return value, ""
	}
	return "", fmt.Sprintf("%s, and not %q", either(values), value)
}

func either(values []string) string {
	last := len(values) - 1
	return strings.Join(values[:last], ", ") + " or " + values[last]
}
