package jsonl

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestALongLineIsRefused(t *testing.T) {
	const limit = 3 * bufferSize
	for size, want := range map[int]error{limit - 1: nil, limit: errLongLine} {
		longest := 0
		_, err := scan(strings.NewReader("a\n"+strings.Repeat("b", size)+"\n"), limit, func(line Line) error {
			longest = len(line.Text)
			return nil
		})
		if !errors.Is(err, want) || (longest == size) != (want == nil) {
			t.Errorf("a line of %d bytes gives %v after one of %d, want %v", size, err, longest, want)
		}
	}
}

func TestBackward(t *testing.T) {
	const limit = 3 * bufferSize
	for _, text := range []string{"", "\n", "a", "a\n\nb\n", "a\n" + strings.Repeat("b", limit-1) + "\n" + strings.Repeat("c", bufferSize-1)} {
		var lines []string
		err := backward(strings.NewReader(text), int64(len(text)), limit, func(line []byte) bool {
			lines = append([]string{string(line)}, lines...)
			return true
		})
		if err != nil || !slices.Equal(lines, strings.Split(text, "\n")) {
			t.Errorf("%.20q gives %.20q (%v)", text, lines, err)
		}
	}
	if err := backward(strings.NewReader(strings.Repeat("b", limit)), limit, limit, nil); !errors.Is(err, errLongLine) {
		t.Errorf("a long line gives %v", err)
	}
}
