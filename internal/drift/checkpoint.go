package drift

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/project"
)

// codeRestore is the code of the fault for a checkpoint that was not restored.
const codeRestore = "drift.restore"

func (d *Drift) lock() (unlock func(), err error) {
	lock, held := flock.New(filepath.Join(d.StateDir, "drift.lock")), false
	if err = project.MakeStateDir(d.StateDir); err == nil {
		held, err = lock.TryLock()
	}
	switch {
	case err != nil:
		return nil, d.refuse("cannot take the lock: %v", err)
	case !held:
		return nil, d.refuse("another drift is running in this project")
	}
	return func() { lock.Close() }, nil
}

// marker names the file that exists from a take until its restore. It keeps a
// later take from replacing the only good copy, also after a crash.
func (d *Drift) marker() string { return filepath.Join(d.StateDir, "checkpoint.pending") }

func (d *Drift) recovery() string {
	words := make([]string, len(d.Config.Checkpoint.Restore))
	for i, word := range d.Config.Checkpoint.Restore {
		words[i] = printable.Shell(word)
	}
	return fmt.Sprintf("restore it by hand in %s (%s), then delete %s", d.Root, d.Masker.Text(strings.Join(words, " ")), d.marker())
}

func (d *Drift) takeCheckpoint(ctx context.Context) error {
	_, err := os.Lstat(d.marker())
	switch pending := err == nil; {
	case pending && d.Writes:
		return d.refuse("the checkpoint of an earlier drift was never restored; %s", d.recovery())
	case pending:
		d.Warn("the checkpoint of an earlier drift was never restored, so the data may hold its writes")
		return nil
	case !d.Writes:
		return nil
	}
	if err = d.command(ctx, d.Config.Checkpoint.Take); err == nil {
		err = os.WriteFile(d.marker(), nil, 0o600)
	}
	if err != nil {
		return errors.Join(ctx.Err(), d.refuse("the checkpoint was not taken: %v", err))
	}
	return nil
}

func (d *Drift) restoreCheckpoint() error {
	if err := d.command(context.Background(), d.Config.Checkpoint.Restore); err != nil {
		message := fmt.Sprintf("THE DATA WAS NOT RESTORED, and still holds this drift's writes: %v. The checkpoint is kept: %s", err, d.recovery())
		return &exchange.Error{Code: codeRestore, Message: message}
	}
	err := os.Remove(d.marker())
	if drop := d.Config.Checkpoint.Drop; err == nil && drop != nil {
		err = d.command(context.Background(), drop)
	}
	if err != nil {
		d.Warn("the data was restored, but the checkpoint was not dropped: " + err.Error())
	}
	return nil
}

// command runs a program with no shell. Its error holds the masked start of the program's output.
func (d *Drift) command(ctx context.Context, argv []string) error {
	ctx, cancel := context.WithTimeout(ctx, d.Config.Checkpoint.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = d.Root
	detach(cmd)
	cmd.WaitDelay = time.Second // a server that it starts may hold its output open
	output, err := cmd.CombinedOutput()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("stopped after drift.checkpoint.timeoutMs, %d", d.Config.Checkpoint.Timeout.Milliseconds())
	}
	said := printable.Cut(d.Masker.Text(strings.TrimSpace(string(output))), 1000)
	return errors.New(strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", argv[0], err, said), ": "))
}
