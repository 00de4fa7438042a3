// Package clitest runs script tests against the real reprise binary and real
// servers on loopback. Scripts are those of rogpeppe/go-internal/testscript,
// with these further commands:
//
//	exits CODE PROGRAM ARG...    run a program, which must exit with CODE
//	serve [-as NAME] [-tls] [ROUTES or HANDLER]
//	                             start a server; $URL, or $NAME, is its address. See [routes]
//	start NAME ARG...            run a listening reprise command on a free port; $NAME is its URL
//	unserve [NAME]               stop it
//	requests [NAME] COUNT        it has had COUNT requests since this was last asked
//	[!] received [NAME] PATTERN  one of its requests, as on the wire, matches
//	nowhere TEXT...              no file that the script did not start with holds a TEXT in any common spelling, nor does the last output
//	lines FILE COUNT             FILE has COUNT lines
//	[!] json FILE[:LINE] PATH [VALUE]   the JSONPath gives VALUE, or without one, anything; FILE may be stdout
//	junit FILE                   FILE is well-formed, and its totals agree with its cases
//	replace FILE OLD NEW         edit FILE; OLD must be there
//	unquote-bytes FILE           read FILE as a Go string literal, and write its bytes back
//	history                      copy the history to history.jsonl
package clitest

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A Suite is a folder of scripts, and what they need besides the common commands.
type Suite struct {
	Commands map[string]func(ts *testscript.TestScript, negated bool, args []string)
	Handlers map[string]func() http.Handler // for serve
}

const binEnv = "REPRISE_TEST_BIN"

// Main builds the binary, with the race detector if the test has it, and runs the tests.
func Main(m *testing.M, otherPrograms ...string) {
	dir, err := os.MkdirTemp("", "reprise-bin")
	if err != nil {
		panic(err)
	}
	args := []string{"build", "-o", dir + string(filepath.Separator)}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	build := exec.Command("go", slices.Concat(args, []string{"./cmd/reprise"}, otherPrograms)...)
	build.Dir = Root()
	code := 1
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "cannot build: %v\n%s", err, output)
	} else {
		os.Setenv(binEnv, dir)
		os.Setenv("GORACE", "atexit_sleep_ms=0")
		code = m.Run()
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

// Root returns the module's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Program returns the path of a program that Main has built.
func Program(name string) string {
	touchSources()
	return filepath.Join(os.Getenv(binEnv), name)
}

// touchSources looks at the module's files from within a test. Otherwise go test
// would not know that the binary is made of them, and would show a cached pass.
var touchSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".reprise", "bin", "dist"}, entry.Name()) {
			return filepath.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	})
})

// Missing skips a test that lacks something, and fails it in CI.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Need is [Missing] for a program that is not on the PATH.
func Need(t testing.TB, programs ...string) {
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			Missing(t, name+" is not on the PATH")
		}
	}
}

// Run runs the scripts in testdata/name. Each starts in an empty project, with
// $ROOT naming the module's folder.
func (s Suite) Run(t *testing.T, name string) {
	touchSources()
	commands := fileCommands()
	commands["start"] = start
	maps.Copy(commands, s.serverCommands())
	maps.Copy(commands, s.Commands)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(Root(), "testdata", name), Cmds: commands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", os.Getenv(binEnv)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("ROOT", Root())
			env.Setenv("GORACE", os.Getenv("GORACE"))
			given, err := filesIn(env.WorkDir)
			env.Values[givenKey{}], env.Values[serversKey{}] = given, map[string]*server{}
			if err != nil {
				return err
			}
			return os.MkdirAll(filepath.Join(env.WorkDir, ".git"), 0o777)
		},
	})
}
