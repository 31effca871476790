package expr

import (
	"cmp"
	"errors"
	"math/big"
	"math/bits"
)

// Value is the result of an expression. Only the field for its kind is set.
type Value struct {
	Integer int64
	Real    float64
	Boolean bool
}

// ErrArithmetic is the error of an integer operation that has no result.
var ErrArithmetic = errors.New("integer overflow or division by zero")

// Eval works out the expression. The operands of &&, || and choose are evaluated only as needed.
func (n *Node) Eval(variable func(name string) (Value, error)) (Value, error) {
	switch n.Operator {
	case Literal:
		return n.Value, nil
	case Variable:
		return variable(n.Name)
	}
	x, err := n.Operands[0].Eval(variable)
	if err != nil {
		return Value{}, err
	}
	switch n.Operator {
	case Widen:
		return Value{Real: float64(x.Integer)}, nil
	case "!":
		return Value{Boolean: !x.Boolean}, nil
	case "bitLength":
		return Value{Integer: int64(bits.Len64(uint64(x.Integer)))}, nil
	case "choose":
		if !x.Boolean {
			return n.Operands[2].Eval(variable)
		}
		return n.Operands[1].Eval(variable)
	case "&&", "||":
		if x.Boolean == (n.Operator == "||") {
			return x, nil
		}
		return n.Operands[1].Eval(variable)
	}
	y, err := n.Operands[1].Eval(variable)
	switch {
	case err != nil:
		return Value{}, err
	case n.Kind == Integer:
		result, err := integer(n.Operator, x.Integer, y.Integer)
		return Value{Integer: result}, err
	case n.Kind == Real:
		return Value{Real: floating(n.Operator, x.Real, y.Real)}, nil
	case n.Operands[0].Kind == Real:
		return Value{Boolean: compare(n.Operator, x.Real, y.Real)}, nil
	}
	return Value{Boolean: compare(n.Operator, x.Integer, y.Integer)}, nil
}

func integer(operator string, x, y int64) (int64, error) {
	divides := operator == "/" || operator == "%" || operator == "ceilDiv"
	shifts := operator == "<<" || operator == ">>"
	if divides && y == 0 || shifts && (y < 0 || y > 62) {
		return 0, ErrArithmetic
	}
	z, b := big.NewInt(x), big.NewInt(y)
	switch operator {
	case "+":
		z.Add(z, b)
	case "-":
		z.Sub(z, b)
	case "*":
		z.Mul(z, b)
	case "/":
		z.Quo(z, b)
	case "%":
		return x % y, nil
	case "ceilDiv":
		z.Quo(z, b)
		if x%y != 0 && (x < 0) == (y < 0) {
			z.Add(z, big.NewInt(1))
		}
	case "<<":
		z.Lsh(z, uint(y))
	case ">>":
		return x >> y, nil
	case "&":
		return x & y, nil
	case "|":
		return x | y, nil
	case "min":
		return min(x, y), nil
	case "max":
		return max(x, y), nil
	}
	if !z.IsInt64() {
		return 0, ErrArithmetic
	}
	return z.Int64(), nil
}

func floating(operator string, x, y float64) float64 {
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	return x / y
}

func compare[T cmp.Ordered](operator string, x, y T) bool {
	switch operator {
	case "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	}
	return x >= y
}
