package flows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/report"
	"github.com/reprise/reprise/runner"
)

func (files reportFiles) has(format string) bool {
	return slices.ContainsFunc(files, func(file reportFile) bool { return file.format == format })
}

// summaryLimit is the size in bytes above which GitHub drops a step's summary.
const summaryLimit = 1 << 20

// asJobSummary sends the github report to the job's summary, unless it was given another file.
func (s *session) asJobSummary(file reportFile, named bool) reportFile {
	summary := s.Getenv("GITHUB_STEP_SUMMARY")
	if summary == "" || named && file.path != filepath.Clean(summary) {
		return file
	}
	file.path, file.shared = filepath.Clean(summary), true
	file.render = func(w io.Writer, result *runner.Result) error {
		room, gap := summaryLimit, ""
		if info, err := os.Stat(summary); err == nil && info.Size() > 0 {
			gap = "\n\n" // ends whatever block came before
			room -= int(info.Size()) + len(gap)
		}
		var markdown bytes.Buffer
		if err := report.GitHub(&markdown, result, room); err != nil || markdown.Len() == 0 {
			s.Warn("the job summary is full, so the github report is left out")
			return err
		}
		_, err := io.WriteString(w, gap+markdown.String())
		return err
	}
	return file
}

func wholeSummary(w io.Writer, result *runner.Result) error {
	return report.GitHub(w, result, summaryLimit)
}

func (file reportFile) append(content []byte) error {
	f, err := os.OpenFile(file.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil {
		_, err = f.Write(content)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot add to the job summary %s: %w", file.path, project.Reason(err))
	}
	return nil
}

// annotate marks the lines that failed, in GitHub Actions. The runner reads
// commands from both streams, so stdout can be left to JSON.
func (s *session) annotate(reports reportFiles, result *runner.Result) error {
	if !reports.has("github") || s.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	stream := s.Stdout
	if s.WantsJSON(s.JSON, s.Text) {
		stream = s.Stderr
	}
	checkout := project.NewNamer(cmp.Or(s.Getenv("GITHUB_WORKSPACE"), s.Project.Root))
	return report.Annotations(stream, result, func(file string) string {
		if name := checkout.Name(file); file != "" && filepath.IsLocal(name) {
			return name
		}
		return ""
	})
}
