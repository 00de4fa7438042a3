package jsonl

import (
	"errors"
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
