package flows

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/yamlfile"
)

// FixtureOptions are the flags of the record and test commands. Each of Paths is
// a flow's file or its name, or a folder. The cassettes of RunOptions stay empty.
type FixtureOptions struct {
	RunOptions
	Scenario string // the one to record, or the only one to test
}

// A fixture is one recording of a flow, with the snapshot of its records.
type fixture struct {
	namedFlow
	scenario string // "" for the flow's main one
}

// A namedFlow is a flow file that has been read for its name alone.
type namedFlow struct {
	path, name string
	at         source.Location
}

func fileOf(w *app.Workspace, f fixture, folder, extension string) string {
	return w.Display(filepath.Join(w.Project.Root, folder, f.name, f.scenario) + extension)
}

func cassetteOf(w *app.Workspace, f fixture) string {
	return fileOf(w, f, tape.FixtureFolder, ".jsonl")
}
func snapshotOf(w *app.Workspace, f fixture) string { return fileOf(w, f, app.SnapshotFolder, ".json") }

// words returns the command that does verb to the fixture.
func (f fixture) words(verb string) []string {
	if f.scenario == "" {
		return []string{verb, f.path}
	}
	return []string{verb, f.path, "--scenario", f.scenario}
}

// scenarioOf returns the scenario that a cassette is, or "".
func scenarioOf(cassette string) string {
	path, _ := filepath.Abs(cassette) // IsFixture needs the same
	if !tape.IsFixture(cassette) || filepath.Base(filepath.Dir(path)) == tape.FixtureFolder {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(path), ".jsonl")
}

