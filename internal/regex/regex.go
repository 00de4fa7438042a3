// Package regex runs the patterns that users write: ECMAScript's syntax, plus
// RE2's flags, \p classes, POSIX classes, \A, \z, \Q and \x{...}.
//
// A pattern runs on RE2, in linear time. One that RE2 cannot run, for its
// lookaround, backreferences or repeat counts, runs on a backtracking engine
// under a time limit. Both match whole characters, not UTF-16 units.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"time"

	"github.com/dlclark/regexp2/v2"
	syntax2 "github.com/dlclark/regexp2/v2/syntax"
)

const (
	timeLimit = time.Second

	// stackLimit, in words, bounds the memory of backtracking.
	stackLimit = 8 << 20
)

// A Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	groups  int

	// One of these is set.
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

// Compile parses a pattern. An error is one line, and does not repeat the pattern.
func Compile(pattern string) (*Regexp, error) {
	t, err := translate(pattern)
	if err != nil {
		return nil, invalid(err)
	}
	re := &Regexp{pattern: pattern, groups: len(t.groups)}
	if !t.backtracks {
		re.linear, err = regexp.Compile(t.out.String())
		if err == nil {
			return re, nil
		}
		if e, ok := errors.AsType[*syntax.Error](err); !ok || e.Code != syntax.ErrInvalidRepeatSize {
			return nil, invalid(err)
		}
	}
	re.backtracking, err = regexp2.Compile(t.out.String(), regexp2.ECMAScript, regexp2.OptionMaxBacktrackingStackSize(stackLimit))
	if err != nil {
		return nil, invalid(err)
	}
	re.backtracking.MatchTimeout = timeLimit
	return re, nil
}

// invalid drops the engines' quotes of the translated pattern, which the user never wrote.
func invalid(err error) error {
	reason := err.Error()
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		reason = e.Code.String()
	} else if e, ok := errors.AsType[*syntax2.Error](err); ok {
		reason = fmt.Sprintf(e.Code.String(), e.Args...)
	}
	return errors.New("invalid regular expression: " + reason)
}

// Find returns the byte offsets of the first match and of its groups, as
// [regexp.Regexp.FindStringSubmatchIndex] does, or nil if there is none.
// It fails if backtracking takes too much time or memory.
func (re *Regexp) Find(s string) ([]int, error) {
	if re.linear != nil {
		return re.linear.FindStringSubmatchIndex(s), nil
	}
	return re.offsets(re.backtracking.FindStringMatch(s))
}

// FindAll is Find for every match.
func (re *Regexp) FindAll(s string) (all [][]int, _ error) {
	if re.linear != nil {
		return re.linear.FindAllStringSubmatchIndex(s, -1), nil
	}
	for match, err := re.backtracking.FindStringMatch(s); ; match, err = re.backtracking.FindNextMatch(match) {
		offsets, failure := re.offsets(match, err)
		if offsets == nil {
			return all, failure
		}
		all = append(all, offsets)
	}
}

func (re *Regexp) offsets(match *regexp2.Match, err error) ([]int, error) {
	switch {
	case errors.Is(err, regexp2.ErrMatchTimeout): // its own text quotes s
		return nil, fmt.Errorf("the regular expression ran for more than %v; simplify it", timeLimit)
	case err != nil:
		return nil, errors.New("the regular expression needs too much memory for this text; simplify it")
	case match == nil:
		return nil, nil
	}
	offsets := make([]int, 0, 2*(re.groups+1))
	for _, group := range match.Groups() {
		start, length := -1, 0
		if len(group.Captures) > 0 {
			start, length = group.ByteRange()
		}
		offsets = append(offsets, start, start+length)
	}
	return offsets, nil
}

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// String returns the pattern as written.
func (re *Regexp) String() string { return re.pattern }

// Quote returns a pattern that matches exactly the text s.
func Quote(s string) string { return regexp.QuoteMeta(s) }
