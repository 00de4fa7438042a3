//go:build unix

package drift

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

const writes = `{"id":"a","method":"POST","path":"/notes","body":{"text":"new"},"status":200,"shape":null}
{"id":"b","method":"DELETE","path":"/notes/1","status":200,"shape":null}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newProject returns the command that sends the writes to handler, from a new project.
func newProject(t *testing.T, config string, handler http.HandlerFunc) *exec.Cmd {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	drift := exec.Command(clitest.Program("reprise"), "drift", "writes.jsonl", "--to", "dev", "--writes", "--ci")
	drift.Dir = t.TempDir()
	config += fmt.Sprintf("\ndestinations: {dev: {url: %q, type: test}}\n", server.URL)
	for name, text := range map[string]string{"reprise.yaml": config, "writes.jsonl": writes} {
		if err := os.WriteFile(filepath.Join(drift.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return drift
}

// recipe returns the config in the docs whose checkpoint is taken with program.
func recipe(t *testing.T, program string) string {
	page := must(os.ReadFile(filepath.Join(clitest.Root(), "docs", "drift.md")))
	block := regexp.MustCompile("```yaml\n([^`]*take: \\[" + program + ",[^`]*)```").FindSubmatch(page)
	if block == nil {
		t.Fatal("docs/drift.md has no recipe with " + program)
	}
	return string(block[1])
}

func output(t *testing.T, cmd *exec.Cmd) string {
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", cmd, err, text)
	}
	return string(text)
}

// checkRecipe has a server write to a database, to which a client stays connected, and wants it all undone.
func checkRecipe(t *testing.T, program, schema string, client func(dir string) *exec.Cmd) {
	var drift *exec.Cmd
	sql := func(statements string) string {
		cmd := client(drift.Dir)
		cmd.Stdin = strings.NewReader(statements)
		return output(t, cmd)
	}
	const rows = "select * from notes order by id;"
	seen := make(chan string, 2)
	drift = newProject(t, recipe(t, program), func(_ http.ResponseWriter, r *http.Request) {
		seen <- sql(map[string]string{"POST": "insert into notes (text) values ('new');", "DELETE": "delete from notes where id = 1;"}[r.Method] + rows)
	})
	sql(schema + "insert into notes (text) values ('one'), ('two');")

	var app strings.Builder
	connected := client(drift.Dir)
	connected.Stdout = &app
	session := must(connected.StdinPipe())
	if err := connected.Start(); err != nil {
		t.Fatal(err)
	}
	must(io.WriteString(session, "select 'connected';\n"))

	report := output(t, drift)
	must(io.WriteString(session, "insert into notes (text) values ('next');"+rows+"\n"))
	session.Close()
	if err := connected.Wait(); err != nil {
		t.Error(err)
	}
	if !strings.Contains(report, "2 requests: 2 identical") || !strings.Contains(report, "the checkpoint was restored") {
		t.Fatal(report)
	}
	if <-seen; <-seen != "2|two\n3|new\n" {
		t.Error("the writes did not reach the database")
	}
	// The id 3 shows that the sequence has been put back too.
	if want := "connected\n1|one\n2|two\n3|next\n"; app.String() != want {
		t.Errorf("afterwards the client has %q, want %q", app.String(), want)
	}
	if left := must(filepath.Glob(filepath.Join(drift.Dir, ".reprise", "checkpoint*"))); left != nil {
		t.Errorf("%v is left", left)
	}
}

func TestSQLiteRecipe(t *testing.T) {
	clitest.Need(t, "sqlite3")
	for _, mode := range []string{"delete", "wal"} {
		t.Run(mode, func(t *testing.T) {
			schema := "pragma journal_mode=" + mode + "; create table notes (id integer primary key autoincrement, text text);"
			checkRecipe(t, "sqlite3", schema, func(dir string) *exec.Cmd { return exec.Command("sqlite3", filepath.Join(dir, "app.db")) })
		})
	}
}

func TestPostgreSQLRecipe(t *testing.T) {
	startPostgreSQL(t)
	output(t, exec.Command("createdb", "app"))
	checkRecipe(t, "pg_dump", "create table notes (id serial primary key, text text);", func(string) *exec.Cmd {
		return exec.Command("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1", "app")
	})
}

// startPostgreSQL starts Debian's server in a folder of its own, and points the PG variables at it.
func startPostgreSQL(t *testing.T) {
	found := must(filepath.Glob("/usr/lib/postgresql/*/bin/initdb"))
	if found == nil {
		clitest.Missing(t, "Debian's postgresql package is not installed")
	}
	bin, dir := filepath.Dir(found[len(found)-1]), must(os.MkdirTemp("/tmp", "reprise-pg")) // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(dir) })
	var owner *syscall.Credential
	if os.Geteuid() == 0 { // the server refuses to run as root
		account := must(user.Lookup("postgres"))
		uid, gid := must(strconv.Atoi(account.Uid)), must(strconv.Atoi(account.Gid))
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
		owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	free.Close()
	for name, value := range map[string]string{"PATH": bin + ":" + os.Getenv("PATH"), "PGHOST": dir, "PGPORT": port, "PGUSER": "postgres", "PGDATA": dir + "/data"} {
		t.Setenv(name, value)
	}
	server := func(program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		output(t, cmd)
	}
	server("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--no-locale")
	t.Cleanup(func() { server("pg_ctl", "stop", "--mode=immediate") })
	if server("pg_ctl", "start", "--wait", "--log=log", "-o", "-F -h '' -k "+dir); t.Failed() {
		t.FailNow()
	}
}

func TestASignalRestoresAfterTheWriteUnderWay(t *testing.T) {
	clitest.Need(t, "sh")
	for _, stop := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		t.Run(stop.String(), func(t *testing.T) {
			if signal.Ignored(stop) && stop == syscall.SIGHUP {
				t.Skip("hang-ups are ignored here, and reprise inherits that")
			}
			checkStop(t, stop)
		})
	}
}

func checkStop(t *testing.T, stop os.Signal) {
	const config = `drift: {checkpoint: {take: [sh, -c, "echo take >>log"], restore: [sh, -c, "echo restore >>log"], drop: [sh, -c, "echo drop >>log"]}}`
	arrived, answer := make(chan bool, 2), make(chan bool)
	var drift *exec.Cmd
	drift = newProject(t, config, func(_ http.ResponseWriter, r *http.Request) {
		arrived <- true
		<-answer
		log := must(os.OpenFile(filepath.Join(drift.Dir, "log"), os.O_APPEND|os.O_WRONLY, 0))
		defer log.Close()
		fmt.Fprintln(log, r.Method)
	})
	second := exec.Command(drift.Path, drift.Args[1:]...)
	var report strings.Builder
	drift.Stdout = &report
	if err := drift.Start(); err != nil {
		t.Fatal(err)
	}
	<-arrived
	if err := drift.Process.Signal(stop); err != nil {
		t.Error(err)
	}
	second.Dir = drift.Dir
	if text, _ := second.CombinedOutput(); second.ProcessState.ExitCode() != 3 || !strings.Contains(string(text), "another drift is running") {
		t.Errorf("a second drift gave %s: %s", second.ProcessState, text)
	}
	close(answer)
	if _ = drift.Wait(); drift.ProcessState.ExitCode() != 130 {
		t.Errorf("%s, want exit 130", drift.ProcessState)
	}
	if !strings.Contains(report.String(), "2 requests: 1 identical, 0 changed, 1 skipped") {
		t.Errorf("the request that was not sent is missing from:\n%s", &report)
	}
	if got, want := string(must(os.ReadFile(filepath.Join(drift.Dir, "log")))), "take\nPOST\nrestore\ndrop\n"; got != want {
		t.Errorf("the order was %q, want %q", got, want)
	}
}
