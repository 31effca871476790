package epilogue

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
	"rules_rocm/generator/internal/logic"
)

// Options is what shapes GEMM's own epilogue.
type Options struct {
	Problem                *logic.ProblemType
	CacheC, CacheD, CacheE amdgpu.Cache
	AddsToD                bool         // atomically; a kernel before this one has put beta x C there
	ScaledOnLoad           [2]bool      // the sums already hold A's or B's scalar scale
	KeepsColumns           bool         // the offsets of a patch's columns in D stay in scalar registers from patch to patch
	Waves                  func() value // emits the count of the launch's waves that have results
}

// Finisher turns complete sums into D.
type Finisher struct {
	b       *amdgpu.Builder
	args    *tiling.Arguments
	patch   *Patch
	options Options
	problem *logic.ProblemType
	math    numeric.Arithmetic
	stages  []stage

	vectorBytes int // of LDS that the stages so far have taken

	c, d        tiling.Matrix
	alpha, beta value
	factorDim   value
	p, q        value // the activation's arguments
	amax        value // each lane's greatest magnitude so far
}

// stage emits the work on one patch.
type stage func()

// NewFinisher emits what a tile needs ahead of its patches.
func NewFinisher(patch *Patch, options Options) *Finisher {
	p := options.Problem
	f := &Finisher{b: patch.B, args: patch.Args, patch: patch, options: options, problem: p, math: numeric.In(patch.B, p.ComputeDataType.Format())}
	f.d, f.alpha = matrixD(f.args), f.args.Load(abi.ArgAlpha)
	readsC := p.UseBeta && !options.AddsToD
	if readsC {
		f.c, f.beta = f.args.Matrix(abi.ArgC, abi.ArgStridesC), f.args.Load(abi.ArgBeta)
	}
	if f.args.Has(abi.ArgFactorDim) {
		f.factorDim = f.args.Load(abi.ArgFactorDim)
	}
	inputScales, alphaVector, bias := vectorDirections(p)
	f.stageIf(true, f.scaleByAlpha)
	f.stageIf(inputScales != 0, f.scaleByInputVectors)
	f.stageIf(alphaVector != 0, f.scaleByAlphaVector)
	f.stageIf(readsC, f.addC)
	f.stageIf(bias != 0, f.addBias)
	f.stageIf(p.UseE && !p.Gradient, f.storeE)
	f.stageIf(p.HasActivation() && !p.Gradient, f.activate)
	f.stageIf(p.HasActivation() && p.Gradient && p.UseE, f.applyGradient)
	f.stageIf(p.OutputAmaxD, f.trackAmax)
	f.stageIf(p.UseScaleCD, f.scaleForD)
	f.stageIf(p.UseBias != 0 && p.Gradient && p.BiasSrc == "D", f.storeForReduction)
	f.stageIf(true, f.storeD)
	return f
}

// matrixD loads the arguments of the real D, where the launch may have a workspace in its usual place.
func matrixD(args *tiling.Arguments) tiling.Matrix {
	if args.Has(abi.ArgFinalD) {
		return args.Matrix(abi.ArgFinalD, abi.ArgStridesD)
	}
	return args.Matrix(abi.ArgD, abi.ArgStridesD)
}

// stageIf emits a stage's set-up, and keeps the stage for the patches.
func (f *Finisher) stageIf(wanted bool, setUp func() stage) {
	if wanted {
		f.stages = append(f.stages, setUp())
	}
}

// Run finishes the current patch.
func (f *Finisher) Run() {
	for _, run := range f.stages {
		run()
	}
}

// scaled multiplies a scalar by those that the given pointers, if not null, point at.
func (f *Finisher) scaled(x value, pointers ...abi.Argument) value {
	if len(pointers) == 0 {
		return x
	}
	math, loaded := f.math, make([]value, len(pointers))
	for i, a := range pointers {
		loaded[i] = f.args.Load(a)
	}
	product := f.b.Vectors(math.Words())
	f.b.Copy(product, x)
	for _, pointer := range loaded {
		f.b.IfGiven(pointer, func() {
			factor := f.b.Scalars(math.Words())
			f.b.ScalarLoad(factor, pointer, number(0))
			f.b.Do(math.Mul, product, factor, product)
		})
	}
	return product
}

