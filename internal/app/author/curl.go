// Package author wires the commands that write flows from what a user has already.
package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/curl"
	"github.com/reprise/reprise/internal/printable"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/textfile"
)

// terminalLine is where Linux cuts a line that is typed or pasted.
const terminalLine = 4095

// ImportCurl prints the flow for the curl commands in stdin, and says what it needs.
func ImportCurl(ctx context.Context, system app.System, stdin io.Reader, terminal bool) error {
	w, err := app.Open(system, "", nil)
	if err != nil {
		return err
	}
	if terminal {
		key := cmp.Or(map[string]string{"windows": "Ctrl-Z and Enter"}[runtime.GOOS], "Ctrl-D")
		fmt.Fprintf(system.Stderr, "Paste a curl command, then press Enter and %s. Pipe a long one in: a terminal cuts long lines.\n", key)
	}
	text, err := readUntilDone(ctx, stdin)
	if err != nil {
		return err
	}
	if terminal && slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) == terminalLine }) {
		return badInput("the terminal has cut a long line", "save the command, and run: reprise import curl < FILE")
	}
	imported, err := curl.Read(text, w.Masker)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(system.Stdout, imported.Flow); err != nil {
		return err
	}
	for _, warning := range imported.Warnings {
		fmt.Fprintln(system.Stderr, "warning:", warning)
	}
	for _, variable := range imported.Env {
		if variable.Place == "" {
			fmt.Fprintf(system.Stderr, "set %s, as for the command\n", variable.Name)
		} else {
			fmt.Fprintf(system.Stderr, "set %s to the credential in %s\n", variable.Name, printable.Line(variable.Place))
		}
	}
	return nil
}

// readUntilDone lets Ctrl-C end the wait for a paste.
func readUntilDone(ctx context.Context, stdin io.Reader) (text string, err error) {
	var read string
	done := make(chan error, 1)
	go func() {
		var err error
		read, err = textfile.From(stdin, curl.MaxBytes)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err = <-done:
	}
	if _, tooLarge := errors.AsType[*textfile.TooLargeError](err); tooLarge {
		return "", badInput(err.Error(), "put a large body in a file, and write --data-binary @FILE")
	} else if err != nil {
		return "", badInput(err.Error(), "")
	}
	return read, nil
}

func badInput(message, hint string) error {
	return source.Problems{{Location: source.Location{File: "stdin"}, Message: message, Hint: hint}}
}
