package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

type commandLine struct {
	line int
	args []string
}

// commandLines returns the arguments of each use of reprise in the page's sh
// and yaml blocks, up to where the shell or another program takes over.
func (p page) commandLines() (lines []commandLine) {
	use := regexp.MustCompile(`(?:^|[\s(]|bin/|go run \./cmd/)reprise +(.*?)(?:\s(?:--\s|[|&<>;]|2>)|$)`)
	comment := regexp.MustCompile(`(^|\s)#.*`)
	for _, b := range p.blocks {
		if !b.is("sh") && !b.is("yaml") {
			continue
		}
		for i, text := range strings.Split(strings.ReplaceAll(b.text, "\\\n", " "), "\n") {
			for _, match := range use.FindAllStringSubmatch(comment.ReplaceAllString(text, ""), -1) {
				lines = append(lines, commandLine{b.line + 1 + i, strings.Fields(match[1])})
			}
		}
	}
	return lines
}

// A command is what its help says of it.
type command struct {
	name        string
	flags       []string
	subcommands map[string]*command
}

func readHelp(t *testing.T, path ...string) *command {
	c := &command{name: strings.Join(append([]string{"reprise"}, path...), " "), subcommands: map[string]*command{}}
	flag := regexp.MustCompile(`(?:^|, )(--?\w[\w-]*)`)
	var section string
	for line := range strings.Lines(reprise(t, t.TempDir(), nil, slices.Concat(path, []string{"--help"})...)) {
		names, _, _ := strings.Cut(strings.TrimSpace(line), "  ")
		switch {
		case names == "" || line[0] == ' ' && strings.HasSuffix(names, ":"): // a group of commands
		case line[0] != ' ':
			section = names
		case section == "COMMANDS:":
			c.subcommands[names] = readHelp(t, slices.Concat(path, []string{names})...)
		case strings.HasSuffix(section, "OPTIONS:"):
			for _, match := range flag.FindAllStringSubmatch(names, -1) {
				c.flags = append(c.flags, match[1])
			}
		}
	}
	if len(c.flags) == 0 {
		t.Fatalf("found no flags in the help of %s", c.name)
	}
	return c
}

func TestCommandLinesAreReal(t *testing.T) {
	top := readHelp(t)
	for _, p := range readPages(t) {
		for _, line := range p.commandLines() {
			c, args := top, line.args
			for len(args) > 0 && c.subcommands[args[0]] != nil {
				c, args = c.subcommands[args[0]], args[1:]
			}
			if len(c.subcommands) > 0 && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
				t.Errorf("%s:%d: %s has no command %s", p.path, line.line, c.name, args[0])
				continue
			}
			for _, arg := range args {
				if flag, _, _ := strings.Cut(arg, "="); len(flag) > 1 && flag[0] == '-' && !slices.Contains(c.flags, flag) {
					t.Errorf("%s:%d: %s has no flag %s", p.path, line.line, c.name, flag)
				}
			}
		}
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	documented, flag := map[string]bool{}, regexp.MustCompile(`--\w[\w-]*`)
	for _, p := range readPages(t) {
		for _, name := range flag.FindAllString(p.text, -1) {
			documented[name] = true
		}
	}
	var check func(*command)
	check = func(c *command) {
		for _, name := range c.flags {
			if strings.HasPrefix(name, "--") && !documented[name] {
				t.Errorf("no page has %s, of %s", name, c.name)
			}
		}
		for _, subcommand := range c.subcommands {
			check(subcommand)
		}
	}
	check(readHelp(t))
}
