package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// finisher turns complete sums into D. It is a list of stages, each of which sets
// itself up ahead of the batches and returns the code that it runs on each.
type finisher struct {
	*epilogue
	stages []func()
	last   func()

	c, d      matrixArguments
	alpha     value
	beta      value
	factorDim value
}

func (e *epilogue) newFinisher() *finisher {
	f := &finisher{epilogue: e}
	// A slice for the conversion kernel gets the workspace in place of C and D, and finishes nothing.
	if e.writesSlices() {
		e.If(amdgpu.SEqual, e.work.slices, number(1), f.setUp)
	} else {
		f.setUp()
	}
	return f
}

func (f *finisher) setUp() {
	if f.fusion != nil {
		f.stages = []func(){f.fusion.SetUp(Tile{f})}
		return
	}
	p := f.problem
	destination := abi.ArgD
	if f.hasArgument(abi.ArgFinalD) {
		destination = abi.ArgFinalD
	}
	f.d, f.alpha = f.matrixArguments(destination, abi.ArgStridesD), f.argument(abi.ArgAlpha)
	// With atomic additions, a kernel before this one has put beta x C in D.
	readsC := p.UseBeta && f.Accumulation != abi.AccumulateInD
	if readsC {
		f.c, f.beta = f.matrixArguments(abi.ArgC, abi.ArgStridesC), f.argument(abi.ArgBeta)
	}
	if f.hasArgument(abi.ArgFactorDim) {
		f.factorDim = f.argument(abi.ArgFactorDim)
	}
	for _, stage := range []struct {
		wanted bool
		setUp  func() func()
	}{
		{true, f.scaleByAlpha},
		{p.UseScaleAB == logic.ScaleVector, f.vectorStage(f.scaleByInputVectors)},
		{p.UseScaleAlphaVec != 0, f.vectorStage(f.scaleByAlphaVector)},
		{readsC, f.addC},
		{p.UseBias != 0 && !p.Gradient, f.vectorStage(f.addBias)},
		{p.UseE && !p.Gradient, f.storeE},
		{p.HasActivation() && !p.Gradient, f.activate},
		{p.HasActivation() && p.Gradient && p.UseE, f.applyGradient},
		{p.OutputAmaxD, f.trackAmax},
		{p.UseScaleCD, f.scaleForD},
		{p.UseBias != 0 && p.Gradient && !sumsInput(p), f.storeForReduction},
		{true, f.storeD},
	} {
		if stage.wanted {
			f.stages = append(f.stages, stage.setUp())
		}
	}
}

func (f *finisher) batch() {
	for _, stage := range f.stages {
		stage()
	}
}

func (f *finisher) after() {
	if f.last != nil {
		f.last()
	}
}

// scaled multiplies a scalar by those that the given pointers, if not null, point at.
func (f *finisher) scaled(x value, pointers ...abi.Argument) value {
	if len(pointers) == 0 {
		return x
	}
	math, loaded := f.compute(), make([]value, len(pointers))
	for i, a := range pointers {
		loaded[i] = f.argument(a)
	}
	product := f.Vectors(math.words)
	f.Copy(product, x)
	for _, pointer := range loaded {
		f.ifGiven(pointer, func() {
			factor := f.Scalars(math.words)
			f.ScalarLoad(factor, pointer, number(0))
			f.Do(math.mul, product, factor, product)
		})
	}
	return product
}

func (f *finisher) scaleByAlpha() func() {
	var scales []abi.Argument
	for _, o := range f.operands {
		if f.problem.UseScaleAB == logic.ScaleScalar && !o.scalesOnLoad() {
			scales = append(scales, abi.ArgScaleA+abi.Argument(o.index))
		}
	}
	alpha := f.scaled(f.alpha, scales...)
	return func() {
		f.changeKind(f.results, accumulatorType(f.problem), f.problem.ComputeDataType)
		f.compute().apply(f.compute().mul, f.results, alpha)
	}
}

func (f *finisher) addC() func() {
	math := f.compute()
	wanted, beta := math.magnitude(f.beta), f.beta
	if f.problem.UseScaleCD {
		beta = f.scaled(beta, abi.ArgScaleC)
	}
	c := f.openMatrix(f.c, f.problem.DestDataType, f.CacheC)
	return func() {
		// With beta zero, C may hold anything or be null.
		f.If(amdgpu.SNotEqual, wanted, number(0), func() {
			values := f.loadBatch(c)
			math.each(f.results, func(i int, x value) { math.addProduct(x, beta, math.element(values, i)) })
		})
	}
}

// openE also returns a word that is zero if the caller gave no E.
func (f *finisher) openE() (window, value) {
	m := f.matrixArguments(abi.ArgE, abi.ArgStridesE)
	given := f.Value(amdgpu.SOr, m.pointer.At(0), m.pointer.At(1))
	f.Advance(m.pointer, f.Product(f.work.batch, m.strides.At(1)), f.problem.DataTypeE.Bytes())
	return f.open(m.pointer, m.strides.At(0), f.problem.DataTypeE, f.CacheE), given
}

func (f *finisher) store(w window, mode rounding) {
	f.storeBatch(w, func(run value) value { return f.encode(run, w.element, mode) })
}

func (f *finisher) storeE() func() {
	w, given := f.openE()
	return func() { f.If(amdgpu.SNotEqual, given, number(0), func() { f.store(w, toNearest) }) }
}

func (f *finisher) scaleForD() func() {
	math, pointer := f.compute(), f.argument(abi.ArgScaleD)
	scale := f.Scalars(math.words)
	f.ifGiven(pointer, func() { f.ScalarLoad(scale, pointer, number(0)) })
	return func() { f.ifGiven(pointer, func() { math.apply(math.mul, f.results, scale) }) }
}

// storeForReduction leaves the unrounded results in the workspace, where another kernel sums them into the bias gradient.
func (f *finisher) storeForReduction() func() {
	pointer := f.argument(abi.ArgBias)
	given := f.Value(amdgpu.SOr, pointer.At(0), pointer.At(1))
	w := f.openPacked(pointer, f.work.batch, f.problem.ComputeDataType)
	return func() { f.If(amdgpu.SNotEqual, given, number(0), func() { f.storeBatch(w, nil) }) }
}

func (f *finisher) storeD() func() {
	w := f.openMatrix(f.d, f.problem.DestDataType, f.CacheD)
	if f.Accumulation == abi.AccumulateInD {
		return func() { f.addBatch(w) }
	}
	return func() { f.store(w, f.roundingTo(w.element)) }
}
