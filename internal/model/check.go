package model

import (
	"github.com/reprise/reprise/internal/jsonpath"
	"github.com/reprise/reprise/internal/markup"
	"github.com/reprise/reprise/internal/regex"
	"github.com/reprise/reprise/internal/schema"
	"github.com/reprise/reprise/internal/source"
	"github.com/reprise/reprise/internal/template"
)

// A Subject is what a check looks at, spelt as in reports.
type Subject string

// The subjects, in evaluation order.
const (
	Status       Subject = "status"
	Header       Subject = "header"
	BodyValue    Subject = "body"
	BodySchema   Subject = "bodySchema"
	Shape        Subject = "shape"
	BodyText     Subject = "bodyText"
	Duration     Subject = "duration"
	EventCount   Subject = "eventCount"
	Event        Subject = "event"
	MessageCount Subject = "messageCount"
	Message      Subject = "message"
	Expression   Subject = "expr"
)

// A Check is one matcher of one assertion, and gives one result.
type Check struct {
	Subject Subject

	// Matcher is the YAML key: exists, equals, contains, regex, gt, gte, lt,
	// lte, length, type or oneOf; equals, min or max for a count; and empty
	// for Status, BodySchema, Shape, Duration and Expression.
	Matcher string

	// Select picks the value for Header and BodyValue, and may for Event and Message.
	Select *Selector
	Index  *int // of the event or message; nil means any

	// Want is the operand: for Status a number, a class such as "2xx" or a
	// list of those; for Duration the milliseconds; for BodySchema the schema.
	Want any

	Regex  *regex.Regexp  // Want compiled, unless it has placeholders
	Schema *schema.Schema // likewise
	Expr   *template.Expr

	At source.Location // the operand
}

// Kind returns the check's name in reports, such as "body.equals".
func (c *Check) Kind() string {
	if c.Matcher == "" {
		return string(c.Subject)
	}
	return string(c.Subject) + "." + c.Matcher
}

// A SelectorKind is the YAML key that names a selector.
type SelectorKind string

// The kinds of selector.
const (
	ByPath   SelectorKind = "path"
	ByXPath  SelectorKind = "xpath"
	ByCSS    SelectorKind = "css"
	ByHeader SelectorKind = "header"
	ByCookie SelectorKind = "cookie"
	ByStatus SelectorKind = "status"
	ByRegex  SelectorKind = "regex"
	ByExpr   SelectorKind = "expr"
)

// A Selector picks a value out of an answer.
type Selector struct {
	Kind  SelectorKind
	Text  *template.Template // the query or name; always a literal in a capture; nil for ByStatus
	Attr  string             // ByCSS
	Group int                // ByRegex, with the default applied

	// The one for Kind is set, unless Text has placeholders.
	Path   *jsonpath.Path
	Markup *markup.Query
	Regex  *regex.Regexp
	Expr   *template.Expr
}

// A Capture stores a selected value in a variable.
type Capture struct {
	Name   string
	Select *Selector
	Secret bool // marked so in the file
	At     source.Location
}
