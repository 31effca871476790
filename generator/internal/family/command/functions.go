package command

import (
	"math"

	"gopkg.in/yaml.v3"
)

// A formula writes an f32 function as steps of the graph, so that it needs no lowering of its own.
type formula struct{ *checker }

func elementary(function func(f formula, x *node) *node) []rule {
	return []rule{{1, []dataType{f32}, func(c *checker, _ *yaml.Node, x []term) term {
		return term{t: f32, node: function(formula{c}, x[0].node)}
	}}}
}

func (f formula) number(x float64) *node { return f.constant(term{number: x}, f32).node }

func (f formula) do(op operator, x ...*node) *node { return f.apply(op, f32, x...) }

func (f formula) below(x *node, limit float64) *node {
	return f.apply("<", condition, x, f.number(limit))
}

// polynomial takes its coefficients from the constant term up.
func (f formula) polynomial(x *node, coefficients ...float64) *node {
	if len(coefficients) == 1 {
		return f.number(coefficients[0])
	}
	return f.do(opFma, f.polynomial(x, coefficients[1:]...), x, f.number(coefficients[0]))
}

// The hardware's functions take a subnormal number for zero, so it is first multiplied by 2^subnormalShift.
const subnormalShift = 32

// ofNormal applies such a function. The correction for its result is `shifted` where x was multiplied, and `plain` elsewhere.
func (f formula) ofNormal(op operator, x *node, shifted, plain float64) (result, correction *node) {
	tiny := f.below(x, 0x1p-126)
	either := func(a, b float64) *node { return f.do(opChoose, tiny, f.number(a), f.number(b)) }
	return f.do(op, f.do("*", x, either(1<<subnormalShift, 1))), either(shifted, plain)
}

func (f formula) sqrt(x *node) *node {
	root, factor := f.ofNormal(opSqrt, x, math.Ldexp(1, -subnormalShift/2), 1)
	return f.do("*", root, factor)
}

func (f formula) rsqrt(x *node) *node {
	inverse, factor := f.ofNormal(opRsqrt, x, math.Ldexp(1, subnormalShift/2), 1)
	return f.do("*", inverse, factor)
}

func (f formula) log(x *node) *node {
	bits, excess := f.ofNormal(opLog2, x, subnormalShift, 0)
	return f.do("*", f.do("-", bits, excess), f.number(math.Ln2))
}

// odd is x times a series in x^2 where |x| is below a limit, and 1 - gap(|x|) with the sign of x elsewhere.
// Near zero the second form would lose its digits.
func (f formula) odd(x *node, limit float64, series []float64, gap func(magnitude *node) *node) *node {
	magnitude := f.do(opAbs, x)
	near := f.do("*", x, f.polynomial(f.do("*", x, x), series...))
	far := f.do("-", f.number(1), gap(magnitude))
	return f.do(opChoose, f.below(magnitude, limit), near, f.do(opChoose, f.below(x, 0), f.do(opNegate, far), far))
}

func (f formula) tanh(x *node) *node {
	taylor := []float64{1, -1.0 / 3, 2.0 / 15, -17.0 / 315, 62.0 / 2835, -1382.0 / 155925, 21844.0 / 6081075, -929569.0 / 638512875}
	return f.odd(x, 0.55, taylor, func(a *node) *node {
		return f.do(opReciprocal, f.do(opFma, f.do(opExp, f.do("+", a, a)), f.number(0.5), f.number(0.5)))
	})
}

func (f formula) erf(x *node) *node {
	taylor := make([]float64, 11)
	for n := range taylor {
		taylor[n] = 2 / math.SqrtPi * math.Pow(-1, float64(n)) / math.Gamma(float64(n+1)) / float64(2*n+1)
	}
	// Formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7.
	return f.odd(x, 1, taylor, func(a *node) *node {
		t := f.do(opReciprocal, f.polynomial(a, 1, 0.3275911))
		sum := f.do("*", t, f.polynomial(t, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429))
		return f.do("*", sum, f.do(opExp, f.do(opNegate, f.do("*", x, x))))
	})
}
