package machine

import (
	"math"
	"math/big"

	"rules_rocm/simulator/internal/number"
)

// A division is the limits that the steps of an exact division use for one type.
type division struct {
	// step is the power of two by which operands are scaled, and gap the difference of exponents
	// from which the quotient is near overflow.
	step, gap int
	// A numerator below tiny would lose bits, and a value below normal is denormal.
	tiny, normal float64
}

var (
	singleDivision = division{step: 64, gap: 96, tiny: 0x1p-103, normal: 0x1p-126}
	doubleDivision = division{step: 128, gap: 768, tiny: 0x1p-969, normal: 0x1p-1022}
)

func (d division) value(bits uint64) float64 {
	if d == singleDivision {
		return float64(f32(uint32(bits)))
	}
	return f64(bits)
}

func (d division) bits(value float64) uint64 {
	if d == singleDivision {
		return uint64(b32(float32(value)))
	}
	return b64(value)
}

// scale is v_div_scale. It moves x, which is the numerator or the denominator, away from the ends
// of the range, and reports whether the quotient will need scaling back.
func (d division) scale(xBits, denominatorBits, numeratorBits uint64, _ bool) (uint64, bool) {
	x, denominator, numerator := d.value(xBits), d.value(denominatorBits), d.value(numeratorBits)
	by := func(exponent int, applies bool) uint64 { return d.bits(math.Ldexp(x, exponent*int(bit(applies)))) }
	exponent := func(v float64) int { return math.Ilogb(max(math.Abs(v), d.normal/2)) }
	smallReciprocal, smallQuotient := math.Abs(1/denominator) < d.normal, math.Abs(numerator/denominator) < d.normal
	switch {
	case numerator == 0 || denominator == 0:
		return d.bits(math.NaN()), false
	case exponent(numerator)-exponent(denominator) >= d.gap:
		return by(d.step, x == denominator), true
	case math.Abs(denominator) < d.normal:
		return by(d.step, true), false
	case smallReciprocal && smallQuotient:
		return by(-d.step, x == denominator), true
	case smallReciprocal:
		return by(-d.step, true), false
	case smallQuotient:
		return by(d.step, x == numerator), true
	}
	return by(d.step, math.Abs(numerator) < d.tiny), false
}

// finish is v_div_fmas: the last multiply-add, scaled back before it is rounded.
func (d division) finish(aBits, bBits, cBits uint64, scaled bool) (uint64, bool) {
	a, b, c := d.value(aBits), d.value(bBits), d.value(cBits)
	sum := math.FMA(a, b, c)
	if !scaled || sum != sum || math.IsInf(sum, 0) {
		if d == singleDivision {
			sum = float64(number.FMA(float32(a), float32(b), float32(c)))
		}
		return d.bits(sum), false
	}
	exact := new(big.Float).SetPrec(4096).SetFloat64(a)
	exact.Add(exact.Mul(exact, big.NewFloat(b)), big.NewFloat(c))
	if math.Abs(c) >= 2 {
		exact.SetMantExp(exact, d.step)
	} else {
		exact.SetMantExp(exact, -d.step)
	}
	if d == singleDivision {
		rounded, _ := exact.Float32()
		return uint64(b32(rounded)), false
	}
	rounded, _ := exact.Float64()
	return b64(rounded), false
}

// fixUpQuotient is v_div_fixup, which supplies the sign and the special cases.
func fixUpQuotient(quotient, denominator, numerator float64) float64 {
	special := func(v float64) bool { return v == 0 || v != v || math.IsInf(v, 0) }
	if special(numerator) || special(denominator) || special(quotient) {
		return numerator / denominator
	}
	return math.Copysign(quotient, numerator/denominator)
}
