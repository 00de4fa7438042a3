package config

import (
	"strings"

	"github.com/reprise/reprise/internal/yamlfile"
)

// decodeBrowser returns browser.path: a name to find on the PATH, or a path from dir.
func decodeBrowser(n *yamlfile.Node, dir string) string {
	program, _ := n.Map("path").Get("path").NonEmpty()
	if strings.ContainsAny(program, `/\`) {
		return absolute(program, dir)
	}
	return program
}
