// Package examples tests the example flows, their cassette and the shop that they call.
package examples

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/sample/shop"
)

func TestMain(m *testing.M) { clitest.Main(m, "./examples/shop") }

// copyExamples gives dir the examples as a fresh clone has them.
func copyExamples(dir string) error {
	target := filepath.Join(dir, "examples")
	if err := os.CopyFS(target, os.DirFS(filepath.Join(clitest.Root(), "examples"))); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(target, ".reprise"))
}

// In the scripts, "examples" copies the examples, and sets the passwords that
// "serve shop" accepts, and $BIN to the folder of the programs.
func TestScripts(t *testing.T) {
	passwords := shop.Passwords{Admin: `adm+in/5d1e"07c4`, Customer: "cust&omer 9b3f62a8"}
	clitest.Suite{
		Handlers: map[string]func() http.Handler{"shop": func() http.Handler { return shop.New(passwords) }},
		Commands: map[string]func(*testscript.TestScript, bool, []string){
			"examples": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(copyExamples(ts.MkAbs(".")))
				ts.Setenv("SHOP_ADMIN_PASSWORD", passwords.Admin)
				ts.Setenv("SHOP_CUSTOMER_PASSWORD", passwords.Customer)
				ts.Setenv("BIN", filepath.Dir(clitest.Program("shop")))
			},
		},
	}.Run(t, "examples")
}

func TestReplayInEmptyNetworkNamespace(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has network namespaces")
	}
	flags := "-rn"
	if os.Geteuid() == 0 {
		flags = "-n"
	}
	if output, err := exec.Command("unshare", flags, "true").CombinedOutput(); err != nil {
		clitest.Missing(t, "cannot make a network namespace: "+err.Error()+": "+string(output))
	}
	dir := t.TempDir()
	if err := copyExamples(dir); err != nil {
		t.Fatal(err)
	}
	replay := exec.Command("unshare", flags, "env", "-i", clitest.Program("reprise"), "run", "--replay", "examples/cassettes")
	replay.Dir = dir
	if output, err := replay.CombinedOutput(); err != nil || !strings.Contains(string(output), "PASS 4 flows, 22 steps: 22 passed (") {
		t.Fatalf("%v\n%s", err, output)
	}
}
