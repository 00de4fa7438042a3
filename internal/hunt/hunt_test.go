package hunt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSecretAcrossWindows(t *testing.T) {
	const secret, spelling = "a/b/c/d/e", "a%2Fb%2Fc%2Fd%2Fe"
	var set Set
	set.Add(secret)
	for start := minWindow - len(spelling); start <= minWindow+1; start++ {
		text := strings.Repeat(" ", start) + spelling + strings.Repeat(" ", minWindow)
		if got, want := slices.Compact(set.Find(text)), []Hit{{start, start + len(spelling), secret}}; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestManySecretsWithOneBeginning(t *testing.T) {
	var set Set
	secret := func(i int) string { return fmt.Sprintf("same-beginning-%d.", i) }
	for i := range 2000 {
		set.Add(secret(i))
	}
	for i := range 2000 {
		if got, want := set.Find(secret(i)), []Hit{{0, len(secret(i)), secret(i)}}; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestOnlyPassMakesLate(t *testing.T) {
	var set Set
	set.Find("looked-at-only")
	if set.Add("tiny") {
		t.Error("a short secret is late before any text has passed")
	}
	set.Pass("has%20passed%20here")
	for secret, want := range map[string]bool{"looked-at-only": false, "has passed": true, "wee1": true} {
		if got := set.Add(secret); got != want {
			t.Errorf("Add(%q) = %v, want %v", secret, got, want)
		}
	}
}
