package runner

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/flow"
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/masktext"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
)

// learnSecrets makes every secret that can be known before the run known to the masker.
func (r *run) learnSecrets(jobs []Job) {
	r.secretNames, r.envSecrets = map[*flow.Flow]map[string]bool{}, map[string]bool{}
	environments := map[*flow.Environment]bool{nil: true}
	for _, job := range jobs {
		if r.secretNames[job.Flow] == nil {
			model.Of(job.Flow).Walk(func(f *model.Flow) { r.learnEnv(flowExprs(f)) })
			r.learnServers(model.Of(job.Flow))
			r.secretNames[job.Flow] = r.findSecretNames(model.Of(job.Flow))
		}
		if !environments[job.Environment] {
			environments[job.Environment] = true
			for _, name := range sortedKeys(hidden.In(job.Environment).Values) {
				r.learnEnv(hidden.In(job.Environment).Values[name].Exprs())
			}
		}
	}
	for _, name := range r.Secrets {
		found := r.learnNamed(name, jobs)
		if envName := strings.TrimPrefix(name, "env."); r.addEnv(envName) {
			found = true
		}
		if !found && r.tape == nil {
			r.warn("the secret " + name + " names no variable, capture or environment variable")
		}
	}
}

func flowExprs(f *model.Flow) []*template.Expr {
	exprs := f.HTTP.Auth.Exprs()
	for _, v := range f.Vars {
		exprs = append(exprs, template.Exprs(v.Value)...)
	}
	for _, step := range f.Steps {
		exprs = append(exprs, step.Exprs()...)
	}
	return exprs
}

func (r *run) learnEnv(exprs []*template.Expr) {
	for _, e := range exprs {
		for _, name := range e.Names() {
			if envName, ok := strings.CutPrefix(name, "env."); ok {
				r.addEnv(envName)
			}
		}
	}
}

func (r *run) addEnv(name string) (set bool) {
	text, set := r.lookupEnv(name)
	if _, seen := r.envSecrets[name]; set && !seen {
		r.envSecrets[name] = r.masker.AddEnv(name, text)
	}
	return set
}

// learnNamed learns the values that a name in Secrets has from the start, and
// reports whether it names anything.
func (r *run) learnNamed(name string, jobs []Job) (found bool) {
	learn := func(secret any) {
		text := jsonv.Text(secret)
		r.masker.Add(name, text)
		spot := masking.Spot{Name: name, Value: text}
		if len(text) >= 4 && len(text) < 8 && !slices.Contains(r.shortSpots, spot) {
			r.shortSpots = append(r.shortSpots, spot)
		}
		found = true
	}
	if text, ok := r.Vars[name]; ok {
		learn(text)
	}
	for _, job := range jobs {
		if cell, ok := job.cell(name); ok {
			learn(cell)
		}
		if job.Environment != nil {
			if text, ok := hidden.In(job.Environment).Values[name]; ok {
				if literal, isStatic := text.Static(); isStatic {
					learn(literal)
				}
				found = true
			}
		}
		if !found {
			model.Of(job.Flow).Walk(func(f *model.Flow) {
				found = found || captureNames(f)[name] || slices.ContainsFunc(f.Vars, func(v model.Var) bool { return v.Name == name })
			})
		}
	}
	return found
}

func captureNames(f *model.Flow) map[string]bool {
	names := map[string]bool{}
	for _, step := range f.Steps {
		for _, capture := range step.Captures {
			names[capture.Name] = true
		}
	}
	return names
}

// findSecretNames returns the names in Secrets, and those of the captures and
// command-line variables that reach a credential header in any step.
func (r *run) findSecretNames(top *model.Flow) map[string]bool {
	var pending, inFields []*template.Expr
	captures, definitions := map[string]bool{}, map[string][]*template.Expr{}
	define := func(vars []model.Var) {
		for _, v := range vars {
			definitions[v.Name] = append(definitions[v.Name], template.Exprs(v.Value)...)
		}
	}
	top.Walk(func(f *model.Flow) {
		pending = append(pending, authSecrets(f.HTTP.Auth)...)
		define(f.Vars)
		for _, step := range f.Steps {
			var headers []model.Field
			switch {
			case step.Request != nil:
				headers, pending = step.Request.Headers, append(pending, authSecrets(step.Request.Auth)...)
			case step.WebSocket != nil:
				headers = step.WebSocket.Headers
			case step.Call != nil:
				define(step.Call.With)
			}
			for _, header := range headers {
				if exprs := header.Value.Exprs(); len(exprs) > 0 && r.masker.CredentialHeader(header.Name) {
					pending = append(pending, exprs...)
				}
			}
			for _, capture := range step.Captures {
				captures[capture.Name] = true
			}
			inFields = append(inFields, r.credentialFields(step.Request)...)
		}
	})
	// A capture that is sent under a credential's name would be found there, but only after its own line.
	for _, e := range inFields {
		if e.IsName() && captures[e.Source()] {
			pending = append(pending, e)
		}
	}

	names, seen := map[string]bool{}, map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, name := range pending[0].Names() {
			if _, fromFlag := r.Vars[name]; !seen[name] && !r.masker.Keeps(name) {
				seen[name], names[name] = true, captures[name] || fromFlag
				pending = append(pending, definitions[name]...)
			}
		}
	}
	for _, name := range r.Secrets {
		names[name] = true
	}
	return names
}

