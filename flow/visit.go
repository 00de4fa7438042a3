package flow

import (
	"time"

	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

const maxPageActions = 1000

func (d *decoder) visit(n *yamlfile.Node) *model.Visit {
	m := n.Map("url", "waitFor", "click", "scroll", "timeoutMs")
	v := &model.Visit{URL: d.text(m.Require("url")), Timeout: settings.Milliseconds(m.Get("timeoutMs"), 30*time.Second)}
	if waitFor := m.Get("waitFor"); waitFor != nil {
		v.WaitFor = new(d.pageSelector(waitFor))
	}
	for _, item := range oneOrMore(m.Get("click")) {
		click := model.Click{Max: 1}
		if item.Kind() == yamlfile.Object {
			keys := item.Map("css", "max")
			if most, ok := keys.Get("max").Int(1, maxPageActions); ok {
				click.Max = most
			}
			item = keys.Require("css")
		}
		click.CSS = d.pageSelector(item)
		v.Clicks = append(v.Clicks, click)
	}
	v.Scrolls, _ = m.Get("scroll").Int(1, maxPageActions)
	return v
}

// pageSelector decodes a CSS selector that the browser, not our engine, will judge.
func (d *decoder) pageSelector(n *yamlfile.Node) model.Text {
	if n.Kind() == yamlfile.String {
		n.NonEmpty()
	}
	return d.text(n)
}
