package template

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/jsonv"
)

// maxDigits bounds the length and the exponent of a number in arithmetic, which
// is decimal and exact: 0.1 + 0.2 is 0.3.
const maxDigits = 1000

var (
	errNotNumber = errors.New("the string is not a number")
	errRange     = errors.New("the number is out of range")
	errZero      = errors.New("division by zero")
)

func isNumber(text string) bool {
	return text != "" && strings.Trim(text, "0123456789+-.eE") == "" && jsonv.Valid(text)
}

// parseNumber reads a decimal. It keeps the digits if JSON could hold them
// without an exponent.
func parseNumber(text string) (jsonv.Number, error) {
	if isNumber(text) && !strings.ContainsAny(text, "eE") {
		return jsonv.Number(text), nil
	}
	x, err := toRat(jsonv.Number(text))
	if err != nil {
		return "", err
	}
	return fromRat(x)
}

func toRat(n jsonv.Number) (*big.Rat, error) {
	text := string(n)
	if strings.Trim(text, "0123456789+-.eE") != "" {
		return nil, errNotNumber
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		if exponent, _ := strconv.Atoi(text[i+1:]); exponent > maxDigits || exponent < -maxDigits {
			return nil, errRange
		}
	}
	if len(text) > maxDigits {
		return nil, errRange
	}
	x, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, errNotNumber
	}
	return x, nil
}

// fromRat writes x exactly if its decimals end soon, and else to a float's
// precision, though never with fewer digits than its whole part has.
func fromRat(x *big.Rat) (jsonv.Number, error) {
	const maxDecimals, floatBits = 100, 53
	decimals, exact := x.FloatPrec()
	if exact && decimals <= maxDecimals {
		return jsonv.Number(x.FloatString(decimals)), nil
	}
	if x.Num().BitLen()-x.Denom().BitLen() >= floatBits-1 {
		return jsonv.Number(x.FloatString(6)), nil
	}
	f, _ := x.Float64()
	return fromFloat(f)
}

func fromFloat(f float64) (jsonv.Number, error) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return "", errRange
	}
	if f == 0 {
		return "0", nil // never -0
	}
	return jsonv.Number(strconv.FormatFloat(f, 'f', -1, 64)), nil
}

func asRat(v any) (*big.Rat, error) {
	n, err := as[jsonv.Number](v)
	if err != nil {
		return nil, err
	}
	return toRat(n)
}

func arithmetic(op string, a, b jsonv.Number) (jsonv.Number, error) {
	if op == "+" && len(a) < 10 && len(b) < 10 { // counters and sums skip math/big
		i, errA := strconv.Atoi(string(a))
		j, errB := strconv.Atoi(string(b))
		if errA == nil && errB == nil {
			return jsonv.Int(i + j), nil
		}
	}
	x, errA := toRat(a)
	y, errB := toRat(b)
	if err := cmp.Or(errA, errB); err != nil {
		return "", err
	}
	if (op == "/" || op == "%") && y.Sign() == 0 {
		return "", errZero
	}
	switch op {
	case "+":
		return fromRat(x.Add(x, y))
	case "-":
		return fromRat(x.Sub(x, y))
	case "*":
		return fromRat(x.Mul(x, y))
	case "/":
		return fromRat(x.Quo(x, y))
	case "%":
		whole := truncate(new(big.Rat).Quo(x, y))
		return fromRat(x.Sub(x, whole.Mul(whole, y)))
	}
	return power(x, y)
}

func power(x, y *big.Rat) (jsonv.Number, error) {
	n := y.Num()
	if y.IsInt() && n.Sign() >= 0 && n.BitLen() < 12 && int(n.Int64())*(x.Num().BitLen()+x.Denom().BitLen()) < 4*maxDigits {
		return fromRat(new(big.Rat).SetFrac(new(big.Int).Exp(x.Num(), n, nil), new(big.Int).Exp(x.Denom(), n, nil)))
	}
	base, _ := x.Float64()
	exponent, _ := y.Float64()
	return fromFloat(math.Pow(base, exponent))
}

func truncate(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), x.Denom())) }

// floor relies on Div being Euclidean, and on a denominator being positive.
func floor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

func ceil(x *big.Rat) *big.Rat {
	down := floor(x.Neg(x))
	return down.Neg(down)
}

func sign(op string, v any) (any, error) {
	if d, ok := v.(time.Duration); ok {
		if op == "-" {
			d = -d
		}
		return d, nil
	}
	n, err := as[jsonv.Number](v)
	switch {
	case err != nil || op == "+" || jsonv.Compare(n, "0") == 0:
		return n, err
	case n[0] == '-':
		return n[1:], nil
	}
	return "-" + n, nil
}

func onNumber(f func(*big.Rat) *big.Rat) operation {
	return func(_ *run, args []any) (any, error) {
		x, err := asRat(args[0])
		if err != nil {
			return nil, err
		}
		return fromRat(f(x))
	}
}

func abs(_ *run, args []any) (any, error) {
	if d, ok := args[0].(time.Duration); ok {
		return d.Abs(), nil
	}
	n, err := as[jsonv.Number](args[0])
	return jsonv.Number(strings.TrimPrefix(string(n), "-")), err
}

// round rounds halves away from zero, to a number of decimals if one is given.
func round(_ *run, args []any) (any, error) {
	x, err := asRat(args[0])
	decimals := 0
	if err == nil && len(args) > 1 {
		decimals, err = asInt(args[1])
	}
	if err != nil {
		return nil, err
	}
	if decimals < 0 || decimals > maxDigits {
		return nil, errRange
	}
	x.SetString(x.FloatString(decimals))
	return fromRat(x)
}

func toFloat(_ *run, args []any) (any, error) {
	if s, ok := args[0].(string); ok {
		return parseNumber(strings.TrimSpace(s))
	}
	return as[jsonv.Number](args[0])
}

func toInt(r *run, args []any) (any, error) {
	n, err := toFloat(r, args)
	if err != nil {
		return nil, err
	}
	return onNumber(truncate)(r, []any{n})
}

func random(r *run, _ []any) (any, error) {
	text, err := r.draw(drawRandom)
	if err != nil {
		return nil, err
	}
	return parseNumber(text.(string))
}

// randomInt draws a whole number between its two arguments, both included.
func randomInt(r *run, args []any) (any, error) {
	low, errLow := asRat(args[0])
	high, errHigh := asRat(args[1])
	if err := cmp.Or(errLow, errHigh); err != nil {
		return nil, err
	}
	if !low.IsInt() || !high.IsInt() || low.Cmp(high) > 0 {
		return nil, errors.New("want two whole numbers, the lower one first")
	}
	n, err := random(r, nil)
	if err != nil {
		return nil, err
	}
	x, err := asRat(n)
	if err != nil {
		return nil, err
	}
	span := high.Add(high.Sub(high, low), big.NewRat(1, 1))
	return fromRat(low.Add(low, floor(x.Mul(x, span))))
}
