package yamlfile

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/reprise/reprise/internal/jsonv"
)

// scalarKind applies the core schema; yaml.v3's own tags follow YAML 1.1.
func scalarKind(y *yaml.Node) Kind {
	if tagged := y.Style&yaml.TaggedStyle != 0; tagged && y.Tag == "!!str" || !tagged && y.Style != 0 {
		return String
	}
	switch y.Value {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if _, ok := jsonNumber(y.Value); ok {
		return Number
	}
	return String
}

// jsonNumber respells a number of the core schema as JSON, with its digits
// kept. It returns "" and true for a number that JSON cannot hold.
func jsonNumber(text string) (number string, ok bool) {
	switch {
	case strings.HasPrefix(text, "0x"):
		return fromBase(text[2:], "0123456789abcdefABCDEF", 16)
	case strings.HasPrefix(text, "0o"):
		return fromBase(text[2:], "01234567", 8)
	case text == ".nan" || text == ".NaN" || text == ".NAN":
		return "", true
	}
	sign, rest := cutSign(text)
	if rest == ".inf" || rest == ".Inf" || rest == ".INF" {
		return "", true
	}
	whole, rest := cutDigits(rest)
	fraction := ""
	if after, ok := strings.CutPrefix(rest, "."); ok {
		fraction, rest = cutDigits(after)
	}
	if whole == "" && fraction == "" || rest != "" && !isExponent(rest) {
		return "", false
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	return strings.TrimPrefix(sign, "+") + whole + fraction + rest, true
}

func fromBase(digits, alphabet string, base int) (string, bool) {
	const longest = 1000 // conversion takes more than linear time
	if digits == "" || strings.Trim(digits, alphabet) != "" {
		return "", false
	}
	if len(digits) > longest {
		return "", true
	}
	number, _ := new(big.Int).SetString(digits, base)
	return number.String(), true
}

func cutSign(s string) (sign, rest string) {
	if s != "" && (s[0] == '+' || s[0] == '-') {
		return s[:1], s[1:]
	}
	return "", s
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return s[:i], s[i:]
}

func isExponent(s string) bool {
	_, rest := cutSign(s[1:])
	digits, rest := cutDigits(rest)
	return (s[0] == 'e' || s[0] == 'E') && digits != "" && rest == ""
}

// Text decodes any scalar as it was typed, so that 02134, 1.10 and no stay so.
func (n *Node) Text() (string, bool) {
	if n == nil || n.yaml.Kind != yaml.ScalarNode {
		n.ReportType("text", "put it in quotes")
		return "", false
	}
	return n.yaml.Value, true
}

// NonEmpty is Text for a value that must not be "".
func (n *Node) NonEmpty() (string, bool) {
	text, ok := n.Text()
	if ok && text == "" {
		n.Report(n.Name()+" must not be empty", "")
	}
	return text, text != ""
}

// Choice is Text for a value that must be one of choices.
func (n *Node) Choice(choices ...string) (string, bool) {
	text, ok := n.Text()
	if !ok || slices.Contains(choices, text) {
		return text, ok
	}
	hint := ""
	if near := Near(text, choices); near != "" {
		hint = "did you mean " + Quote(near) + "?"
	}
	n.Report(n.Name()+" must be one of "+strings.Join(choices, ", "), hint)
	return "", false
}

// Strings decodes a list of texts that are not empty. The result is nil only
// if the node is absent or is not a list.
func (n *Node) Strings() []string {
	items := n.Items()
	if items == nil {
		return nil
	}
	texts := make([]string, 0, len(items))
	for _, item := range items {
		if text, ok := item.NonEmpty(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Bool decodes true or false.
func (n *Node) Bool() (value, ok bool) {
	if n.Kind() != Bool {
		n.ReportType("true or false", n.unquoteHint(Bool))
		return false, false
	}
	return strings.EqualFold(n.yaml.Value, "true"), true
}

// Number decodes a number, with its digits kept.
func (n *Node) Number() (jsonv.Number, bool) {
	if n.Kind() != Number {
		n.ReportType("a number", n.unquoteHint(Number))
		return "", false
	}
	number, _ := jsonNumber(n.yaml.Value)
	if number == "" {
		n.Report("JSON cannot hold this number", "write null, or put it in quotes")
	}
	return jsonv.Number(number), number != ""
}

// Float decodes a number to the nearest float, which may be infinite.
func (n *Node) Float() (float64, bool) {
	number, ok := n.Number()
	value, _ := strconv.ParseFloat(string(number), 64)
	return value, ok
}

// Int decodes a whole number from least to most. Pass math.MaxInt for no upper bound.
func (n *Node) Int(least, most int) (int, bool) {
	value, ok := n.Float()
	switch {
	case !ok:
	case value == math.Trunc(value) && value >= float64(least) && value <= min(float64(most), 1<<53):
		return int(value), true
	case most == math.MaxInt && value < 1<<53:
		n.Report(fmt.Sprintf("%s must be a whole number, %d or more", n.Name(), least), "")
	default:
		n.Report(fmt.Sprintf("%s must be a whole number from %d to %d", n.Name(), least, min(int64(most), 1<<53)), "")
	}
	return 0, false
}

func (n *Node) unquoteHint(want Kind) string {
	if n.Kind() == String && scalarKind(&yaml.Node{Value: n.yaml.Value}) == want {
		return "remove the quotes"
	}
	return ""
}

// Value decodes a free-form value to a jsonv value, with keys as typed and in
// source order.
func (n *Node) Value() any { return n.ValueWith(nil) }

// ValueWith is Value with each string, but no key, replaced by what convert returns for it.
func (n *Node) ValueWith(convert func(n *Node, text string) any) any {
	switch n.Kind() {
	case Bool:
		value, _ := n.Bool()
		return value
	case Number:
		if number, ok := n.Number(); ok {
			return number
		}
	case String:
		if convert != nil {
			return convert(n, n.yaml.Value)
		}
		return n.yaml.Value
	case List:
		list := make([]any, len(n.yaml.Content))
		for i, item := range n.Items() {
			list[i] = item.ValueWith(convert)
		}
		return list
	case Object:
		members := make([]jsonv.Member, len(n.yaml.Content)/2)
		for i, entry := range n.Entries() {
			members[i] = jsonv.Member{Key: entry.Key(), Value: entry.ValueWith(convert)}
		}
		return &jsonv.Object{Members: members}
	}
	return nil
}
