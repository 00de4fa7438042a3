package model

import "github.com/reprise/reprise/internal/template"

// Walk visits f and each flow that it calls, directly or not, once each.
func (f *Flow) Walk(visit func(*Flow)) {
	f.walk(visit, map[*Flow]bool{})
}

func (f *Flow) walk(visit func(*Flow), seen map[*Flow]bool) {
	if seen[f] {
		return
	}
	seen[f] = true
	visit(f)
	for _, step := range f.Steps {
		if step.Call != nil {
			step.Call.Flow.walk(visit, seen)
		}
	}
}

// Exprs returns the placeholders of a's fields. a may be nil.
func (a *Auth) Exprs() []*template.Expr {
	var list exprList
	if a != nil {
		list.fields(a.Fields)
	}
	return list
}

// Exprs returns every expression and placeholder of the step itself: not
// those of a flow that it calls, nor of an auth that it inherits.
func (s *Step) Exprs() []*template.Expr {
	var list exprList
	list.located(s.If)
	list.located(s.ForEach)
	if s.Repeat != nil {
		list.located(s.Repeat.While)
	}
	switch {
	case s.Request != nil:
		list.request(s.Request)
	case s.WebSocket != nil:
		list.texts(&s.WebSocket.URL)
		list.fields(s.WebSocket.Headers)
		for _, message := range s.WebSocket.Send {
			list.value(message.Value)
		}
	case s.MCP != nil:
		list.value(s.MCP.Params.Value)
	case s.Call != nil:
		for _, v := range s.Call.With {
			list.value(v.Value)
		}
	}
	list.visit(s.Visit)
	list.emits(s.Emits)
	for _, check := range s.Checks {
		list.selector(check.Select)
		list.value(check.Want)
		list.expr(check.Expr)
	}
	for _, capture := range s.Captures {
		list.selector(capture.Select)
	}
	return list
}

// An exprList gathers expressions. Its methods skip nil.
type exprList []*template.Expr

func (l *exprList) request(r *Request) {
	l.texts(&r.URL, r.BodyFile)
	l.fields(r.Query)
	l.fields(r.Headers)
	l.fields(r.Form)
	*l = append(*l, r.Auth.Exprs()...)
	if r.Body != nil {
		l.value(r.Body.Value)
	}
	for _, part := range r.Multipart {
		l.texts(part.Value, part.File, part.Filename, part.ContentType)
	}
}

func (l *exprList) selector(s *Selector) {
	if s == nil {
		return
	}
	if s.Text != nil {
		*l = append(*l, s.Text.Exprs()...)
	}
	l.expr(s.Expr)
}

func (l *exprList) fields(fields []Field) {
	for i := range fields {
		l.texts(&fields[i].Value)
	}
}

func (l *exprList) texts(texts ...*Text) {
	for _, text := range texts {
		if text != nil && text.Template != nil {
			*l = append(*l, text.Exprs()...)
		}
	}
}

func (l *exprList) value(v any) { *l = append(*l, template.Exprs(v)...) }

func (l *exprList) located(e *Expr) {
	if e != nil {
		l.expr(e.Expr)
	}
}

func (l *exprList) expr(e *template.Expr) {
	if e != nil {
		*l = append(*l, e)
	}
}
