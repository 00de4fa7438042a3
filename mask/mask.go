// Package mask decides what is secret in HTTP traffic, and replaces it with a
// mask that names it, such as ***env.API_TOKEN*** or ***access_token.2***.
//
// A [Masker] is told some secrets and detects others by their name, place or
// shape. From then on it hunts them through every text, in any escaping. Give
// one to a cassette or a runner to add to what they mask by default.
// docs/masking.md has the rules.
//
// A program written against one release builds against every later one.
package mask

import (
	"regexp"

	"github.com/reprise/reprise/internal/masking"
)

// Rules adds to the built-in rules, and takes from them. Names match in any case.
type Rules struct {
	// Fields and Headers name more credentials.
	Fields, Headers []string

	// Keep names variables, fields, headers, cookies and query parameters that
	// are not secret. It beats Fields and Headers.
	Keep []string

	// Patterns match more secrets: the first group if there is one, else the whole match.
	Patterns []*regexp.Regexp
}

// A Masker finds secrets and replaces them. It is made by [New], and is safe
// for concurrent use.
type Masker masking.Masker

// New returns a Masker that knows no secret yet.
func New(rules Rules) *Masker { return (*Masker)(masking.New(masking.Rules(rules))) }

// Add makes value a secret and returns its mask. It is hunted through other
// text if it has 8 characters or more. A value that is known already keeps its
// mask; a mask, or "", is returned as it is.
func (m *Masker) Add(name, value string) (mask string) { return (*masking.Masker)(m).Add(name, value) }

// Text detects and masks the secrets in any text, such as a log line, a URL or
// a JSON document, which stays valid. A mask is never masked again.
func (m *Masker) Text(text string) string { return (*masking.Masker)(m).Text(text) }
