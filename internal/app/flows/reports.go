package flows

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/project"
	"github.com/reprise/reprise/report"
	"github.com/reprise/reprise/runner"
)

type reportFile struct {
	format string
	path   string
	shared bool // it holds what others wrote, and is only added to
	render func(io.Writer, *runner.Result) error
}

type reportFiles []reportFile

func reportFormat(name string) (extension string, render func(io.Writer, *runner.Result) error) {
	switch name {
	case "junit":
		return ".xml", report.JUnit
	case "tap":
		return ".tap", report.TAP
	case "html":
		return ".html", report.HTML
	case "github":
		return ".md", wholeSummary
	}
	return "", nil
}

// reportFiles pairs the formats that the flags or the config ask for with their paths.
func (s *session) reportFiles() (reportFiles, error) {
	formats, paths, defaults := s.Reports, s.ReportFiles, s.Config.Run
	if formats == nil {
		formats = defaults.Report
	}
	// The config's file is for the config's format.
	if paths == nil && defaults.ReportFile != "" && len(formats) > 0 && (defaults.Report == nil || slices.Equal(formats, defaults.Report)) {
		paths = []string{defaults.ReportFile}
	}
	if paths != nil && len(paths) != len(formats) {
		return nil, app.Usagef("give --report-file once for each format of --report, in the same order, or not at all")
	}
	var files reportFiles
	for i, format := range formats {
		extension, render := reportFormat(format)
		file := reportFile{format: format, path: s.Project.ReportBase + extension, render: render}
		if paths != nil {
			file.path = filepath.Clean(paths[i])
		}
		if format == "github" {
			file = s.asJobSummary(file, paths != nil)
		}
		switch {
		case render == nil:
			return nil, app.Usagef("unknown report format %q: use junit, tap, html or github", format)
		case slices.Contains(formats[:i], format):
			return nil, app.Usagef("the report format %s is given twice", format)
		case slices.ContainsFunc(files, func(other reportFile) bool { return other.path == file.path }):
			return nil, app.Usagef("two reports would both be written to %s", file.path)
		case app.IsYAML(file.path) || filepath.Ext(file.path) == ".jsonl":
			return nil, app.Usagef("--report-file %s looks like a flow or a cassette, which a report would overwrite", file.path)
		case paths != nil && !file.shared && (s.isSnapshot(file.path) || !replaceable(file.path, reportStart)):
			return nil, app.Usagef("--report-file would overwrite %s, which is not a report; name another file, or delete it", file.path)
		}
		files = append(files, file)
	}
	return files, nil
}

// What the start of each of our outputs has, and of klaus's reports.
const (
	reportStart  = `(?i)\A(<\?xml[^>]*>\s*)?<testsuite|\ATAP version|\A<!doctype html>(?s:.*)<title>[^<]*(reprise|klaus)|\A#+ (\S+ )?(reprise:|klaus)`
	recordsStart = `\A(\[\s*\]\s*\z|(\[\s*)?\{\s*"_type":|_type[,\r\n])`
)

// replaceable reports whether nothing is lost if an output is written to path: there is no
// such file, it is empty or a device, or its start matches that of an earlier output.
func replaceable(path, start string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	return regexp.MustCompile(start).Match(text)
}

// emptyOld keeps an earlier run's reports from speaking for one that never starts.
func (files reportFiles) emptyOld() {
	for _, file := range files {
		if !file.shared {
			_ = os.Truncate(file.path, 0) // most often there is none, and create reports any other fault
		}
	}
}

// create makes each file before the run, so that one that cannot be written is
// found before anything is sent.
func (files reportFiles) create() error {
	for _, file := range files {
		if err := file.save(nil); err != nil {
			return err
		}
	}
	return nil
}

func (files reportFiles) write(result *runner.Result) error {
	for _, file := range files {
		var rendered bytes.Buffer
		if err := file.render(&rendered, result); err != nil {
			return err
		}
		if err := file.save(rendered.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (file reportFile) save(content []byte) error {
	if file.shared {
		return file.append(content)
	}
	err := os.MkdirAll(filepath.Dir(file.path), 0o777)
	if err == nil {
		err = os.WriteFile(file.path, content, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report %s: %w", file.path, project.Reason(err))
	}
	return nil
}
