// Package run tests the main job through the binary: running, recording, replaying and reporting.
package run

import (
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Suite{}.Run(t, "run") }
