package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

type page struct {
	path   string // from the module's folder
	text   string
	prose  string // the text outside the blocks
	blocks []block
}

// A block is fenced code.
type block struct {
	line int
	info []string // the words after the fence
	text string
}

func (b block) is(language string) bool { return len(b.info) > 0 && b.info[0] == language }

// file returns the path that the block's first line names, or "".
func (b block) file() string {
	if match := regexp.MustCompile(`^# (\S+\.ya?ml)\n`).FindStringSubmatch(b.text); match != nil {
		return match[1]
	}
	return ""
}

func readPages(t *testing.T) []page {
	t.Helper()
	pages := []page{readPage(t, "README.md")}
	paths, err := filepath.Glob(filepath.Join(clitest.Root(), "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no docs: %v", err)
	}
	for _, path := range paths {
		pages = append(pages, readPage(t, filepath.Join("docs", filepath.Base(path))))
	}
	return pages
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(clitest.Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	p := page{path: path, text: string(text)}
	var open *block
	for i, line := range strings.SplitAfter(p.text, "\n") {
		info, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			open = &block{line: i + 1, info: strings.Fields(info)}
		case isFence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line
		default:
			p.prose += line
		}
	}
	if open != nil {
		t.Fatalf("%s:%d: the block is never closed", path, open.line)
	}
	return p
}

// anchors returns the fragments that GitHub gives the page's headings.
func (p page) anchors() map[string]bool {
	anchors := map[string]bool{}
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(p.prose, -1) {
		anchors[strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")] = true
	}
	return anchors
}

func TestLinksResolve(t *testing.T) {
	code, link := regexp.MustCompile("`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, p := range readPages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(p.prose, ""), -1) {
			target, anchor := p.path, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), match[1])
			}
			if _, err := os.Stat(filepath.Join(clitest.Root(), target)); err != nil {
				t.Errorf("%s links to %s, which is not there", p.path, target)
			} else if anchor != "" && filepath.Ext(target) == ".md" && !readPage(t, target).anchors()[anchor] {
				t.Errorf("%s links to #%s, which %s does not have", p.path, anchor, target)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages := readPages(t)
	for _, p := range pages[1:] {
		if !strings.Contains(pages[0].prose, "]("+filepath.ToSlash(p.path)+")") {
			t.Errorf("README.md does not link to %s", p.path)
		}
	}
}
