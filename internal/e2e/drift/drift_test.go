// Package drift tests drift, resend and the commands around them through the binary.
package drift

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/reprise/reprise/internal/clitest"
	"github.com/reprise/reprise/internal/sample/shop"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// In the scripts, "shop" and "shop2" are the two versions of the example shop.
// "examples" copies their config and flows, and sets their passwords.
// "idof NAME LINE" sets $NAME to the id in that line of the traffic file.
func TestScripts(t *testing.T) {
	clitest.Need(t, "sh")
	passwords := shop.Passwords{Admin: `adm+in/5d1e"07c4`, Customer: "cust&omer 9b3f62a8"}
	clitest.Suite{
		Handlers: map[string]func() http.Handler{
			"shop":  func() http.Handler { return shop.New(passwords) },
			"shop2": func() http.Handler { return shop.NewV2(passwords) },
		},
		Commands: map[string]func(*testscript.TestScript, bool, []string){
			"examples": func(ts *testscript.TestScript, _ bool, _ []string) {
				examples := filepath.Join(clitest.Root(), "examples")
				for _, dir := range []string{"shared", "environments", "flows", "cassettes"} {
					ts.Check(os.CopyFS(ts.MkAbs(dir), os.DirFS(filepath.Join(examples, dir))))
				}
				ts.Check(os.WriteFile(ts.MkAbs("reprise.yaml"), []byte(ts.ReadFile(filepath.Join(examples, "reprise.yaml"))), 0o600))
				ts.Setenv("SHOP_ADMIN_PASSWORD", passwords.Admin)
				ts.Setenv("SHOP_CUSTOMER_PASSWORD", passwords.Customer)
			},
			"idof": func(ts *testscript.TestScript, _ bool, args []string) {
				line := strings.Split(ts.ReadFile(".reprise/traffic.jsonl"), "\n")[args[1][0]-'1']
				ts.Setenv(args[0], strings.Split(line, `"`)[5])
			},
		},
	}.Run(t, "drift")
}
