package cassettes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/cassette"
	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/har"
	"github.com/reprise/reprise/internal/proxy"
	"github.com/reprise/reprise/internal/tape"
	"github.com/reprise/reprise/internal/weburl"
)

// ImportOptions are the arguments of the cassette import command.
type ImportOptions struct {
	File, Cassette   string
	Origins          []string // if there are any, only their entries count
	Include, Exclude []string
	Secrets          []string // names of environment variables
	JSON             bool
}

// ImportHAR appends the exchanges of a browser's archive to a cassette, masked.
func ImportHAR(ctx context.Context, system app.System, o ImportOptions) error {
	w, err := app.Open(system, o.Cassette, nil)
	if err != nil {
		return err
	}
	exchanges, err := har.Read(o.File)
	if err != nil {
		return err
	}
	// Knowing every secret first, no line is ever written with one in clear.
	w.AddSecrets(o.Secrets, true)
	for _, x := range exchanges {
		if x.Masked {
			exchange.Adopt(w.Masker, x.Request, x.Answer)
		}
		exchange.Learn(w.Masker, x.Request)
		exchange.LearnAnswer(w.Masker, x.Answer)
	}
	total := len(exchanges)
	exchanges, leftOut := o.choose(exchanges)
	if len(exchanges) == 0 {
		return app.Usagef("%s has nothing to import%s", o.File, leftOut)
	}

	recorder := &cassette.Recorder{Path: o.Cassette, Transport: app.NotSending{}, Warn: w.Warn}
	execution := &exchange.Execution{Masker: w.Masker}
	var saved app.Repeats
	for i := 0; i < len(exchanges) && err == nil; i++ {
		err = cmp.Or(save(exchange.TapeOf(recorder), execution, exchanges[i], &saved), ctx.Err())
	}
	if err = cmp.Or(recorder.Close(), err); err != nil {
		return err
	}
	w.WarnOfRepeats(&saved, w.Config.Replay.Match)
	if o.JSON {
		return w.PrintJSON(map[string]any{"cassette": tape.Path(o.Cassette), "added": len(exchanges), "leftOut": total - len(exchanges)})
	}
	_, err = fmt.Fprintf(w.Stdout, "added %s to %s%s\n", app.Count(len(exchanges), "line", "lines"), tape.Path(o.Cassette), leftOut)
	return err
}

// choose returns the exchanges to import, and a clause that counts the others.
func (o ImportOptions) choose(all []har.Exchange) (chosen []har.Exchange, leftOut string) {
	wanted, reasons := proxy.Paths(o.Include, o.Exclude), map[string]int{}
	for _, x := range all {
		origin, path, _ := weburl.Split(x.Request.URL)
		named := slices.ContainsFunc(o.Origins, func(text string) bool {
			given, _, _ := weburl.Split(text)
			return given == origin
		})
		switch {
		case !wanted(path) || !named && len(o.Origins) > 0:
			reasons["by --origin, --include or --exclude"]++
		case x.Unfit != "":
			reasons[x.Unfit]++
		default:
			chosen = append(chosen, x)
		}
	}
	if len(reasons) == 0 {
		return chosen, ""
	}
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		counts = append(counts, fmt.Sprint(reasons[reason], " ", reason))
	}
	return chosen, "; left out " + strings.Join(counts, ", ")
}

func save(to exchange.Tape, execution *exchange.Execution, x har.Exchange, saved *app.Repeats) error {
	call := &exchange.Call{Execution: execution, Request: x.Request}
	if err := to.Cue(call); err != nil {
		return err
	}
	if sealed := call.Seal(x.Answer, nil); x.Masked {
		sealed.Answer.Lookalikes = nil
	}
	saved.Note(call.Sealed())
	return call.Save(exchange.Notes{})
}

// ExportHAR prints a cassette as an archive.
func ExportHAR(ctx context.Context, system app.System, name string) error {
	// A cassette from elsewhere may hold a secret in one line that another gives away.
	s, err := openLearnt(ctx, system, name, app.Selection{})
	if err != nil {
		return err
	}
	defer s.Close()
	archive := har.NewWriter(s.Stdout, s.Version)
	for i := range s.Entries {
		line, err := s.Shown(i)
		if err != nil {
			return err
		}
		if line.Kind == exchange.KindMCP {
			continue // it has no HTTP request
		}
		if err := cmp.Or(archive.Add(line), ctx.Err()); err != nil {
			return err
		}
	}
	return archive.Close()
}
