package mcp

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

func TestAServerEndsWithAKilledRecorder(t *testing.T) {
	t.Parallel()
	// The server inherits the pipe, which so ends when the server does.
	alive, held, err := os.Pipe()
	must(0, err)(t)
	defer alive.Close()
	const server = `echo '{"jsonrpc":"2.0","method":"up"}'; sleep 20 3>&- & trap 'kill $!; echo stopped >&3; exit' TERM; echo >&3; wait`
	cmd := exec.Command(clitest.Program("reprise"), "mcp", "record", filepath.Join(t.TempDir(), "tape"), "--", "sh", "-c", server)
	cmd.ExtraFiles = []*os.File{held}
	must(cmd.StdinPipe())(t)
	must(start(cmd))(t)
	held.Close()
	must(alive.Read(make([]byte, 1)))(t)
	must(0, cmd.Process.Kill())(t)
	_ = cmd.Wait() // it was killed
	if said := string(must(io.ReadAll(alive))(t)); said != "stopped\n" {
		t.Errorf("the server said %q, want that it was stopped", said)
	}
}
