// Package numeric emits arithmetic on runs of registers, and conversions between element formats.
package numeric

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
)

// value is a register, a run of registers or a constant.
type value = amdgpu.Operand

func number(n int) value { return amdgpu.Int(n) }

// Arithmetic computes, lane by lane, in a format that is its own Widened.
type Arithmetic struct {
	Format                    element.Format
	Add, Mul, Least, Greatest *amdgpu.Op // on one part of a complex number

	b         *amdgpu.Builder
	fma, less *amdgpu.Op
}

var arithmetics = map[element.Format]Arithmetic{
	element.F32: {Add: amdgpu.VAddF32, Mul: amdgpu.VMulF32, Least: amdgpu.VMinF32, Greatest: amdgpu.VMaxF32, fma: amdgpu.VFmaF32, less: amdgpu.VLessF32},
	element.F64: {Add: amdgpu.VAddF64, Mul: amdgpu.VMulF64, Least: amdgpu.VMinF64, Greatest: amdgpu.VMaxF64, fma: amdgpu.VFmaF64, less: amdgpu.VLessF64},
	element.I32: {Add: amdgpu.VAdd, Mul: amdgpu.VMul, Least: amdgpu.VMinSigned, Greatest: amdgpu.VMaxSigned, less: amdgpu.VLessSigned},
}

// In returns the arithmetic of a format.
func In(b *amdgpu.Builder, f element.Format) Arithmetic {
	a := arithmetics[f.Part()]
	a.b, a.Format = b, f
	return a
}

// Words is the number of registers that one number takes.
func (a Arithmetic) Words() int { return a.Format.Words(1) }

// Element is the i-th number in a run of registers.
func (a Arithmetic) Element(run value, i int) value { return run.Slice(i*a.Words(), a.Words()) }

// Each calls f for each number in a run.
func (a Arithmetic) Each(run value, f func(i int, x value)) {
	for i := range run.Len() / a.Words() {
		f(i, a.Element(run, i))
	}
}

// Apply replaces each number x of a run by op(y, x).
func (a Arithmetic) Apply(op *amdgpu.Op, run, y value) {
	a.Each(run, func(_ int, x value) { a.b.Do(op, x, y, x) })
}

// Scale multiplies each number of a run by y.
func (a Arithmetic) Scale(run, y value) {
	if a.Format.IsComplex() {
		a.Each(run, func(_ int, x value) { a.scaleComplex(x, y) })
		return
	}
	a.Apply(a.Mul, run, y)
}

// AddRun adds the numbers of one run to those of another.
func (a Arithmetic) AddRun(run, other value) {
	parts := a.ofParts()
	parts.Each(run, func(i int, x value) { a.b.Do(a.Add, x, parts.Element(other, i), x) })
}

// AddProduct adds x times y to sum.
func (a Arithmetic) AddProduct(sum, x, y value) {
	if a.Format.IsInteger() {
		a.b.Do(a.Add, sum, a.b.Value(a.Mul, x, y), sum)
		return
	}
	for _, t := range Terms(a.Format, false, false) {
		a.b.Do(a.fma, a.part(sum, t.Sum), t.Signed(a.part(x, t.Factors[0])), a.part(y, t.Factors[1]), a.part(sum, t.Sum))
	}
}

// Magnitude gives a scalar word that is zero just when the scalar number x is, of either sign.
func (a Arithmetic) Magnitude(x value) value {
	if a.Format.IsInteger() {
		return x
	}
	if parts := a.ofParts(); a.Format.IsComplex() {
		return a.b.Value(amdgpu.SOr, parts.Magnitude(a.part(x, re)), parts.Magnitude(a.part(x, im)))
	}
	top := a.b.Value(amdgpu.SShiftL, x.At(a.Words()-1), number(1))
	if a.Words() == 2 {
		a.b.Do(amdgpu.SOr, top, top, x.At(0))
	}
	return top
}

// ReplaceUnlessLess sets x to other where low < high fails.
func (a Arithmetic) ReplaceUnlessLess(x, low, high, other value) {
	a.b.Do(a.less, amdgpu.VCC, low, high)
	for w := range a.Words() {
		part := other
		if other.Len() > 0 {
			part = other.At(w)
		}
		a.b.Do(amdgpu.VSelect, x.At(w), part, x.At(w), amdgpu.VCC)
	}
}
