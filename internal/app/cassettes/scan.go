package cassettes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/mask"
	"github.com/reprise/reprise/runner"
)

// ErrSecretsFound means that a scan has shown findings.
var ErrSecretsFound = errors.New("likely secrets were found")

// learn makes the cassette's secrets known: those that its flows know of, if
// they load, and those that its own lines give away.
func (s *Shelf) learn(ctx context.Context, name string, selection app.Selection) error {
	l := s.NewLoader(selection)
	replayer := &cassette.Replayer{Path: name}
	defer replayer.Close()
	named, others, err := usersOf(l, replayer)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(s.Groups, func(g *tape.Group) bool { return g.Flow == "" }) {
		others = nil
	}
	r := s.Sandbox(replayer)
	r.Masker, r.LookupEnv, r.Vars, r.Secrets = (*mask.Masker)(s.Masker), s.LookupEnv, selection.Vars, selection.Secrets
	s.jobs = l.LoadJobs(append(named, others...))
	// To go on without an input that was named would be to miss its secrets in silence.
	if err := l.Err(); err != nil && selection.Env+selection.EnvFile+selection.Data != "" {
		return err
	}
	if s.replayed, err = r.Run(ctx, s.jobs...); err != nil {
		return err
	}
	for _, name := range selection.Secrets {
		// A name in upper case is seldom a capture's, and to find nothing would pass for a clean cassette.
		if name == strings.ToUpper(name) && s.Getenv(name) == "" && selection.Vars[name] == "" {
			s.Warn("--secret " + name + ": no environment variable of that name is set, so its value is not searched for")
		}
	}
	return s.learnFromLines(nil)
}

// openLearnt opens a cassette whose secrets are to be found.
func openLearnt(ctx context.Context, system app.System, name string, selection app.Selection) (*Shelf, error) {
	w, err := app.Open(system, name, selection.Dotenv)
	if err != nil {
		return nil, err
	}
	s, err := openWithFixtures(w, name)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(s.learn(ctx, name, selection), ctx.Err()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

type finding struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Field string `json:"field"`
	Kind  string `json:"kind"`
}

// Scan names the line and field of each likely secret in cassettes, never its value.
func Scan(ctx context.Context, system app.System, names []string, selection app.Selection, json bool) error {
	findings, lines, first := []finding{}, 0, ""
	for _, name := range names {
		s, err := openLearnt(ctx, system, name, selection)
		if err != nil {
			return err
		}
		err = s.eachLine(nil, func(position int32, line *tape.Line) { findings = append(findings, s.scanLine(position, line)...) })
		if s.Torn > 0 {
			findings = append(findings, finding{s.Path, s.Torn, "the whole line", "unfinished, so it cannot be searched"})
		}
		if lines += len(s.Entries); first == "" && len(findings) > 0 {
			if first = s.Path; len(tape.FixturePaths(name)) > 0 {
				first = name
			}
		}
		if s.Close(); err != nil {
			return err
		}
	}

	var err error
	if json {
		err = system.PrintJSON(map[string]any{"lines": lines, "findings": findings})
	} else {
		var text strings.Builder
		for _, f := range findings {
			text.WriteString(printable.Line(fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Field, f.Kind)) + "\n")
		}
		fmt.Fprintf(&text, "%s in %s\n", app.Count(len(findings), "likely secret", "likely secrets"), app.Count(lines, "line", "lines"))
		if len(findings) > 0 {
			fmt.Fprintf(&text, "mask them: %s\n", app.Command("cassette", "scrub", first))
		}
		_, err = fmt.Fprint(system.Stdout, text.String())
	}
	if len(findings) > 0 {
		return ErrSecretsFound
	}
	return err
}

func (s *Shelf) scanLine(position int32, line *tape.Line) (findings []finding) {
	file, number := s.Place(position)
	masker, texts := s.maskerOf(line), line.Texts()
	for _, side := range slices.Sorted(maps.Keys(texts)) {
		for _, found := range masker.Scan(texts[side]...) {
			findings = append(findings, finding{file, number, side + " " + masker.Hunt(found.Place), found.Kind})
		}
	}
	if answer := line.Answer(); answer.Binary != nil && !answer.DeclaresText() && exchange.BinaryHolds(masker, answer.Binary) {
		findings = append(findings, finding{file, number, "response body", "a secret in binary data"})
	}
	if line.DropFields(s.Config.MCP.ScrubFields, masker) {
		findings = append(findings, finding{file, number, "params or answer", "a field of mcp.scrubFields"})
	}
	return findings
}

// Scrub masks, in place, what Scan finds.
func Scrub(ctx context.Context, system app.System, name string, selection app.Selection, json bool) error {
	s, err := openLearnt(ctx, system, name, selection)
	if err != nil {
		return err
	}
	defer s.Close()
	changed, err := s.scrubFixtures()
	if err == nil && app.Exists(s.Path) {
		err = tape.Edit(jsonl.File{Path: s.Path}, func(old jsonl.Line) ([]byte, error) {
			line, err := tape.Decode(old.Text)
			if err != nil || !s.scrub(line) {
				return tape.Keep(old), err
			}
			changed++
			return line.Encode(), nil
		}, nil)
	}
	if err == nil && json {
		err = s.PrintJSON(map[string]int{"lines": len(s.Entries), "masked": changed})
	} else if err == nil {
		_, err = fmt.Fprintf(s.Stdout, "masked secrets in %d of %s\n", changed, app.Count(len(s.Entries), "line", "lines"))
	}
	if err == nil && changed > 0 {
		s.warnOfBrokenReplays(ctx, name)
	}
	return err
}

// warnOfBrokenReplays names the flows that needed what has just been masked.
func (s *Shelf) warnOfBrokenReplays(ctx context.Context, name string) {
	replayer := &cassette.Replayer{Path: name}
	defer replayer.Close()
	r := s.Sandbox(replayer)
	r.LookupEnv = s.LookupEnv
	after, err := r.Run(ctx, s.jobs...)
	if err != nil {
		return
	}
	for i, f := range after.Flows {
		if was, now := app.FirstDifference(s.replayed.Flows[i], f); was != nil && was.Status == runner.Passed {
			s.Warn(fmt.Sprintf("%s: step %q needs a value that is now masked, and ends as %s; record it again with --refresh", f.File, was.Name, now.Status))
		}
	}
}
