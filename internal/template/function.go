package template

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/expr-lang/expr/builtin"

	"github.com/reprise/reprise/internal/jsonv"
)

const variadic = math.MaxInt

type function struct {
	min, max int // arguments
	op       operation
}

func (f function) arity() string {
	switch {
	case f.max == variadic:
		return fmt.Sprintf("%d or more arguments", f.min)
	case f.min != f.max:
		return fmt.Sprintf("%d to %d arguments", f.min, f.max)
	case f.min == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", f.min)
}

// functions holds our own functions, and those of expr that must see digits
// or key order.
var functions = sync.OnceValue(func() map[string]function {
	return map[string]function{
		"urlEncode":        {1, 1, onText(urlEncode)},
		"urlDecode":        {1, 1, onText(urlDecode)},
		"base64":           {1, 1, onText(encoder(base64.StdEncoding))},
		"base64Url":        {1, 1, onText(encoder(base64.RawURLEncoding))},
		"base64Decode":     {1, 1, onText(func(s string) (any, error) { return base64Decode(s) })},
		"sha256":           {1, 1, onText(sha256Hex)},
		"hmacSha256":       {2, 2, signer(hex.EncodeToString)},
		"hmacSha256Base64": {2, 2, signer(base64.StdEncoding.EncodeToString)},
		"jwtClaims":        {1, 1, onText(jwtClaims)},
		"random":           {0, 0, random},
		"randomInt":        {2, 2, randomInt},

		"now":           {0, 1, now},
		"date":          {1, 3, date},
		"duration":      {1, 1, duration},
		"formatDate":    {2, 2, formatDate},
		"unix":          {1, 1, toEpoch(time.Time.Unix)},
		"unixMilli":     {1, 1, toEpoch(time.Time.UnixMilli)},
		"fromUnix":      {1, 1, fromEpoch(time.Second)},
		"fromUnixMilli": {1, 1, fromEpoch(time.Millisecond)},

		"abs":    {1, 1, abs},
		"ceil":   {1, 1, onNumber(ceil)},
		"floor":  {1, 1, onNumber(floor)},
		"round":  {1, 2, round},
		"int":    {1, 1, toInt},
		"float":  {1, 1, toFloat},
		"max":    {1, variadic, extreme(+1)},
		"min":    {1, variadic, extreme(-1)},
		"mean":   {1, variadic, mean},
		"median": {1, variadic, median},

		"type":     {1, 1, typeOf},
		"string":   {1, 1, printer(jsonv.Text)},
		"toJSON":   {1, 1, printer(jsonv.Compact)},
		"fromJSON": {1, 1, onText(fromJSON)},

		"len":        {1, 1, length},
		"first":      {1, 1, itemAt(0)},
		"last":       {1, 1, itemAt(-1)},
		"get":        {2, 2, get},
		"split":      {2, 3, splitter("split")},
		"splitAfter": {2, 3, splitter("splitAfter")},
		"join":       {1, 2, join},
		"flatten":    {1, 1, flatten},
		"sort":       {1, 2, sortList},
		"uniq":       {1, 1, uniq},
		"concat":     {1, variadic, concat},
		"keys":       {1, 1, onMembers(func(m jsonv.Member) any { return m.Key })},
		"values":     {1, 1, onMembers(func(m jsonv.Member) any { return m.Value })},
		"toPairs":    {1, 1, onMembers(func(m jsonv.Member) any { return []any{m.Key, m.Value} })},
		"fromPairs":  {1, 1, fromPairs},
		"merge":      {2, variadic, merge},
	}
})

func findFunction(name string) (function, bool) {
	if f, ok := functions()[name]; ok {
		return f, true
	}
	i, ok := builtin.Index[name]
	if !ok {
		return function{}, false
	}
	f := function{1, variadic, borrowed(name)}
	if types := builtin.Builtins[i].Types; len(types) > 0 {
		f.min, f.max = variadic, 0
		for _, t := range types {
			f.min, f.max = min(f.min, t.NumIn()), max(f.max, t.NumIn())
		}
	}
	return f, true
}

func functionHint(name string) string {
	hint, nearest := "", 3
	for _, known := range append(slices.Sorted(maps.Keys(functions())), builtin.Names...) {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(known)); d < nearest {
			hint, nearest = "did you mean "+known+"?", d
		}
	}
	return hint
}

