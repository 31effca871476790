package epilogue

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

// activate applies the function that the launch names.
func (f *Finisher) activate() stage {
	f.p, f.q = f.args.Load(abi.ArgActivationP), f.args.Load(abi.ArgActivationQ)
	chosen := f.args.Load(abi.ArgActivation)
	return func() {
		numbers, done := f.args.ABI.ActivationNumbers, f.b.NewLabel()
		f.b.JumpIf(amdgpu.SEqual, chosen, number(numbers[abi.None]), done)
		for _, function := range f.args.ABI.Activations(f.problem) {
			if function != abi.None {
				f.b.If(amdgpu.SEqual, chosen, number(numbers[function]), func() {
					f.emitActivation(function)
					f.b.Jump(done)
				})
			}
		}
		f.b.Mark(done)
	}
}

func (f *Finisher) emitActivation(function abi.Activation) {
	x := f.patch.Results
	switch function {
	case abi.Relu:
		f.math.Apply(f.math.Greatest, x, number(0))
	case abi.Clamp:
		f.math.Apply(f.math.Least, x, f.q)
		f.math.Apply(f.math.Greatest, x, f.p)
	case abi.Abs:
		f.math.Each(x, func(_ int, x value) {
			negated := x.Neg()
			if f.math.Format.IsInteger() {
				negated = f.b.Value(amdgpu.VSub, number(0), x)
			}
			f.b.Do(f.math.Greatest, x, negated, x)
		})
	case abi.Clippedrelu:
		f.math.Each(x, func(_ int, x value) {
			original := f.b.Vectors(f.math.Words())
			f.b.Copy(original, x)
			f.b.Do(f.math.Least, x, f.q, x)
			f.math.ReplaceUnlessLess(x, f.p, original, number(0))
		})
	case abi.Leakyrelu:
		f.math.Each(x, func(_ int, x value) { f.math.ReplaceUnlessLess(x, number(0), x, f.b.Value(f.math.Mul, f.p, x)) })
	default:
		f.emitLogistic(function)
	}
}

// emitLogistic covers the functions that are built on 1 / (1 + e^-y).
func (f *Finisher) emitLogistic(function abi.Activation) {
	factor := amdgpu.Float(-math.Log2E)
	var linear value
	switch function {
	case abi.Gelu, abi.Geluscaling:
		linear = f.b.Value(amdgpu.VMov, amdgpu.Float(-math.Log2E*geluLinear))
	case abi.Swish:
		factor = f.b.Value(amdgpu.VMulF32, factor, f.p)
	case abi.Tanh:
		factor = f.b.Value(amdgpu.VMulF32, amdgpu.Float(-2*math.Log2E), f.p)
	}
	inGroups(f.patch.Results, func(x value) {
		y := f.b.Vectors(x.Len())
		f.math.Each(y, func(i int, y value) {
			if linear.Valid() {
				f.geluExponent(y, x.At(i), linear)
			} else {
				f.b.Do(amdgpu.VMulF32, y, factor, x.At(i))
			}
		})
		f.logistic(y)
		f.math.Each(x, func(i int, x value) {
			switch function {
			case abi.Sigmoid:
				f.b.Copy(x, y.At(i))
			case abi.Tanh:
				f.b.Do(amdgpu.VFmaF32, x, y.At(i), amdgpu.Float(2), amdgpu.Float(-1))
			default:
				f.b.Do(amdgpu.VMulF32, x, y.At(i), x)
			}
		})
	})
	switch function {
	case abi.Geluscaling:
		f.math.Apply(amdgpu.VMulF32, f.patch.Results, f.p)
	case abi.Tanh:
		f.math.Apply(amdgpu.VMulF32, f.patch.Results, f.q)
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
func (f *Finisher) geluExponent(y, x, linear value) {
	f.b.Do(amdgpu.VMulF32, y, x, x)
	f.b.Do(amdgpu.VFmaF32, y, y, amdgpu.Float(-math.Log2E*geluCubic), linear)
	f.b.Do(amdgpu.VMulF32, y, y, x)
}

// logistic replaces each y by 1 / (1 + 2^y).
func (f *Finisher) logistic(run value) {
	f.math.Each(run, func(_ int, y value) { f.b.Do(amdgpu.VExp2, y, y) })
	f.math.Apply(amdgpu.VAddF32, run, amdgpu.Float(1))
	f.math.Each(run, func(_ int, y value) { f.b.Do(amdgpu.VRecip, y, y) })
}

// applyGradient multiplies by Gelu's derivative at E: s + x s (1 - s) y', for the logistic value s of y.
func (f *Finisher) applyGradient() stage {
	chosen := f.args.Load(abi.ArgActivation)
	w, _ := f.openE()
	return func() {
		f.b.If(amdgpu.SEqual, chosen, number(f.args.ABI.ActivationNumbers[abi.Dgelu]), func() {
			linear := f.b.Value(amdgpu.VMov, amdgpu.Float(-math.Log2E*geluLinear))
			slope := f.b.Value(amdgpu.VMov, amdgpu.Float(geluLinear))
			done := 0
			inGroups(f.load(w), func(at value) {
				s := f.b.Vectors(at.Len())
				f.math.Each(s, func(i int, y value) { f.geluExponent(y, at.At(i), linear) })
				f.logistic(s)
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
