package epilogue

import (
	"math"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
)

// Gelu is x times the logistic function of geluLinear x + geluCubic x^3, which is its tanh form rearranged.
const (
	geluLinear = 2 * 0.7978845608028654
	geluCubic  = geluLinear * 0.044715
)

// activator applies the function that the launch names, with its two arguments p and q.
type activator struct {
	b       *amdgpu.Builder
	math    numeric.Arithmetic
	results value
	p, q    value
}

func (f *Finisher) activate() stage {
	a := &activator{b: f.b, math: f.math, results: f.patch.Results, p: f.args.Load(abi.ArgActivationP), q: f.args.Load(abi.ArgActivationQ)}
	chosen := f.args.Load(abi.ArgActivation)
	return func() {
		for _, function := range f.args.ABI.Activations(f.problem) {
			if function != abi.None {
				f.b.If(amdgpu.SEqual, chosen, number(f.args.ABI.ActivationNumbers[function]), func() { a.emit(function) })
			}
		}
	}
}

func (a *activator) emit(function abi.Activation) {
	x := a.results
	switch function {
	case abi.Relu:
		a.math.Apply(a.math.Greatest, x, number(0))
	case abi.Clamp:
		a.math.Apply(a.math.Least, x, a.q)
		a.math.Apply(a.math.Greatest, x, a.p)
	case abi.Abs:
		a.math.Each(x, func(_ int, x value) {
			negated := x.Neg()
			if a.math.Format.IsInteger() {
				negated = a.b.Value(amdgpu.VSub, number(0), x)
			}
			a.b.Do(a.math.Greatest, x, negated, x)
		})
	case abi.Clippedrelu:
		a.math.Each(x, func(_ int, x value) {
			original := a.b.Vectors(a.math.Words())
			a.b.Copy(original, x)
			a.b.Do(a.math.Least, x, a.q, x)
			a.math.ReplaceUnlessLess(x, a.p, original, number(0))
		})
	case abi.Leakyrelu:
		a.math.Each(x, func(_ int, x value) { a.math.ReplaceUnlessLess(x, number(0), x, a.b.Value(a.math.Mul, a.p, x)) })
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
		linear = a.b.Value(amdgpu.VMov, amdgpu.Float(-math.Log2E*geluLinear))
	case abi.Swish:
		factor = a.b.Value(amdgpu.VMulF32, factor, a.p)
	case abi.Tanh:
		factor = a.b.Value(amdgpu.VMulF32, amdgpu.Float(-2*math.Log2E), a.p)
	}
	inGroups(a.results, func(x value) {
		y := a.b.Vectors(x.Len())
		a.math.Each(y, func(i int, y value) {
			if linear.Valid() {
				a.geluExponent(y, x.At(i), linear)
			} else {
				a.b.Do(amdgpu.VMulF32, y, factor, x.At(i))
			}
		})
		a.logistic(y)
		a.math.Each(x, func(i int, x value) {
			switch function {
			case abi.Sigmoid:
				a.b.Copy(x, y.At(i))
			case abi.Tanh:
				a.b.Do(amdgpu.VFmaF32, x, y.At(i), amdgpu.Float(2), amdgpu.Float(-1))
			default:
				a.b.Do(amdgpu.VMulF32, x, y.At(i), x)
			}
		})
	})
	switch function {
	case abi.Geluscaling:
		a.math.Apply(amdgpu.VMulF32, a.results, a.p)
	case abi.Tanh:
		a.math.Apply(amdgpu.VMulF32, a.results, a.q)
	}
}

// inGroups works on a few numbers side by side, which hides the special-function hazard and needs few registers.
func inGroups(run value, f func(group value)) {
	const size = 4
	for first := 0; first < run.Len(); first += size {
		f(run.Slice(first, min(size, run.Len()-first)))
	}
}

// geluExponent gives logistic's argument for Gelu. linear holds the scaled geluLinear.
func (a *activator) geluExponent(y, x, linear value) {
	a.b.Do(amdgpu.VMulF32, y, x, x)
	a.b.Do(amdgpu.VFmaF32, y, y, amdgpu.Float(-math.Log2E*geluCubic), linear)
	a.b.Do(amdgpu.VMulF32, y, y, x)
}

// logistic replaces each y by 1 / (1 + 2^y).
func (a *activator) logistic(run value) {
	a.math.Each(run, func(_ int, y value) { a.b.Do(amdgpu.VExp2, y, y) })
	a.math.Apply(amdgpu.VAddF32, run, amdgpu.Float(1))
	a.math.Each(run, func(_ int, y value) { a.b.Do(amdgpu.VRecip, y, y) })
}

// applyGradient multiplies by Gelu's derivative at E: s + x s (1 - s) y', for the logistic value s of y.
func (f *Finisher) applyGradient() stage {
	chosen := f.args.Load(abi.ArgActivation)
	w, _ := f.openE()
	a := &activator{b: f.b, math: f.math}
	return func() {
		f.b.If(amdgpu.SEqual, chosen, number(f.args.ABI.ActivationNumbers[abi.Dgelu]), func() {
			linear := f.b.Value(amdgpu.VMov, amdgpu.Float(-math.Log2E*geluLinear))
			slope := f.b.Value(amdgpu.VMov, amdgpu.Float(geluLinear))
			done := 0
			inGroups(f.patch.loadMatrix(w, f.math.Format), func(at value) {
				s := f.b.Vectors(at.Len())
				f.math.Each(s, func(i int, y value) { a.geluExponent(y, at.At(i), linear) })
				a.logistic(s)
				f.math.Each(s, func(i int, s value) {
					x, result := at.At(i), f.patch.Results.At(done+i)
					inner := f.b.Value(amdgpu.VFmaF32, f.b.Value(amdgpu.VMulF32, x, x), amdgpu.Float(3*geluCubic), slope)
					spread := f.b.Value(amdgpu.VMulF32, x, f.b.Value(amdgpu.VFmaF32, s.Neg(), s, s))
					f.b.Do(amdgpu.VMulF32, result, f.b.Value(amdgpu.VFmaF32, spread, inner, s), result)
				})
				done += at.Len()
			})
		})
	}
}
