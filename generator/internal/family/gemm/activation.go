package gemm

import (
	"math"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// Gelu is x times the logistic function of geluLinear x + geluCubic x^3, which is its tanh form rearranged.
const (
	geluLinear = 2 * 0.7978845608028654
	geluCubic  = geluLinear * 0.044715
)

// activator applies the function that the launch names, with its two arguments p and q.
type activator struct {
	*finisher
	arithmetic
	p, q value
}

func (f *finisher) activate() func() {
	a := &activator{finisher: f, arithmetic: f.compute(), p: f.argument(abi.ArgActivationP), q: f.argument(abi.ArgActivationQ)}
	chosen := f.argument(abi.ArgActivation)
	return func() {
		for _, function := range f.ABI.Activations(f.problem) {
			if function != abi.None {
				f.If(amdgpu.SEqual, chosen, number(f.ABI.ActivationNumbers[function]), func() { a.emit(function) })
			}
		}
	}
}

func (a *activator) emit(function abi.Activation) {
	x := a.results
	switch function {
	case abi.Relu:
		a.apply(a.greatest, x, number(0))
	case abi.Clamp:
		a.apply(a.least, x, a.q)
		a.apply(a.greatest, x, a.p)
	case abi.Abs:
		a.each(x, func(_ int, x value) {
			negated := x.Neg()
			if a.isInteger() {
				negated = a.Value(amdgpu.VSub, number(0), x)
			}
			a.Do(a.greatest, x, negated, x)
		})
	case abi.Clippedrelu:
		a.each(x, func(_ int, x value) {
			original := a.Vectors(a.words)
			a.Copy(original, x)
			a.Do(a.least, x, a.q, x)
			a.replaceUnlessLess(x, a.p, original, number(0))
		})
	case abi.Leakyrelu:
		a.each(x, func(_ int, x value) { a.replaceUnlessLess(x, number(0), x, a.Value(a.mul, a.p, x)) })
	default:
		a.emitLogistic(function)
	}
}

// emitLogistic covers the functions that are built on 1 / (1 + e^-y).
func (a *activator) emitLogistic(function abi.Activation) {
	factor := amdgpu.Float(-math.Log2E)
	var linear value
	switch function {
	case abi.Gelu, abi.Geluscaling:
		linear = a.Value(amdgpu.VMov, amdgpu.Float(-math.Log2E*geluLinear))
	case abi.Swish:
		factor = a.Value(amdgpu.VMulF32, factor, a.p)
	case abi.Tanh:
		factor = a.Value(amdgpu.VMulF32, amdgpu.Float(-2*math.Log2E), a.p)
	}
	a.inGroups(a.results, func(x value) {
		y := a.Vectors(x.Len())
		a.each(y, func(i int, y value) {
			if linear.Valid() {
				a.geluExponent(y, x.At(i), linear)
			} else {
				a.Do(amdgpu.VMulF32, y, factor, x.At(i))
			}
		})
		a.logistic(y)
		a.each(x, func(i int, x value) {
			switch function {
			case abi.Sigmoid:
				a.Copy(x, y.At(i))
			case abi.Tanh:
				a.Do(amdgpu.VFmaF32, x, y.At(i), amdgpu.Float(2), amdgpu.Float(-1))
			default:
				a.Do(amdgpu.VMulF32, x, y.At(i), x)
			}
		})
	})
	switch function {
	case abi.Geluscaling:
		a.apply(amdgpu.VMulF32, a.results, a.p)
	case abi.Tanh:
		a.apply(amdgpu.VMulF32, a.results, a.q)
	}
}

// inGroups works on a few numbers side by side, which hides the special-function hazard and needs few registers.
func (e *emitter) inGroups(run value, f func(group value)) {
	const size = 4
	for first := 0; first < run.Len(); first += size {
		f(run.Slice(first, min(size, run.Len()-first)))
	}
}

// geluExponent gives logistic's argument for Gelu. linear holds the scaled geluLinear.
func (e *emitter) geluExponent(y, x, linear value) {
	e.Do(amdgpu.VMulF32, y, x, x)
	e.Do(amdgpu.VFmaF32, y, y, amdgpu.Float(-math.Log2E*geluCubic), linear)
	e.Do(amdgpu.VMulF32, y, y, x)
}

// logistic replaces each y by 1 / (1 + 2^y).
func (e *emitter) logistic(run value) {
	floats := e.compute()
	floats.each(run, func(_ int, y value) { e.Do(amdgpu.VExp2, y, y) })
	floats.apply(amdgpu.VAddF32, run, amdgpu.Float(1))
	floats.each(run, func(_ int, y value) { e.Do(amdgpu.VRecip, y, y) })
}

// applyGradient multiplies by Gelu's derivative at E: s + x s (1 - s) y', for the logistic value s of y.
func (f *finisher) applyGradient() func() {
	chosen := f.argument(abi.ArgActivation)
	w, _ := f.openE()
	return func() {
		f.If(amdgpu.SEqual, chosen, number(f.ABI.ActivationNumbers[abi.Dgelu]), func() {
			linear := f.Value(amdgpu.VMov, amdgpu.Float(-math.Log2E*geluLinear))
			slope := f.Value(amdgpu.VMov, amdgpu.Float(geluLinear))
			done := 0
			f.inGroups(f.loadBatch(w), func(at value) {
				s := f.Vectors(at.Len())
				f.compute().each(s, func(i int, y value) { f.geluExponent(y, at.At(i), linear) })
				f.logistic(s)
				f.compute().each(s, func(i int, s value) {
					x, result := at.At(i), f.results.At(done+i)
					inner := f.Value(amdgpu.VFmaF32, f.Value(amdgpu.VMulF32, x, x), amdgpu.Float(3*geluCubic), slope)
					spread := f.Value(amdgpu.VMulF32, x, f.Value(amdgpu.VFmaF32, s.Neg(), s, s))
					f.Do(amdgpu.VMulF32, result, f.Value(amdgpu.VFmaF32, spread, inner, s), result)
				})
				done += at.Len()
			})
		})
	}
}
