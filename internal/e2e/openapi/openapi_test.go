// Package openapi tests runs that are held to a spec, through the binary.
package openapi

import (
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Suite{}.Run(t, "openapi") }
