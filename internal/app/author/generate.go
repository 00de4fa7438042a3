package author

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/generate"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
)

// Generated is what Generate did.
type Generated struct {
	Version int             `json:"version"`
	Files   []GeneratedFile `json:"files"`
	Next    string          `json:"next"` // a command that changes nothing on the server

	reading int
	servers []string // where Next goes
	env     []string // what it reads
}

// A GeneratedFile is the flow of one operation.
type GeneratedFile struct {
	Path     string   `json:"path"`
	Status   string   `json:"status"` // "created", or "kept" if a file was there
	ReadOnly bool     `json:"readOnly"`
	Env      []string `json:"env"`
	Warnings []string `json:"warnings"`
}

// Generate writes into dir a flow for each operation of a spec. It overwrites nothing.
func Generate(system app.System, specFile, dir string) (*Generated, error) {
	w, err := app.Open(system, dir, nil)
	if err != nil {
		return nil, err
	}
	spec, err := openapi.Load(specFile)
	if err != nil {
		return nil, w.Masked(err)
	}
	flows, err := generate.Flows(spec, w.Masker)
	if err != nil {
		return nil, err
	}
	for _, problem := range spec.Warnings {
		w.Warn(problem.String() + ": " + problem.Message)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", dir, project.Reason(err))
	}

	g := &Generated{Version: 1}
	for _, flow := range flows {
		file := GeneratedFile{Path: filepath.Join(dir, flow.Name), Status: "created", ReadOnly: flow.Reads, Env: flow.Env}
		if err := project.Create(file.Path, flow.Text); errors.Is(err, fs.ErrExist) {
			file.Status, flow.Warnings = "kept", nil
		} else if err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", file.Path, project.Reason(err))
		}
		for _, warning := range flow.Warnings {
			w.Warn(file.Path + ": " + warning)
			file.Warnings = append(file.Warnings, w.Masker.Hunt(warning))
		}
		g.Files = append(g.Files, file)
	}
	g.planNext(flows, dir)
	return g, nil
}

func (g *Generated) planNext(flows []generate.Flow, dir string) {
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	g.Next = "reprise run " + printable.Shell(dir)
	reading := slices.DeleteFunc(slices.Clone(flows), func(flow generate.Flow) bool { return !flow.Reads })
	if g.reading = len(reading); g.reading > 0 {
		flows = reading
		g.Next += " --tags " + generate.TagReads
	} else {
		g.Next += " --dry-run"
	}
	for _, flow := range flows {
		g.env, g.servers = append(g.env, flow.Env...), append(g.servers, flow.Server)
	}
	slices.Sort(g.env)
	slices.Sort(g.servers)
	g.env, g.servers = slices.Compact(g.env), slices.Compact(g.servers)
	if i := slices.IndexFunc(flows, func(flow generate.Flow) bool { return flow.Server == "" }); i >= 0 {
		g.Next += " --var " + printable.Shell(generate.BaseVar+"=https://HOST"+flows[i].Prefix)
	}
}

// Print writes a line for each file, and what to do next.
func (g *Generated) Print(stream app.Stream) error {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintln(&text, printable.Line(fmt.Sprintf(format, args...))) }
	for _, file := range g.Files {
		line("%-8s%s", file.Status, file.Path)
	}
	line("")
	line("Tagged %s: %d. Tagged %s, to read before you run them: %d.", generate.TagReads, g.reading, generate.TagWrites, len(g.Files)-g.reading)
	if g.servers[0] == "" {
		line("The spec names no host. Put yours in place of HOST.")
	} else {
		line("Requests go to %s, unless an environment or --var sets %s.", strings.Join(g.servers, " and "), generate.BaseVar)
	}
	if len(g.env) > 0 {
		line("Set %s.", strings.Join(g.env, ", "))
	}
	line("Next: %s", g.Next)
	_, err := fmt.Fprint(stream, text.String())
	return err
}
