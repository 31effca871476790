package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// arithmetic does per-lane sums in one of the types Float, Double and Int32.
type arithmetic struct {
	*amdgpu.Builder
	words                                int
	add, mul, fma, least, greatest, less *amdgpu.Op
}

func (e *emitter) arithmeticIn(t logic.DataType) arithmetic {
	switch t {
	case logic.Double:
		return arithmetic{e.Builder, 2, amdgpu.VAddF64, amdgpu.VMulF64, amdgpu.VFmaF64, amdgpu.VMinF64, amdgpu.VMaxF64, amdgpu.VLessF64}
	case logic.Int32:
		return arithmetic{e.Builder, 1, amdgpu.VAdd, amdgpu.VMul, nil, amdgpu.VMinSigned, amdgpu.VMaxSigned, amdgpu.VLessSigned}
	}
	return arithmetic{e.Builder, 1, amdgpu.VAddF32, amdgpu.VMulF32, amdgpu.VFmaF32, amdgpu.VMinF32, amdgpu.VMaxF32, amdgpu.VLessF32}
}

// compute is the epilogue's arithmetic, and summing is that of the accumulators.
func (e *emitter) compute() arithmetic { return e.arithmeticIn(e.problem.ComputeDataType) }
func (e *emitter) summing() arithmetic { return e.arithmeticIn(accumulatorType(e.problem)) }

func (a arithmetic) isInteger() bool { return a.fma == nil }

// element is the i-th number in a run of registers.
func (a arithmetic) element(run value, i int) value { return run.Slice(i*a.words, a.words) }

func (a arithmetic) each(run value, f func(i int, x value)) {
	for i := range run.Len() / a.words {
		f(i, a.element(run, i))
	}
}

// apply replaces each number x of a run by op(y, x).
func (a arithmetic) apply(op *amdgpu.Op, run, y value) {
	a.each(run, func(_ int, x value) { a.Do(op, x, y, x) })
}

// addRun adds the numbers of one run to those of another.
func (a arithmetic) addRun(run, other value) {
	a.each(run, func(i int, x value) { a.Do(a.add, x, a.element(other, i), x) })
}

// addProduct adds x times y to sum.
func (a arithmetic) addProduct(sum, x, y value) {
	if a.isInteger() {
		a.Do(a.add, sum, a.Value(a.mul, x, y), sum)
		return
	}
	a.Do(a.fma, sum, x, y, sum)
}

// magnitude gives a scalar word that is zero just when the scalar number x is, of either sign.
func (a arithmetic) magnitude(x value) value {
	if a.isInteger() {
		return x
	}
	top := a.Value(amdgpu.SShiftL, x.At(a.words-1), number(1))
	if a.words == 2 {
		a.Do(amdgpu.SOr, top, top, x.At(0))
	}
	return top
}

// replaceUnlessLess sets x to other where low < high fails.
func (a arithmetic) replaceUnlessLess(x, low, high, other value) {
	a.Do(a.less, amdgpu.VCC, low, high)
	for w := range a.words {
		part := other
		if other.Len() > 0 {
			part = other.At(w)
		}
		a.Do(amdgpu.VSelect, x.At(w), part, x.At(w), amdgpu.VCC)
	}
}