// credentialFields returns the placeholders that are the whole value of a
// credential in a request's query, form or body.
func (r *run) credentialFields(request *model.Request) (exprs []*template.Expr) {
	if request == nil {
		return nil
	}
	// The masker is asked about a sample, so that its rules stand in one place.
	const sample = "Zq7Xw3Kp9Lm2Vb5Nc8Rt"
	consider := func(inURL bool, name string, t *template.Template) {
		if len(t.Exprs()) != 1 || !strings.HasPrefix(t.Source(), "{{") && !strings.HasPrefix(t.Source(), "<<") {
			return
		}
		message := &masking.Message{Body: jsonv.Compact(jsonv.NewObject([]jsonv.Member{{Key: name, Value: sample}}))}
		if inURL {
			message = &masking.Message{URL: "/?" + name + "=" + sample}
		}
		if len(r.masker.Scan(message)) > 0 {
			exprs = append(exprs, t.Exprs()[0])
		}
	}
	if _, query, found := strings.Cut(request.URL.Source(), "?"); found && len(request.URL.Exprs()) > 0 {
		for pair := range strings.SplitSeq(query, "&") {
			name, text, _ := strings.Cut(pair, "=")
			if t, err := template.Parse(text); err == nil {
				consider(true, name, t)
			}
		}
	}
	for _, field := range slices.Concat(request.Query, request.Form) {
		consider(true, field.Name, field.Value.Template)
	}
	if request.Body != nil {
		mapLeaves(request.Body.Value, "", func(name string, leaf any) any {
			if t, ok := leaf.(*template.Template); ok {
				consider(false, name, t)
			}
			return leaf
		})
	}
	return exprs
}

func authSecrets(auth *model.Auth) (exprs []*template.Expr) {
	if auth != nil {
		for _, field := range auth.Fields {
			if slices.Contains([]string{"password", "token", "clientSecret"}, field.Name) {
				exprs = append(exprs, field.Value.Exprs()...)
			}
		}
	}
	return exprs
}

// prepare learns what is secret in this execution from its start, and notes the
// variables that its conditions read: a step that is skipped has no line of its own.
func (x *execution) prepare(top *frame) {
	if len(x.Vars) > 0 {
		vars := &jsonv.Object{}
		for _, name := range sortedKeys(x.Vars) {
			vars.Members = append(vars.Members, jsonv.Member{Key: name, Value: x.Vars[name]})
		}
		x.masker.Learn(&masking.Message{Body: jsonv.Compact(vars)})
	}
	if x.tape == nil {
		return
	}
	s := x.scope(top, "(start)")
	top.flow.Walk(func(f *model.Flow) {
		for _, step := range f.Steps {
			conditions := []*model.Expr{step.If, step.ForEach}
			if step.Repeat != nil {
				conditions = append(conditions, step.Repeat.While)
			}
			for _, condition := range slices.DeleteFunc(conditions, func(c *model.Expr) bool { return c == nil }) {
				for _, name := range condition.Names() {
					_, _, _ = s.lookup(name, true) // the condition itself reports a fault
				}
			}
		}
	})
	x.notes.Generated = nil
}

// conceal makes a secret of a value, or of each string and number in a structure.
func (x *execution) conceal(name string, v value) value {
	if _, isMask := masktext.Is(jsonv.Text(v.shown)); v.blind || isMask && v.masked {
		return v
	}
	shown := mapLeaves(v.real, "", func(_ string, leaf any) any { return x.masker.Add(name, jsonv.Text(leaf)) })
	return value{real: v.real, shown: shown, masked: true}
}

// mapLeaves returns v with change applied to each string, number and template, given
// the name of the member that it stands under.
func mapLeaves(v any, field string, change func(field string, leaf any) any) any {
	switch v := v.(type) {
	case string, jsonv.Number, *template.Template:
		return change(field, v)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = mapLeaves(item, field, change)
		}
		return items
	case *jsonv.Object:
		members := make([]jsonv.Member, len(v.Members))
		for i, m := range v.Members {
			members[i] = jsonv.Member{Key: m.Key, Value: mapLeaves(m.Value, m.Key, change)}
		}
		return &jsonv.Object{Members: members}
	}
	return v
}
