package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/yamlfile"
)

const environments = "environments"

// FindEnvironment returns the absolute path of environments/NAME.yaml or .yml,
// looking upward from cwd and then from flowDir, which may be relative to cwd.
// Its error is a [source.Problems].
func FindEnvironment(name, cwd, flowDir string) (path string, err error) {
	wanted := filepath.Join(environments, name+".yaml")
	if !filepath.IsLocal(name) {
		return "", problem(environments, yamlfile.Quote(name)+" is not the name of an environment", "give a path with --env-file")
	}
	var searched []string
	for _, parent := range slices.Concat(upward(cwd), upward(absolute(flowDir, cwd))) {
		if slices.Contains(searched, parent) {
			continue
		}
		searched = append(searched, parent)
		dir := filepath.Join(parent, environments)
		for _, file := range []string{name + ".yaml", name + ".yml"} {
			if !exists(dir, file) {
				continue
			}
			path := filepath.Join(dir, file)
			if err := checkInside(path, dir); err != nil {
				return "", err
			}
			if err := checkTrust(path, cwd); err != nil {
				return "", err
			}
			return path, nil
		}
	}
	message := "no environment " + yamlfile.Quote(name) + " in the environments folder of " + strings.Join(searched, ", ")
	return "", problem(wanted, message, environmentHint(name, searched))
}

func checkInside(path, dir string) error {
	realPath, err := filepath.EvalSymlinks(path)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return problem(path, "cannot read the file: "+err.Error(), "")
	}
	if !within(realPath, dir) {
		return problem(path, "the file is a link that leaves its folder", "give its path with --env-file")
	}
	return nil
}

// EnvironmentNames returns the environments that are found from cwd, sorted.
func EnvironmentNames(cwd string) []string { return environmentNames(upward(cwd)) }

func environmentNames(searched []string) (names []string) {
	for _, parent := range searched {
		entries, _ := os.ReadDir(filepath.Join(parent, environments)) // most have no such folder
		for _, entry := range entries {
			if extension := filepath.Ext(entry.Name()); extension == ".yaml" || extension == ".yml" {
				names = append(names, strings.TrimSuffix(entry.Name(), extension))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func environmentHint(name string, searched []string) string {
	names := environmentNames(searched)
	if len(names) == 0 {
		return "create the file, or give a path with --env-file"
	}
	hint := "the environments are " + strings.Join(names, ", ")
	if near := yamlfile.Near(name, names); near != "" {
		hint = "did you mean " + yamlfile.Quote(near) + "? " + hint
	}
	return hint
}
