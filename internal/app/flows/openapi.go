package flows

import (
	"fmt"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/openapi"
	"github.com/reprise/reprise/internal/openapi/conform"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/runner"
)

// OpenAPI says which specs a run's answers are held to, and how.
type OpenAPI struct {
	Specs []string // nil leaves them to the config
	conform.Options
}

// loadSpecs reads each spec once, and reports what is wrong with any as a problem of no flow.
// If thorough, it warns of bad schemas too, which a run meets only as values reach them.
func loadSpecs(l *app.Loader, paths []string, thorough bool) (specs []*openapi.Spec) {
	const mostWarnings = 5
	seen := map[string]bool{}
	for _, path := range paths {
		name := l.Namer.Name(path)
		if seen[name] || l.Refuses("", path) {
			continue
		}
		seen[name] = true
		spec, err := openapi.Load(l.Display(path))
		if l.Report("", app.ProblemsOf(err, path)); err != nil {
			continue
		}
		specs = append(specs, spec)
		if thorough {
			spec.Warnings = append(spec.Warnings, conform.Faults(spec, mostWarnings+1)...)
		}
		for _, warning := range spec.Warnings[:min(len(spec.Warnings), mostWarnings)] {
			l.Warn(source.Problems{warning}.Error())
		}
		if len(spec.Warnings) > mostWarnings {
			l.Warn(fmt.Sprintf("%s has further faults", spec.File))
		}
	}
	return specs
}

// prepareSpecs leaves its problems with the loader, to be shown with those of the flows.
func (s *session) prepareSpecs() error {
	paths := s.OpenAPI.Specs
	if paths == nil && s.fixture == nil {
		paths = s.Config.Run.OpenAPI
	}
	if len(paths) > 0 {
		s.specs = conform.New(loadSpecs(s.loader, paths, s.DryRun), s.OpenAPI.Options)
	} else if s.OpenAPI.Options != (conform.Options{}) {
		return app.Usagef("--openapi-base-url, --openapi-strict and --openapi-coverage-min need a spec: pass --openapi FILE, or set run.openapi")
	}
	return nil
}

func (s *session) addCoverage(result *runner.Result) {
	if s.specs == nil {
		return
	}
	var hits []conform.Hit
	for _, f := range result.Flows {
		for _, step := range f.Steps {
			hits = append(hits, hidden.In(step).Hits...)
		}
	}
	hidden.In(result).Coverage = s.specs.Coverage(hits)
}
