package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
)

// resultLoop takes a tile from the accumulators to the epilogue, one patch at a time.
type resultLoop struct {
	b        *amdgpu.Builder
	spec     *Spec
	layout   *layout
	args     *tiling.Arguments
	emitter  *emitter
	work     *tiling.Work
	summing  numeric.Arithmetic
	cut      cut
	patch    *epilogue.Patch
	finisher *epilogue.Finisher // nil with a fusion

	counter     value
	shift       [2]value // of the patch from the first; no value if always 0
	secondRound value    // set while a wave goes through the patches again; optional

	head, next, done amdgpu.Label
}

// combiner sums a tile whose K was shared between workgroups.
type combiner struct {
	// patch may replace the results by the complete sums, or go to the next patch without finishing them.
	patch func()
	// after runs when the patches are through, and may go back for a second round.
	after func()
}

func (e *emitter) storeResults(w *tiling.Work) {
	loop := &resultLoop{
		b: e.b, spec: e.spec, layout: e.layout, args: e.args, emitter: e, work: w, summing: numeric.In(e.b, e.layout.sum),
		cut: e.layout.cutPatches(), head: e.b.NewLabel(), next: e.b.NewLabel(), done: e.b.NewLabel(),
	}
	loop.patch = &epilogue.Patch{B: e.b, Args: e.args, Convert: e.convert, Work: w, Shape: loop.cut.shape, HasIdleLanes: e.layout.splitsWave()}
	loop.storeBiasSums()
	e.b.Pooled(loop.run)
}

func (e *resultLoop) run() {
	first := [2]value{e.b.OrZero(e.layout.operands[0].resultRow(e.b)), e.b.OrZero(e.layout.operands[1].resultRow(e.b))}
	if e.layout.splitsWave() {
		// Threads that gave their sums away get rows past the tile, which are never stored.
		first[0] = e.b.Weighted(e.b.ThreadDigit(e.layout.resultThreads(), e.spec.LocalSplitU), e.spec.extent(0), first[0])
	}
	e.patch.Results = e.b.Vectors(e.layout.sum.Words(e.cut.elements()))
	e.counter = e.b.Value(amdgpu.SMov, number(0))
	for side := range e.shift {
		if e.cut.shape.Size[side] < len(e.cut.positions[side]) {
			e.shift[side] = e.b.Scalars(1)
			e.b.Declare(e.shift[side])
		}
	}
	combiners := e.newCombiners()
	e.patch.ColumnShift = e.shift[1]
	// A slice for the conversion kernel gets the workspace in place of C and D, and finishes nothing.
	if e.layout.writesSlices() {
		e.b.SetUpIf(amdgpu.SEqual, e.work.Slices, number(1), e.setUpEpilogue)
	} else {
		e.setUpEpilogue()
	}

	e.b.Mark(e.head)
	e.takePatch()
	if e.secondRound.Valid() && e.spec.LocalSplitU > 1 {
		e.b.If(amdgpu.SEqual, e.secondRound, number(0), func() { e.sumLocally(e.patch.Results, e.next) })
	} else {
		e.sumLocally(e.patch.Results, e.next)
	}
	for side, shift := range e.shift {
		if shift.Valid() {
			first[side] = e.b.Value(amdgpu.VAdd, shift, first[side])
		}
	}
	e.patch.MoveTo(first)
	for _, c := range combiners {
		c.patch()
	}
	if e.finisher != nil {
		e.finisher.Run()
	} else {
		e.emitter.fusion.Run()
	}
	e.b.Mark(e.next)
	if e.cut.count() > 1 {
		e.b.Do(amdgpu.SAdd, e.counter, e.counter, number(1))
		e.b.JumpIf(amdgpu.SLess, e.counter, number(e.cut.count()), e.head)
	}
	// Waves without results are through, except that Stream-K's flags need them at a barrier.
	if e.spec.StreamK == 0 {
		e.emitter.skipUnlessStoring(e.done)
	}
	for _, c := range combiners {
		c.after()
	}
	if e.spec.Problem.OutputAmaxD {
		e.finisher.PublishAmax(e.done)
	}
	e.b.Mark(e.done)
}

func (e *resultLoop) setUpEpilogue() {
	if e.emitter.fusion != nil {
		e.emitter.fusion.SetUp(e.patch)
		return
	}
	e.finisher = epilogue.NewFinisher(e.patch, epilogue.Options{
		Problem: &e.spec.Problem, CacheC: e.spec.CacheC, CacheD: e.spec.CacheD, CacheE: e.spec.CacheE,
		AddsToD: e.spec.Accumulation == abi.AccumulateInD, ReopensVectors: e.emitter.economy.reopensVectors,
		ScaledOnLoad: [2]bool{e.layout.operands[0].scalesOnLoad(), e.layout.operands[1].scalesOnLoad()},
		Waves:        func() value { return e.emitter.tiler.Workgroups(e.work.Grid, number(e.layout.resultWaves())) },
	})
}

func (e *resultLoop) newCombiners() []combiner {
	switch {
	case e.spec.Problem.OutputAmaxD || e.spec.Accumulation == abi.AccumulateInD:
		return nil
	case e.spec.Accumulation == abi.AccumulateSingleKernel:
		return []combiner{e.newLastArriver()}
	case e.spec.Accumulation == abi.AccumulateStreamK && e.spec.StreamK == 1:
		return []combiner{e.newFixup()}
	case e.spec.Accumulation == abi.AccumulateStreamK:
		return []combiner{e.newSliceWriter(), e.newFixup()}
	}
	return []combiner{e.newSliceWriter()}
}
