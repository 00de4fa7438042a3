package flow

import (
	"cmp"
	"regexp"
	"sync"

	"github.com/reprise/reprise/internal/yamlfile"
)

// stepMention matches steps.NAME.status and steps["NAME"], and also quoted
// text, so that what is inside it is passed over.
var stepMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s(!&|=,\[{])steps(?:\.([^.\s]+)\.status\b|\["([^"\\]+)"\]|\['([^'\\]+)'\])` +
		`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
})

// checkConditions reports each if that names no earlier step. It is for a
// file that runs as a flow: a used step is checked among its caller's steps.
func (doc *document) checkConditions() {
	if doc.checked {
		return
	}
	doc.checked = true
	earlier := newNameSet(nil)
	for _, s := range doc.steps {
		if text, ok := s.condition.Text(); ok {
			for _, match := range stepMention().FindAllStringSubmatchIndex(text, -1) {
				start, end := max(match[2], match[4], match[6]), max(match[3], match[5], match[7])
				if start >= 0 && !earlier.has(text[start:end]) {
					name := text[start:end]
					s.condition.ReportAt(s.condition.PartAt(start, len(name)),
						"no step named "+yamlfile.Quote(name)+" comes before step "+yamlfile.Quote(s.Name),
						cmp.Or(earlier.suggest(name), "a condition can name only an earlier step of this flow"))
				}
			}
		}
		earlier.add(s.Name)
	}
}
