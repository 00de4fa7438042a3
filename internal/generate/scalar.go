package generate

import (
	"math"
	"math/big"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/jsonv"
	"github.com/reprise/reprise/internal/openapi"
)

const maxText = 4096

// count returns the tightest of the bounds under two keywords.
func (f facets) count(minimum, maximum string) (least, most int) {
	most = math.MaxInt
	for _, bound := range f.all(minimum) {
		n, _ := strconv.Atoi(bound.Text())
		least = max(least, n)
	}
	for _, bound := range f.all(maximum) {
		if n, err := strconv.Atoi(bound.Text()); err == nil && n >= 0 {
			most = min(most, n)
		}
	}
	return least, most
}

// exact returns a number of a size that is worth computing with, or nil.
func exact(n *openapi.Node) *big.Rat {
	text := n.Text()
	if near, err := strconv.ParseFloat(text, 64); err != nil || len(text) > 100 || near == 0 && strings.ContainsAny(text, "eE") {
		return nil
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}

// number returns the nth from 1, or the nearest that the bounds allow.
func number(f facets, whole bool, nth int) jsonv.Number {
	steps := []*big.Rat{big.NewRat(1, 1), big.NewRat(1, 10), big.NewRat(1, 1000), big.NewRat(1, 1e9)}
	if multiple := exact(f.get("multipleOf")); multiple != nil && multiple.Sign() > 0 {
		if steps = []*big.Rat{multiple}; whole {
			multiple.SetInt(multiple.Num())
		}
	}
	var value *big.Rat
	for _, step := range steps {
		low, high := f.inSteps(step, "minimum", "exclusiveMinimum", 1), f.inSteps(step, "maximum", "exclusiveMaximum", -1)
		n := big.NewInt(int64(1 + nth))
		if low != nil && low.Sign() > 0 {
			n.Add(low, big.NewInt(int64(nth)))
		}
		if high != nil && n.Cmp(high) > 0 {
			n.Sub(high, big.NewInt(int64(nth)))
		}
		if value = new(big.Rat).Mul(step, new(big.Rat).SetInt(n)); whole || low == nil || n.Cmp(low) >= 0 {
			break
		}
	}
	digits, _ := value.FloatPrec()
	return jsonv.Number(value.FloatString(digits))
}

// inSteps returns the tightest bound as a number of steps, or nil. Inward is 1 for a minimum and -1 for a maximum.
func (f facets) inSteps(step *big.Rat, inclusive, exclusive string, inward int) (tightest *big.Int) {
	for _, schema := range f {
		for _, keyword := range []string{inclusive, exclusive} {
			bound := exact(schema.Get(keyword))
			if bound == nil {
				continue
			}
			bound.Quo(bound, step)
			n := new(big.Int).Quo(bound.Num(), bound.Denom())
			isOpen := keyword == exclusive || schema.Get(exclusive).True() // as 3.0 writes it
			if side := new(big.Rat).SetInt(n).Cmp(bound); side == -inward || side == 0 && isOpen {
				n.Add(n, big.NewInt(int64(inward)))
			}
			if tightest == nil || n.Cmp(tightest) == inward {
				tightest = n
			}
		}
	}
	return tightest
}

// ofFormat returns text of a format. Its hosts and addresses are those reserved for examples.
func ofFormat(format string, nth int) string {
	text := "example#"
	switch format {
	case "date-time":
		text = "2030-01-1#T12:00:00Z"
	case "local-date-time", "date-time-local":
		text = "2030-01-1#T12:00:00"
	case "date":
		text = "2030-01-1#"
	case "time":
		text = "12:00:0#Z"
	case "duration":
		text = "P#D"
	case "email", "idn-email", "name-email":
		text = "user#@example.com"
	case "hostname", "idn-hostname":
		text = "host#.example.com"
	case "uri", "url", "iri", "uri-reference", "iri-reference", "uri-template":
		text = "https://example.com/#"
	case "ipv4", "ip", "ipvanyaddress":
		text = "192.0.2.#"
	case "cidr", "ipv4network", "ipvanynetwork":
		text = "192.0.2.#/32"
	case "ipv6":
		text = "2001:db8::#"
	case "uuid", "uuid4", "guid":
		text = "00000000-0000-4000-8000-00000000000#"
	case "json-pointer":
		text = "/#"
	case "byte", "base64":
		text = "ZXhhbXBsZTE#"
	case "int32", "int64", "uint32", "uint64", "decimal", "double", "float", "relative-json-pointer":
		text = "#"
	case "password":
		text = "Made-up-value-#"
	default:
		if nth == 0 {
			return "example"
		}
	}
	return strings.Replace(text, "#", strconv.Itoa(nth+1), 1)
}

func text(f facets, nth int) string {
	least, most := f.count("minLength", "maxLength")
	least = min(least, maxText)
	format := f.get("format").Text()
	if f.get("contentEncoding").Text() == "base64" {
		format = "base64"
	}
	text := ofFormat(format, nth)
	if text += strings.Repeat("x", max(0, least-len(text))); len(text) > most && nth > 0 {
		return text[len(text)-most:]
	}
	return text[:min(len(text), most)]
}

// matching returns text for the first pattern of f, or "" if Go's syntax cannot read it.
func matching(f facets, nth int) string {
	pattern, err := syntax.Parse(f.get("pattern").Text(), syntax.Perl)
	if err != nil {
		return ""
	}
	least, _ := f.count("minLength", "maxLength")
	shortest := speller{nth: nth}
	shortest.spell(pattern)
	long := speller{nth: nth, spare: min(max(least, 1), maxText) - utf8.RuneCountInString(shortest.String())}
	long.spell(pattern)
	return long.String() + strings.Repeat("x", max(0, min(least, maxText)-utf8.RuneCountInString(long.String())))
}

// A speller writes text that a pattern matches.
type speller struct {
	strings.Builder
	nth   int
	spare int // characters to add by repeating more than is needed
	steps int
}

func (s *speller) spell(re *syntax.Regexp) {
	if s.steps++; s.Len() > maxText || s.steps > 8*maxText {
		return
	}
	switch re.Op {
	case syntax.OpLiteral:
		s.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.WriteByte('a')
	case syntax.OpCharClass:
		s.WriteRune(pick(re.Rune, s.nth))
	case syntax.OpAlternate:
		s.spell(re.Sub[0])
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		least, most := re.Min, re.Max
		if re.Op != syntax.OpRepeat {
			least, most = map[syntax.Op]int{syntax.OpPlus: 1}[re.Op], map[syntax.Op]int{syntax.OpStar: -1, syntax.OpPlus: -1, syntax.OpQuest: 1}[re.Op]
		}
		for i := 0; i < least || s.spare > 0 && i != most; i++ {
			before, spare := s.Len(), s.spare
			if s.spell(re.Sub[0]); i >= least {
				s.spare = spare - max(1, s.Len()-before)
			}
		}
	default:
		for _, sub := range re.Sub {
			s.spell(sub)
		}
	}
}

// pick returns the nth plain character in the ranges, or else their first.
func pick(ranges []rune, nth int) rune {
	var allowed []rune
	for _, r := range "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_. " {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				allowed = append(allowed, r)
			}
		}
	}
	if allowed == nil {
		return append(ranges[:len(ranges):len(ranges)], 'a')[0]
	}
	return allowed[nth%len(allowed)]
}
