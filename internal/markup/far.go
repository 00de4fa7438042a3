package markup

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// farShape finds, in the outline of a path, a step such as following::dd[@id][1].
var farShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|/)(following|preceding)::((?:[\w:-]+(?:\(\))?|\*)(?:\[#*\])*)\[(\d+)\]`)
})

// A farStep is a numbered step along the following or preceding axis. The engine
// walks to the end of the document for it, and numbers anew in each subtree.
type farStep struct {
	before   string // the path that leads to it
	backward bool
	test     string
	position int
}

// splitFar takes the far steps out of a path, each with what precedes it.
func splitFar(text string) (steps []farStep, rest string) {
	for {
		shape := outline(text)
		at := farShape().FindStringSubmatchIndex(shape)
		if at == nil || !plainPath().MatchString(shape) {
			return steps, text
		}
		test := text[at[4]:at[5]]
		position, err := strconv.Atoi(text[at[6]:at[7]])
		if err != nil || strings.Contains(test, "position(") || strings.Contains(test, "last(") {
			return steps, text
		}
		steps = append(steps, farStep{text[:at[2]] + ".", text[at[2]] == 'p', "self::" + test, position})
		text = "self::node()" + text[at[1]:]
	}
}

// from returns where the step leads from each of the starts.
func (s farStep) from(starts []navigator) (ends []navigator) {
	test := xpath.MustCompile(s.test)
	for _, start := range selectFrom(starts, s.before) {
		axis, left := following(start), s.position
		if s.backward {
			axis = preceding(start.node)
		}
		for node := range axis {
			if at := (navigator{start.doc, node, noAttr}); test.Select(at.Copy()).MoveNext() {
				if left--; left == 0 {
					ends = append(ends, at)
					break
				}
			}
		}
	}
	return ends
}

func selectFrom(starts []navigator, path string) (ends []navigator) {
	compiled := xpath.MustCompile(path)
	for _, start := range starts {
		ends = appendNodes(ends, compiled.Select(&start))
	}
	return ends
}

// appendNodes leaves out the repeats, of which the engine may give a great many.
func appendNodes(dst []navigator, nodes *xpath.NodeIterator) []navigator {
	for seen := map[navigator]bool{}; nodes.MoveNext(); {
		if at := *nodes.Current().(*navigator); !seen[at] {
			seen[at], dst = true, append(dst, at)
		}
	}
	return dst
}

// following gives the nodes after start, in document order. An element's children follow its attributes.
func following(start navigator) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for node, descend := start.node, start.attr != noAttr; node != nil; {
			switch {
			case descend && node.FirstChild != nil:
				node = node.FirstChild
			case node.NextSibling != nil:
				node, descend = node.NextSibling, true
			default:
				node, descend = node.Parent, false
				continue
			}
			if !yield(node) {
				return
			}
		}
	}
}

// preceding gives the nodes before start, nearest first, without its ancestors.
func preceding(start *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for node, ancestor := start, start.Parent; node.Parent != nil; {
			if node.PrevSibling != nil {
				for node = node.PrevSibling; node.LastChild != nil; {
					node = node.LastChild
				}
			} else if node = node.Parent; node == ancestor {
				ancestor = node.Parent
				continue
			}
			if !yield(node) {
				return
			}
		}
	}
}
