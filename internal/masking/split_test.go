package masking_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/masking"
)

func TestSplitSecretJoinsToOneMask(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "k" + rapid.StringOfN(rapid.RuneFrom([]rune(`ab9é😀"\/<&-`)), 7, 30, -1).Draw(t, "secret") + "z"
		m := masking.New(masking.Rules{})
		m.AddEnv("KEY", secret)
		var items []*masking.Message
		for rest := []rune("it is " + secret + "."); len(rest) > 0; {
			n := rapid.IntRange(0, min(len(rest), 6)).Draw(t, "size")
			body, _ := json.Marshal(map[string]any{"delta": string(rest[:n]), "type": "text"})
			items, rest = append(items, &masking.Message{Body: string(body), Item: true}), rest[n:]
		}
		m.Mask(items...)
		var joined strings.Builder
		for _, item := range items {
			var event struct{ Delta string }
			if err := json.Unmarshal([]byte(item.Body), &event); err != nil {
				t.Fatalf("%s: %v", item.Body, err)
			}
			joined.WriteString(event.Delta)
		}
		if got := joined.String(); got != "it is ***env.KEY***." {
			t.Fatalf("got %q", got)
		}
	})
}