// borrowed runs a builtin of expr. Those panic on a wrong type and quote values
// in their errors, so only the types are reported.
func borrowed(name string) operation {
	f := builtin.Builtins[builtin.Index[name]]
	return func(_ *run, args []any) (v any, err error) {
		defer func() {
			if panicked := recover() != nil; err != nil && strings.Contains(err.Error(), "memory budget") { // the library does not export this error
				v, err = nil, errTooLarge
			} else if panicked || err != nil {
				v, err = nil, cannotTake(name, args)
			}
		}()
		in := make([]any, len(args))
		for i, arg := range args {
			in[i] = native(arg)
		}
		switch {
		case f.Fast != nil:
			v = f.Fast(in[0])
		case f.Safe != nil:
			v, _, err = f.Safe(maxSize, in...)
		default:
			v, err = f.Func(in...)
		}
		if err != nil {
			return nil, err
		}
		return adopt(v)
	}
}

// native converts a number for Go code, and leaves other values as they are.
func native(v any) any {
	n, ok := v.(jsonv.Number)
	if !ok {
		return v
	}
	if i, ok := n.Int(); ok {
		return i
	}
	return jsonv.ToNative(n)
}

func cannotTake(name string, args []any) error {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = describe(arg)
	}
	return fmt.Errorf("%s does not accept these arguments (%s)", name, cmp.Or(strings.Join(types, ", "), "none"))
}

func onText(f func(string) (any, error)) operation {
	return func(_ *run, args []any) (any, error) {
		s, err := asText(args[0])
		if err != nil {
			return nil, err
		}
		if len(s) > maxSize {
			return nil, errTooLarge
		}
		return f(s)
	}
}

// urlEncode writes a space as %20, which is right in a path and in a query.
func urlEncode(s string) (any, error) { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20"), nil }

func urlDecode(s string) (any, error) {
	decoded, err := url.QueryUnescape(s)
	if err != nil {
		return nil, errors.New("the string has a malformed % escape")
	}
	return decoded, nil
}

func encoder(encoding *base64.Encoding) func(string) (any, error) {
	return func(s string) (any, error) { return encoding.EncodeToString([]byte(s)), nil }
}

// base64Decode reads either alphabet, padded or not.
func base64Decode(s string) (string, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(s, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(strings.TrimRight(s, "=\r\n"))
	if err != nil {
		return "", errors.New("the string is not base64")
	}
	return string(decoded), nil
}

func sha256Hex(s string) (any, error) {
	digest := sha256.Sum256([]byte(s))
	return hex.EncodeToString(digest[:]), nil
}

// signer takes the key first, and then the message.
func signer(encode func([]byte) string) operation {
	return func(_ *run, args []any) (any, error) {
		key, errKey := asText(args[0])
		message, errMessage := asText(args[1])
		if err := cmp.Or(errKey, errMessage); err != nil {
			return nil, err
		}
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(message))
		return encode(mac.Sum(nil)), nil
	}
}

// jwtClaims reads the payload of a token. It does not check the signature.
func jwtClaims(token string) (any, error) {
	if parts := strings.SplitN(token, ".", 4); len(parts) == 3 {
		payload, _ := base64Decode(parts[1])
		claims, _ := jsonv.Parse(payload)
		if claims, ok := claims.(*jsonv.Object); ok {
			return claims, nil
		}
	}
	return nil, errors.New("the string is not a JWT")
}

func fromJSON(s string) (any, error) {
	v, err := jsonv.Parse(s)
	if err != nil {
		return nil, errors.New("the string is not valid JSON")
	}
	return v, nil
}

func printer(format func(any) string) operation {
	return func(r *run, args []any) (any, error) {
		v, err := r.export(args[0])
		return format(v), err
	}
}

// typeOf answers with expr's names for the types.
func typeOf(_ *run, args []any) (any, error) {
	switch v := args[0].(type) {
	case nil:
		return "nil", nil
	case jsonv.Number:
		if v.IsInteger() {
			return "int", nil
		}
		return "float", nil
	case []any:
		return "array", nil
	case *jsonv.Object:
		return "map", nil
	}
	return fmt.Sprintf("%T", args[0]), nil
}