func (f *Finisher) scaleByAlpha() stage {
	var scales []abi.Argument
	for side, scale := range []abi.Argument{abi.ArgScaleA, abi.ArgScaleB} {
		if f.problem.UseScaleAB == logic.ScaleScalar && !f.options.ScaledOnLoad[side] {
			scales = append(scales, scale)
		}
	}
	alpha := f.scaled(f.alpha, scales...)
	return func() {
		f.patch.Convert.ChangeKind(f.patch.Results, f.problem.DataType.Format().Widened(), f.math.Format)
		scale := func() { f.math.Scale(f.patch.Results, alpha) }
		// Alpha is most often 1, and the test for that costs two instructions.
		if len(scales) == 0 && f.math.Format == element.F32 && f.patch.elements() > 2 {
			f.b.If(amdgpu.SNotEqual, alpha, amdgpu.Float(1), scale)
		} else {
			scale()
		}
	}
}

func (f *Finisher) addC() stage {
	wanted, beta, c := f.math.Magnitude(f.beta), f.beta, Window{}
	// With beta zero, C may hold anything or be null.
	f.b.SetUpIf(amdgpu.SNotEqual, wanted, number(0), func() {
		if f.problem.UseScaleCD {
			beta = f.scaled(beta, abi.ArgScaleC)
		}
		c = f.patch.openMatrix(f.c, f.problem.DestDataType.Format(), f.options.CacheC)
	})
	return func() {
		f.b.If(amdgpu.SNotEqual, wanted, number(0), func() {
			values := f.load(c)
			f.math.Each(f.patch.Results, func(i int, x value) { f.math.AddProduct(x, beta, f.math.Element(values, i)) })
		})
	}
}

// openE also returns a word that is zero if the caller gave no E.
func (f *Finisher) openE() (Window, value) {
	m := f.args.Matrix(abi.ArgE, abi.ArgStridesE)
	given := f.b.Value(amdgpu.SOr, m.Pointer.At(0), m.Pointer.At(1))
	f.b.Advance(m.Pointer, f.b.Product(f.patch.Work.Batch, m.Strides.At(1)), f.problem.DataTypeE.Format().Bytes(1))
	return f.patch.openUnbounded(m.Pointer, m.Strides.At(0), f.problem.DataTypeE.Format(), f.options.CacheE), given
}

// screensD reports whether the results are screened for NaNs before they are rounded for D.
func (f *Finisher) screensD() bool {
	return f.math.Format == element.F32 && f.patch.Convert.Screens(f.patch.elements(), f.problem.DestDataType.Format())
}

// load reads the patch's part of a matrix. The screen takes in the lanes past the matrix too, so it needs values there.
func (f *Finisher) load(w Window) value { return f.patch.loadMatrix(w, f.math.Format, f.screensD()) }

func (f *Finisher) store(w Window, mode numeric.Rounding) {
	f.patch.StoreMatrix(w, f.patch.Results, func(run value) (value, int) { return f.patch.Convert.EncodeToStore(run, f.math.Format, w.format, mode) })
}

func (f *Finisher) storeE() stage {
	w, given := f.openE()
	return func() { f.b.If(amdgpu.SNotEqual, given, number(0), func() { f.store(w, numeric.ToNearest) }) }
}

func (f *Finisher) scaleForD() stage {
	pointer, scale := f.args.Load(abi.ArgScaleD), value{}
	f.b.SetUpIf(amdgpu.SNotEqual64, pointer, number(0), func() {
		scale = f.b.Scalars(f.math.Words())
		f.b.ScalarLoad(scale, pointer, number(0))
	})
	return func() { f.b.IfGiven(pointer, func() { f.math.Apply(f.math.Mul, f.patch.Results, scale) }) }
}

// storeForReduction leaves the unrounded results in the workspace, where another kernel sums them into the bias gradient.
func (f *Finisher) storeForReduction() stage {
	pointer := f.args.Load(abi.ArgBias)
	given := f.b.Value(amdgpu.SOr, pointer.At(0), pointer.At(1))
	w := f.patch.OpenPacked(pointer, f.patch.Work.Batch, f.math.Format)
	return func() {
		f.b.If(amdgpu.SNotEqual, given, number(0), func() { f.patch.StoreMatrix(w, f.patch.Results, nil) })
	}
}

func (f *Finisher) storeD() stage {
	w := f.patch.openMatrix(f.d, f.problem.DestDataType.Format(), f.options.CacheD)
	if f.options.AddsToD {
		return func() { f.patch.AddToMatrix(w) }
	}
	if f.options.KeepsColumns {
		w.columns = f.patch.columnOffsets(w)
	}
	return func() {
		mode := f.patch.Convert.RoundingTo(w.format)
		if f.screensD() {
			f.patch.Convert.TameNaNs(f.patch.Results)
			mode = numeric.Screened
		}
		f.store(w, mode)
	}
}
