// Package flow reads flow files and checks them, keeping the line and column
// of everything that a later message may point at.
//
// A flow that one release loads, every later release loads.
package flow

import (
	"github.com/reprise/reprise/internal/hidden"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/source"
)

// A Location is a place in a file: File, Line, Column, the Text of the line, and
// the Width to underline there, which masks in Text may Shift from Column.
type Location = source.Location

// A Problem is one fault in a file: its Location, the key's Path, a Message and a Hint.
type Problem = source.Problem

// Problems is the error that loading returns: every fault found.
type Problems = source.Problems

// A Flow is a valid flow file.
type Flow struct {
	Name     string
	File     string // as given to Load
	Env      string // the environment it asks for; "" if none
	Tags     []string
	Warnings Problems // legal but suspect, such as an assertion with no matcher

	modelSlot
	doc *document
}

type modelSlot = hidden.Slot[*model.Flow]
