package settings

import (
	"errors"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/template"
	"github.com/reprise/reprise/internal/yamlfile"
)

// Text decodes a scalar that may hold placeholders. The Template is never
// nil: for a value that is absent or faulty it is the empty text.
func Text(n *yamlfile.Node) model.Text {
	text, _ := n.Text()
	parsed, err := template.Parse(text)
	if err != nil {
		ReportTemplate(n, 0, err)
		parsed = template.Literal("")
	}
	return model.Text{Template: parsed, At: n.At()}
}

// ReportTemplate records an error of package template at its place, given
// that the text compiled begins at offset in n.
func ReportTemplate(n *yamlfile.Node, offset int, err error) {
	if fault, ok := errors.AsType[*template.Error](err); ok {
		n.ReportAt(n.PartAt(offset+fault.Offset, fault.Width), fault.Message, fault.Hint)
		return
	}
	n.Report(err.Error(), "")
}
