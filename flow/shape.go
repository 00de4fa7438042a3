package flow

import (
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/shape"
	"github.com/reprise/reprise/internal/yamlfile"
)

func (d *decoder) shape(n *yamlfile.Node, subject model.Subject) []*model.Check {
	want := n.Value()
	if err := shape.Check(want); err != nil && n.Kind() != yamlfile.Absent {
		n.Report(err.Error(), "for example {object: {id: number, tags: {array: string}}}")
	}
	return []*model.Check{{Subject: subject, Want: want, At: n.At()}}
}
