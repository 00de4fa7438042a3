package sending

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/app"
	"github.com/reprise/reprise/internal/destination"
	"github.com/reprise/reprise/internal/drift"
	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/mask"
	"github.com/reprise/reprise/runner"
)

// The variables that a login or logout flow is given.
const (
	userVariable = "user"
	baseVariable = "baseUrl"
)

// headersStep is added to the login flow, and never sent. In it the runner fills
// in drift.login.headers, and so sees which of the flow's captures are secret.
const headersStep = "(drift.login.headers)"

// userFlows log users in and out of a destination.
type userFlows struct {
	*app.Workspace
	login, logout *runner.Job // nil if there is none
	sender        *destination.Sender
}

func loadUserFlows(w *app.Workspace) (*userFlows, error) {
	l := w.NewLoader(app.Selection{Vars: map[string]string{userVariable: "", baseVariable: ""}})
	load := func(path string) *runner.Job {
		if path == "" {
			return nil
		}
		jobs := l.LoadJobs([]app.Target{{Path: w.Display(path)}})
		if len(jobs) == 0 {
			return nil
		}
		f := model.Of(jobs[0].Flow)
		l.Report(jobs[0].Flow.File, app.CallsOfServers(f))
		if f.HTTP.Auth == w.Config.HTTP.Auth {
			f.HTTP.Auth = nil // it is meant for the API that flows run against
		}
		f.Walk(func(part *model.Flow) { part.HTTP.FollowRedirects = new(false) })
		return &jobs[0]
	}
	u := &userFlows{Workspace: w, login: load(w.Config.Drift.Login), logout: load(w.Config.Drift.Logout)}
	if err := l.Err(); err != nil || u.login == nil {
		return u, err
	}
	job, flow, steps := *u.login, *u.login.Flow, *model.Of(u.login.Flow)
	steps.Steps = append(slices.Clip(steps.Steps), &model.Step{Name: headersStep, Request: &model.Request{
		Method: http.MethodGet, URL: model.Text{Template: template.Literal("http://login.invalid/")},
		Headers: w.Config.Drift.LoginHeaders, Auth: &model.Auth{Kind: model.AuthNone}, Timeout: time.Minute,
	}})
	*hidden.In(&flow), job.Flow, u.login = &steps, &flow, &job
	return u, nil
}

func (u *userFlows) attach(d *drift.Drift) {
	if u.sender = d.Sender; u.login != nil {
		d.Login = u.logIn
	}
	if u.logout != nil {
		d.Logout = func(ctx context.Context, user string, login http.Header) error {
			source := u.Namer.Name(u.logout.Flow.File)
			return u.run(ctx, *u.logout, user, u.sender.ForFlow(destination.Request{Source: source, User: user, Login: login}))
		}
	}
}

func (u *userFlows) logIn(ctx context.Context, user string) (http.Header, error) {
	catcher := &headerCatcher{next: u.sender.ForFlow(destination.Request{Source: u.Namer.Name(u.login.Flow.File), User: user})}
	if err := u.run(ctx, *u.login, user, catcher); err != nil {
		return nil, err
	}
	if catcher.header == nil {
		return nil, errors.New("the login flow did not reach its end")
	}
	fresh := http.Header{}
	for _, field := range u.Config.Drift.LoginHeaders {
		value := catcher.header.Get(field.Name)
		fresh.Set(field.Name, value)
		if _, static := field.Value.Static(); !static && value != user && !u.Masker.CredentialHeader(field.Name) {
			u.Masker.Add(field.Name, value) // whatever its name, it is a credential
		}
	}
	return fresh, nil
}

// run returns why a flow did not pass, masked.
func (u *userFlows) run(ctx context.Context, job runner.Job, user string, transport http.RoundTripper) error {
	r := &runner.Runner{
		Transport: transport, Masker: (*mask.Masker)(u.Masker), LookupEnv: u.LookupEnv, Root: u.Project.Root,
		Vars: map[string]string{userVariable: user, baseVariable: u.sender.BaseURL()},
	}
	result, err := r.Run(ctx, job)
	if err != nil {
		return err
	}
	for _, step := range result.Flows[0].Steps {
		if step.Error != nil {
			return fmt.Errorf("step %q: %s", step.Name, strings.Join(append([]string{step.Error.Message}, step.Error.Details...), "; "))
		}
		if i := slices.IndexFunc(step.Checks, func(c runner.Check) bool { return c.Verdict == runner.Broken }); i >= 0 {
			return fmt.Errorf("step %q: %s", step.Name, step.Checks[i].Message)
		}
	}
	return nil
}

// A headerCatcher answers [headersStep] itself, and keeps its headers.
type headerCatcher struct {
	next   http.RoundTripper
	header http.Header
}

func (c *headerCatcher) RoundTrip(request *http.Request) (*http.Response, error) {
	if call := exchange.CallFrom(request.Context()); call == nil || call.Step != headersStep {
		return c.next.RoundTrip(request)
	}
	c.header = request.Header
	return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
}
