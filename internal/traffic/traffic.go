// Package traffic keeps the requests that pass through a proxy, each with its
// caller and the shape of its answer, and reads them back.
package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reprise/reprise/internal/exchange"
	"github.com/reprise/reprise/internal/jsonl"
	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/shape"
)

// FileName is the name of the traffic file in the state folder.
const FileName = "traffic.jsonl"

const version = 1

// An Entry is one request, and one line of the file.
type Entry struct {
	V      int    `json:"v"` // absent means 1
	ID     string `json:"id"`
	Time   string `json:"time"`
	Method string `json:"method"`
	Path   string `json:"path"` // with the query
	Route  string `json:"route"`
	User   *User  `json:"user"`
	Body   Value  `json:"body"` // a JSON object or list, or else the text; null if there was none
	Status int    `json:"status"`
	Shape  Value  `json:"shape"`

	ContentType string `json:"contentType,omitempty"`
	Accept      string `json:"accept,omitempty"`
	BodyCut     bool   `json:"bodyCut,omitzero"`
	UnknownUser bool   `json:"unknownUser,omitzero"` // it had a credential that named nobody

	// Unknown keeps the fields of later releases through a rewrite.
	Unknown jsontext.Value `json:",embed"` //nolint:staticcheck // it knows only the options of encoding/json
}

// A User is who made a request.
type User struct {
	ID    string   `json:"id"`
	Roles []string `json:"roles"`
}

// A Value holds a jsonv value.
type Value struct{ Any any }

// MarshalJSON keeps the order of keys and the digits of numbers.
func (v Value) MarshalJSON() ([]byte, error) { return jsonv.Append(nil, v.Any), nil }

// UnmarshalJSON does likewise.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	v.Any, err = jsonv.Parse(string(data))
	return err
}

// BodyText returns the body as it would be sent.
func (e *Entry) BodyText() string {
	if e.Body.Any == nil {
		return ""
	}
	return jsonv.Text(e.Body.Any)
}

// Hide passes every text that came from the request or the answer through hide.
func (e *Entry) Hide(hide func(string) string) {
	e.Path, e.Route, e.Accept = hide(e.Path), hide(e.Route), hide(e.Accept)
	e.Body.Any, e.Shape.Any = jsonv.MapStrings(e.Body.Any, hide), shape.HideKeys(e.Shape.Any, hide)
	e.User = e.User.Hidden(hide)
	if len(e.Unknown) > 0 {
		fields, _ := jsonv.Parse(string(e.Unknown)) // those that nest too deep to be searched are dropped
		e.Unknown = nil
		if fields != nil {
			e.Unknown = jsonv.Append(nil, jsonv.MapStrings(fields, hide))
		}
	}
}

// Mask masks and redacts an entry that was read back, as if it were noted now.
func (e *Entry) Mask(masker *masking.Masker) {
	body := e.BodyText()
	masker.Adopt(e.Path + " " + body)
	header := http.Header{"Content-Type": {e.ContentType}}
	masked := exchange.Seal(masker, exchange.Request{URL: e.Path, Header: header, Body: body}, nil, nil).Request
	kept, cut := keptBody(masked)
	e.Path, e.Body.Any, e.BodyCut = masked.URL, kept, e.BodyCut || cut
}

// Hidden returns a copy of u, which may be nil, with its texts passed through hide.
func (u *User) Hidden(hide func(string) string) *User {
	if u == nil {
		return nil
	}
	hidden := &User{ID: hide(u.ID)}
	for _, role := range u.Roles {
		hidden.Roles = append(hidden.Roles, hide(role))
	}
	return hidden
}

func (e *Entry) encode() ([]byte, error) {
	e.V = version
	line, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	return append(line, '\n'), err
}

// decode parses a line. Its error never quotes it.
func decode(line []byte) (*Entry, error) {
	e := &Entry{}
	err := json.Unmarshal(line, e, jsontext.AllowInvalidUTF8(true))
	if err := jsonl.CheckVersion(e.V, version); err != nil {
		return nil, err
	}
	if !utf8.Valid(line) {
		return nil, jsonl.ErrEncoding
	}
	if err != nil || e.ID == "" || e.Method == "" || e.Path == "" || e.Status == 0 {
		return nil, cmp.Or(jsonl.Mishap(line), errors.New("it is not a JSON object with the id, method, path and status of a request; mend or delete the line"))
	}
	if e.Shape.Any != nil && shape.Check(e.Shape.Any) != nil {
		return nil, errors.New("its shape is not valid; mend or delete the line")
	}
	return e, nil
}

// IsFile reports whether the file at path holds traffic, and so is no cassette.
func IsFile(path string) (is bool) {
	file, err := jsonl.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, _ = jsonl.Scan(file, func(line jsonl.Line) error {
		var first struct {
			Path *string `json:"path"`
			URL  *string `json:"url"`
		}
		is = json.Unmarshal(line.Text, &first) == nil && first.Path != nil && first.URL == nil
		return io.EOF
	})
	return is
}

// Read calls visit with each entry of the file, oldest first. An unfinished
// last line, which a proxy may be writing, is left out.
func Read(path string, visit func(*Entry)) error {
	file, err := jsonl.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = jsonl.Scan(file, func(line jsonl.Line) error {
		switch e, err := decode(line.Text); {
		case err == nil:
			visit(e)
		case !line.Torn():
			return &exchange.Error{Code: "traffic.unreadable", Message: fmt.Sprintf("%s:%d: %v", path, line.Number, err)}
		}
		return nil
	})
	return err
}