// unsafeName says why a name cannot be that of a file on every system, or returns "".
func unsafeName(name string) string {
	switch {
	case strings.ContainsAny(name, `/\:*?"<>|`):
		return `it holds one of / \ : * ? " < > |`
	case strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "it holds a character that cannot be printed"
	case strings.Trim(name, ". ") != name || name == "":
		return "it starts or ends with a dot or a space"
	case len(name) > 200:
		return "it is longer than 200 bytes"
	case regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)`).MatchString(name):
		return "Windows reserves it"
	case regexp.MustCompile(`(?i)\.jsonl?$`).MatchString(name):
		return "it ends like the file of another name"
	}
	return ""
}

// folded returns what two names share if some file system takes them for one.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// A catalog is a project's flows, by their folded names.
type catalog struct {
	*app.Workspace
	flows  []namedFlow
	byName map[string][]namedFlow
	broken source.Problems // of the flows whose name cannot be read
}

func openCatalog(system app.System, options FixtureOptions) (*catalog, error) {
	if reason := unsafeName(options.Scenario); reason != "" && options.Scenario != "" {
		return nil, app.Usagef("the scenario %s cannot name a file: %s", yamlfile.Quote(options.Scenario), reason)
	}
	start := ""
	if i := slices.IndexFunc(options.Paths, app.Exists); i >= 0 {
		start = options.Paths[i]
	}
	w, err := app.Open(system, start, options.Dotenv)
	if err != nil {
		return nil, err
	}
	return newCatalog(w, options.Paths), nil
}

// newCatalog reads the project's flows, and the files among paths.
func newCatalog(w *app.Workspace, paths []string) *catalog {
	c := &catalog{Workspace: w, byName: map[string][]namedFlow{}}
	// A folder that cannot be read has no flow that could be run.
	files, _ := w.Discover(append(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isFile(path) }), w.Display(w.Project.Root)))
	for _, path := range files {
		if config.FindRoot(path, w.WorkDir).Root == w.Project.Root {
			c.add(path)
		}
	}
	return c
}

// filesFor replaces each argument that is no file or folder, but a flow's name, with that flow's file.
func filesFor(w *app.Workspace, args []string) ([]string, error) {
	var c *catalog
	paths := slices.Clone(args)
	for i, arg := range args {
		if app.Exists(arg) {
			continue
		}
		if c == nil {
			c = newCatalog(w, nil)
		}
		switch named := c.named(arg); len(named) {
		case 0: // reading it says what is wrong
		case 1:
			paths[i] = named[0].path
		default:
			return nil, app.Usagef("%s and %s both have the name %s; name the file", named[0].path, named[1].path, yamlfile.Quote(arg))
		}
	}
	return paths, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (c *catalog) add(path string) {
	node := yamlfile.Read(path).Root().MapExcept(func(*yamlfile.Node) bool { return true }, "name").Get("name")
	name, ok := node.NonEmpty()
	if !ok {
		_, err := flow.Load(path, c.Project.Root)
		c.broken = append(c.broken, app.ProblemsOf(err, path)...)
		return
	}
	f := namedFlow{path, name, node.At()}
	c.flows, c.byName[folded(name)] = append(c.flows, f), append(c.byName[folded(name)], f)
}

func (c *catalog) named(name string) []namedFlow {
	return slices.DeleteFunc(slices.Clone(c.byName[folded(name)]), func(f namedFlow) bool { return f.name != name })
}

// lookup returns the flows that an argument means.
func (c *catalog) lookup(arg string) ([]namedFlow, error) {
	if named := c.named(arg); len(named) > 0 && !isFile(arg) {
		return named[:1], nil
	}
	if !app.Exists(arg) {
		var names []string
		for _, f := range c.flows {
			names = append(names, f.name)
		}
		absent := source.Problems{{Location: source.Location{File: arg}, Message: "no flow has this file or this name"}}
		if near := yamlfile.Near(arg, names); near != "" {
			absent[0].Hint = "did you mean " + near + "?"
			return nil, absent
		}
		return nil, cmp.Or(c.Masked(c.broken.Err()), error(absent))
	}
	if config.FindRoot(arg, c.WorkDir).Root != c.Project.Root {
		return nil, app.Usagef("%s is in another project than %s; name one project's flows at a time", arg, c.Project.Root)
	}
	if broken := slices.DeleteFunc(slices.Clone(c.broken), func(p source.Problem) bool { return !project.Contains(arg, p.File) }); len(broken) > 0 {
		return nil, c.Masked(broken)
	}
	return slices.DeleteFunc(slices.Clone(c.flows), func(f namedFlow) bool { return !project.Contains(arg, f.path) }), nil
}

// check returns the problems of a flow's name as the name of its files.
func (c *catalog) check(f namedFlow) source.Problems {
	problem := func(message string) source.Problems {
		return source.Problems{{Location: f.at, Path: "name", Message: "the name " + yamlfile.Quote(f.name) + message, Hint: "rename the flow: its fixtures and snapshots are named after it"}}
	}
	if reason := unsafeName(f.name); reason != "" {
		return problem(" cannot name a file: " + reason)
	}
	for _, other := range c.byName[folded(f.name)] {
		if other.path != f.path {
			return problem(fmt.Sprintf(" collides with %s, the name of %s", yamlfile.Quote(other.name), other.path))
		}
	}
	return nil
}

// stored lists the names and scenarios that have a fixture or a snapshot, without their flows.
func (c *catalog) stored() (found []fixture) {
	for folder, extension := range map[string]string{tape.FixtureFolder: ".jsonl", app.SnapshotFolder: ".json"} {
		folder = filepath.Join(c.Project.Root, folder)
		entries, _ := os.ReadDir(folder) // there may be none yet
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
				found = append(found, fixture{namedFlow: namedFlow{name: name}})
			}
			scenarios, _ := os.ReadDir(filepath.Join(folder, entry.Name())) // a file has none
			for _, scenario := range scenarios {
				if name, ok := strings.CutSuffix(scenario.Name(), extension); ok {
					found = append(found, fixture{namedFlow{name: entry.Name()}, name})
				}
			}
		}
	}
	found = slices.DeleteFunc(found, func(f fixture) bool { return strings.HasPrefix(f.name, ".") || strings.HasPrefix(f.scenario, ".") })
	slices.SortFunc(found, func(a, b fixture) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.scenario, b.scenario))
	})
	return slices.Compact(found)
}
