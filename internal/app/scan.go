package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/cassette"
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
func (s *shelf) learn(ctx context.Context, name string, selection Selection) error {
	l := s.newLoader(selection)
	replayer := &cassette.Replayer{Path: name}
	defer replayer.Close()
	named, others, err := l.usersOf(replayer)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(s.Groups, func(g *tape.Group) bool { return g.Flow == "" }) {
		others = nil
	}
	r := s.sandbox(replayer)
	r.Masker, r.LookupEnv, r.Vars, r.Secrets = (*mask.Masker)(s.masker), s.LookupEnv, selection.Vars, selection.Secrets
	s.jobs = l.loadJobs(append(named, others...))
	// To go on without an input that was named would be to miss its secrets in silence.
	if err := l.err(); err != nil && selection.Env+selection.EnvFile+selection.Data != "" {
		return err
	}
	if s.replayed, err = r.Run(ctx, s.jobs...); err != nil {
		return err
	}
	return s.learnFromLines(nil)
}

// learnFromLines learns the secrets that the chosen lines give away.
func (s *shelf) learnFromLines(chosen func(*tape.Entry) bool) error {
	s.learnt = true
	// Every mask that is there must be known before a new one is named.
	return s.eachLine(chosen, func(_ int32, line *tape.Line) { s.maskerOf(line) }, func(_ int32, line *tape.Line) {
		line.DropFields(s.config.MCP.ScrubFields, s.maskerOf(line))
		texts := line.Texts()
		for _, side := range slices.Sorted(maps.Keys(texts)) {
			for _, message := range texts[side] {
				s.maskerOf(line).Learn(message)
			}
		}
	})
}

// eachLine makes one pass for each visitor over the chosen lines; nil chooses all.
func (s *shelf) eachLine(chosen func(*tape.Entry) bool, passes ...func(position int32, line *tape.Line)) error {
	for _, visit := range passes {
		for i := range s.Entries {
			if chosen != nil && !chosen(&s.Entries[i]) {
				continue
			}
			line, err := s.Line(int32(i))
			if err != nil {
				return err
			}
			visit(int32(i), line)
		}
	}
	return nil
}

// openLearnt opens a cassette whose secrets are to be found.
func openLearnt(ctx context.Context, system System, name string, selection Selection) (*shelf, error) {
	w, err := open(system, name, selection.Dotenv)
	if err != nil {
		return nil, err
	}
	s, err := w.openWithFixtures(name)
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
func Scan(ctx context.Context, system System, names []string, selection Selection, json bool) error {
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
		err = system.printJSON(findings)
	} else {
		var text strings.Builder
		for _, f := range findings {
			text.WriteString(printable.Line(fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Field, f.Kind)) + "\n")
		}
		fmt.Fprintf(&text, "%s in %s\n", count(len(findings), "likely secret", "likely secrets"), count(lines, "line", "lines"))
		if len(findings) > 0 {
			fmt.Fprintf(&text, "mask them: %s\n", command("cassette", "scrub", first))
		}
		_, err = fmt.Fprint(system.Stdout, text.String())
	}
	if len(findings) > 0 {
		return ErrSecretsFound
	}
	return err
}

func (s *shelf) scanLine(position int32, line *tape.Line) (findings []finding) {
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
	if line.DropFields(s.config.MCP.ScrubFields, masker) {
		findings = append(findings, finding{file, number, "params or answer", "a field of mcp.scrubFields"})
	}
	return findings
}

// Scrub masks, in place, what Scan finds.
func Scrub(ctx context.Context, system System, name string, selection Selection, json bool) error {
	s, err := openLearnt(ctx, system, name, selection)
	if err != nil {
		return err
	}
	defer s.Close()
	changed, err := s.scrubFixtures()
	if err == nil && exists(s.Path) {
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
		err = s.printJSON(map[string]int{"lines": len(s.Entries), "masked": changed})
	} else if err == nil {
		_, err = fmt.Fprintf(s.Stdout, "masked secrets in %d of %s\n", changed, count(len(s.Entries), "line", "lines"))
	}
	if err == nil && changed > 0 {
		s.warnOfBrokenReplays(ctx, name)
	}
	return err
}

// warnOfBrokenReplays names the flows that needed what has just been masked.
func (s *shelf) warnOfBrokenReplays(ctx context.Context, name string) {
	replayer := &cassette.Replayer{Path: name}
	defer replayer.Close()
	r := s.sandbox(replayer)
	r.LookupEnv = s.LookupEnv
	after, err := r.Run(ctx, s.jobs...)
	if err != nil {
		return
	}
	for i, f := range after.Flows {
		if was, now := firstDifference(s.replayed.Flows[i], f); was != nil && was.Status == runner.Passed {
			s.warn(fmt.Sprintf("%s: step %q needs a value that is now masked, and ends as %s; record it again with --refresh", f.File, was.Name, now.Status))
		}
	}
}
