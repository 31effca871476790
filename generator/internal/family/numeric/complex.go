package numeric

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
)

// The parts of a complex number, in their order.
const re, im = 0, 1

// A Term is one of the real products that make up the product of two numbers.
type Term struct {
	Factors  [2]int // the part of each number that it takes
	Sum      int    // the part of the result that it goes to
	Negative bool
}

// Terms lists those of a product whose first or second factor may be conjugated. Real numbers have one.
// The first is never negative, and no two neighbours add to the same part, so neither waits for the other.
func Terms(f element.Format, conjugateFirst, conjugateSecond bool) []Term {
	if !f.IsComplex() {
		return []Term{{}}
	}
	return []Term{
		{[2]int{re, re}, re, false},
		{[2]int{re, im}, im, conjugateSecond},
		{[2]int{im, im}, re, conjugateFirst == conjugateSecond},
		{[2]int{im, re}, im, conjugateFirst},
	}
}

// Signed gives one factor the term's sign, for an instruction that can negate its sources.
func (t Term) Signed(factor value) value {
	if t.Negative {
		return factor.Neg()
	}
	return factor
}

// Part is one part of a number, or of a run that holds all its real parts and then all its imaginary ones.
func Part(run value, f element.Format, part int) value {
	if !f.IsComplex() {
		return run
	}
	return run.Slice(part*run.Len()/2, run.Len()/2)
}

// Negated puts minus an f32 or f64 in new registers.
func Negated(b *amdgpu.Builder, x value) value {
	const signBit = 0x80000000
	to, top := b.Vectors(x.Len()), x.Len()-1
	if top > 0 {
		b.Copy(to.At(0), x.At(0))
	}
	b.Do(amdgpu.VXor, to.At(top), number(signBit), x.At(top))
	return to
}

func (a Arithmetic) ofParts() Arithmetic       { return In(a.b, a.Format.Part()) }
func (a Arithmetic) part(x value, i int) value { return Part(x, a.Format, i) }

// scaleComplex multiplies x by y in place.
func (a Arithmetic) scaleComplex(x, y value) {
	xRe, xIm, yRe, yIm := a.part(x, re), a.part(x, im), a.part(y, re), a.part(y, im)
	both := a.b.Value(a.Mul, yIm, xIm)
	a.b.Do(a.Mul, xIm, yRe, xIm)
	a.b.Do(a.fma, xIm, yIm, xRe, xIm)
	a.b.Do(a.fma, xRe, yRe, xRe, both.Neg())
}
