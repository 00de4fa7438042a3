package conform

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/openapi"
)

// choose returns the most specific form that a content type has, or nil.
// Parameters only decide between forms of the same type.
func choose(content []openapi.Media, contentType string) (best *openapi.Media) {
	sent, given := parseType(contentType)
	kind, _, _ := strings.Cut(sent, "/")
	ranges := []string{"*/*", kind + "/*"}
	if i := strings.LastIndexByte(sent, '+'); i >= 0 {
		ranges = append(ranges, kind+"/"+sent[i+1:], kind+"/*"+sent[i:])
	}
	ranges = append(ranges, sent)
	highest := []int{-1}
	for i, media := range content {
		written, parameters := parseType(media.Type)
		score := []int{slices.Index(ranges, written), 0}
		for _, parameter := range parameters {
			if score[1]--; slices.Contains(given, parameter) {
				score[1] += 2
			}
		}
		if score[0] >= 0 && slices.Compare(score, highest) > 0 {
			best, highest = &content[i], score
		}
	}
	return best
}

// parseType is lenient where package mime would refuse.
func parseType(contentType string) (essence string, parameters []string) {
	parts := strings.Split(strings.ToLower(contentType), ";")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), `"`, "")
	}
	return parts[0], parts[1:]
}
