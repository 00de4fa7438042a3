// Package drift sends recorded requests to today's code, each as the user who
// made it, and reports the answers whose status or shape has changed.
package drift

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/shape"
)

// A Drift is one run.
type Drift struct {
	Sender *destination.Sender
	Config config.Drift
	Masker *masking.Masker
	Writes bool

	Root, StateDir string // the checkpoint's commands run in Root

	// Login returns fresh headers for a user, and Logout ends that session. Either may be nil.
	Login  func(ctx context.Context, user string) (http.Header, error)
	Logout func(ctx context.Context, user string, login http.Header) error

	Warn func(string)

	sessions []*session
}

// A session is the outcome of one user's login.
type session struct {
	user   string
	header http.Header
	err    error
}

// Run sends the recordings in order. It returns a report with an error if it
// was stopped midway, or if the checkpoint could not be restored.
func (d *Drift) Run(ctx context.Context, recordings []Recording) (report *Report, err error) {
	started := time.Now()
	if d.Writes && d.Config.Checkpoint == nil {
		return nil, d.refuse("--writes needs drift.checkpoint in the config, with commands that take and restore a copy of the data")
	}
	unlock, err := d.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := d.takeCheckpoint(ctx); err != nil {
		return nil, err
	}

	report = &Report{Writes: d.Writes, Checkpoint: CheckpointNone}
	defer func() { // so that not even a panic leaves the writes in place
		if d.Writes {
			report.Checkpoint = CheckpointRestored
			if failure := d.restoreCheckpoint(); failure != nil {
				report.Checkpoint, err = CheckpointKept, failure
			}
		}
		report.hide(d.Masker.Hunt)
		report.Refused, report.DurationMs = d.Sender.Refused(), time.Since(started).Milliseconds()
	}()
	for i := range recordings {
		if err == nil {
			err = d.resend(ctx, &recordings[i], report)
		}
		if err != nil {
			report.note(&report.Skipped, &recordings[i], "the drift was stopped before this was compared")
		}
	}
	d.logOut(context.WithoutCancel(ctx))
	if report.statusOnly > 0 {
		d.Warn(fmt.Sprintf("answers that are not JSON have no shape, so only their status was compared: %d of %d", report.statusOnly, report.Total))
	}
	return report, err
}

func (d *Drift) refuse(format string, args ...any) error {
	return d.Sender.Refuse(destination.Request{}, fmt.Sprintf(format, args...))
}

// resend adds one recording to the report, or returns an error that ends the run.
func (d *Drift) resend(ctx context.Context, r *Recording, report *Report) error {
	reason := d.skipReason(r)
	if reason == "" && r.User != nil && ctx.Err() == nil {
		s := d.sessionOf(ctx, r.User.ID)
		if r.Request.User, r.Request.Login = s.user, s.header; s.err != nil {
			reason, report.LoginFailed = "its user cannot be logged in: "+s.err.Error(), true
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case reason != "":
		report.note(&report.Skipped, r, reason)
		return nil
	case r.writes():
		// A write that is abandoned could land after the restore.
		ctx = context.WithoutCancel(ctx)
	}

	reply, err := d.Sender.Send(ctx, r.Request)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case destination.Is(err, destination.CodeRefused) || destination.Is(err, destination.CodeFailed):
		report.note(&report.Failed, r, err.Error())
		return nil
	case err != nil:
		return err
	}
	now := shape.Answer{Status: reply.Real.Status, Shape: shape.OfAnswer(reply.Real, d.Masker.Hunt)}
	r.Answer.Shape = shape.HideKeys(r.Answer.Shape, d.Masker.Hunt)
	if r.Answer.Shape == "string" && now.Shape == "string" {
		report.statusOnly++
	}
	report.compared(r, shape.Compare(r.Answer, now, shape.Options{Ignore: d.Config.Ignore}))
	return nil
}

func (d *Drift) sessionOf(ctx context.Context, user string) *session {
	if i := slices.IndexFunc(d.sessions, func(s *session) bool { return s.user == user }); i >= 0 {
		return d.sessions[i]
	}
	s := &session{user: user}
	s.header, s.err = d.Login(ctx, user)
	d.sessions = append(d.sessions, s)
	return s
}

func (d *Drift) logOut(ctx context.Context) {
	for _, s := range d.sessions {
		if s.err != nil || d.Logout == nil {
			continue
		}
		if err := d.Logout(ctx, s.user, s.header); err != nil {
			d.Warn(fmt.Sprintf("%s was not logged out: %v", s.user, err))
		}
	}
}
