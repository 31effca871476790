package manifestcheck

import (
	"fmt"
	"math"
	"slices"

	"rules_rocm/internal/number"
)

// A Value is the result of a calculation, with the range in which a right kernel may find it.
// The range is one point until a sum in any order, an approximate function or random rounding widens it.
type Value struct {
	// X is the result if each step is rounded once.
	X float64
	// Low is above High if the result can only be NaN.
	Low, High float64
	MaybeNaN  bool
}

var nothing = Value{Low: math.Inf(1), High: math.Inf(-1)}

func exactly(x float64) Value {
	v := nothing.including(x)
	v.X = x
	return v
}

func (v Value) including(x float64) Value {
	if math.IsNaN(x) {
		v.MaybeNaN = true
	} else {
		v.Low, v.High = min(v.Low, x), max(v.High, x)
	}
	return v
}

func (v Value) isPoint() bool { return v.Low > v.High || v.Low == v.High && !v.MaybeNaN }

// Admits reports whether x is in the range.
func (v Value) Admits(x float64) bool {
	return v.Low <= x && x <= v.High || v.MaybeNaN && math.IsNaN(x)
}

func (v Value) String() string {
	if v.isPoint() {
		return fmt.Sprint(v.X)
	}
	return fmt.Sprintf("%v (from %v to %v)", v.X, v.Low, v.High)
}

// widened allows for an error of at most relative |x| + absolute. Infinities stay as they are.
func (v Value) widened(relative, absolute float64) Value {
	for _, x := range []float64{v.Low, v.High} {
		if !math.IsInf(x, 0) {
			slack := relative*math.Abs(x) + absolute
			v = v.including(x - slack).including(x + slack)
		}
	}
	return v
}

// Between these, each function of the language only rises or only falls with each operand.
var turningPoints = []float64{0, math.Copysign(0, -1), math.MaxFloat32, -math.MaxFloat32}

// samples returns the points of the range at which a function has its extremes. A comparison turns at its other operand.
func (v Value) samples(operands []Value) []float64 {
	if v.isPoint() {
		return []float64{v.X}
	}
	points := append(slices.Clone(turningPoints), math.NaN())
	for _, operand := range operands {
		points = append(points, operand.Low, operand.High)
	}
	return slices.DeleteFunc(points, func(x float64) bool { return !v.Admits(x) })
}

// apply gives the range of a function of up to three operands.
func apply(f func(x [3]float64) float64, operands ...Value) Value {
	var x [3]float64
	points := true
	for i, operand := range operands {
		x[i], points = operand.X, points && operand.isPoint()
	}
	result := exactly(f(x))
	if points {
		return result
	}
	var try func(i int)
	try = func(i int) {
		if i == len(operands) {
			result = result.including(f(x))
			return
		}
		for _, x[i] = range operands[i].samples(operands) {
			try(i + 1)
		}
	}
	try(0)
	return result
}

func (v Value) mapped(f func(float64) float64) Value {
	return apply(func(x [3]float64) float64 { return f(x[0]) }, v)
}

// A dotProduct is a sum of products that a kernel may add in any order.
type dotProduct struct {
	sum, magnitude, slack float64
	terms                 int
	unknown               bool
}

func (d *dotProduct) add(a, b Value) {
	product := a.X * b.X
	d.sum, d.magnitude, d.terms = d.sum+product, d.magnitude+math.Abs(product), d.terms+1
	if !a.isPoint() || !b.isPoint() {
		p := apply(func(x [3]float64) float64 { return x[0] * x[1] }, a, b)
		d.slack, d.unknown = d.slack+p.High-p.Low, d.unknown || p.MaybeNaN
	}
	// Some matrix instructions take a subnormal f16 for zero.
	if min(math.Abs(a.X), math.Abs(b.X)) < 0x1p-14 {
		d.slack += math.Abs(product)
	}
}

// in gives the range of the sum if it is made in a format. Each term may cost a rounding of the largest partial sum.
func (d *dotProduct) in(f *number.Format) Value {
	v := exactly(d.sum).widened(0, d.slack+float64(d.terms+1)*f.Unit()*d.magnitude)
	if d.unknown {
		v = v.including(math.Inf(1)).including(math.Inf(-1)).including(math.NaN())
	}
	return v
}
