package gemm

import (
	"cmp"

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
	supply   supply
	patch    *epilogue.Patch
	finisher *epilogue.Finisher // nil with a fusion

	counter     value    // the patch's number
	shift       [2]value // of the patch from the first; no value if always 0
	secondRound value    // set while a wave goes through the patches again; optional

	head, next, done amdgpu.Label
}

// supply is where a thread's patches come from: its own sums, or the relay.
type supply struct {
	cut cut
	// start takes each lane's first row and column of sums. It returns those of its first patch, and what fetches the n-th.
	start func(held [2]value) (first [2]value, take func(n int))
	// isShared says that under LocalSplitU several threads have the same patches, whose sums are still to be added.
	isShared bool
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
		head: e.b.NewLabel(), next: e.b.NewLabel(), done: e.b.NewLabel(),
	}
	if r := e.layout.planRelay(); r != nil {
		loop.supply = loop.relayed(r)
	} else {
		loop.supply = supply{cut: e.layout.cutPatches(e.economy.scalars.patchColumns), start: loop.startOwnPatches, isShared: e.spec.LocalSplitU > 1}
	}
	loop.patch = epilogue.NewPatch(e.args, e.convert, w, loop.supply.cut.shape)
	loop.storeBiasSums()
	e.b.Pooled(loop.run)
}

func (e *resultLoop) run() {
	first, take := e.supply.start([2]value{e.b.OrZero(e.layout.operands[0].resultRow(e.b)), e.b.OrZero(e.layout.operands[1].resultRow(e.b))})
	e.patch.Results = e.b.Vectors(e.layout.sum.Words(e.supply.cut.elements()))
	e.counter = e.b.Scalars(1)
	for side := range e.shift {
		if e.supply.cut.shape.Size[side] < len(e.supply.cut.positions[side]) {
			e.shift[side] = e.b.Scalars(1)
			e.b.Declare(e.shift[side])
		}
	}
	combiners := e.newCombiners()
	// A slice for the conversion kernel gets the workspace in place of C and D, and finishes nothing.
	if e.layout.writesSlices() {
		e.b.SetUpIf(amdgpu.SEqual, e.work.Slices, number(1), e.setUpEpilogue)
	} else {
		e.setUpEpilogue()
	}

	e.b.Mark(e.head)
	prepare := func(n int) {
		take(n)
		e.namePatch(n)
	}
	e.b.Repeat(e.supply.cut.count(), prepare, func() { e.finishPatch(first, combiners) })
	// Waves without results are through, except that Stream-K's flags need them at a barrier.
	if e.spec.StreamK == 0 && e.supply.isShared {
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

// finishPatch takes the current patch to memory. first is each lane's first row and column of all.
func (e *resultLoop) finishPatch(first [2]value, combiners []combiner) {
	if e.supply.isShared {
		e.b.If(amdgpu.SEqual, cmp.Or(e.secondRound, number(0)), number(0), func() { e.sumLocally(e.patch.Results, e.next) })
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
}

// vectorBytes is the LDS that the epilogue keeps for the bias and the scales. Sums that pass through LDS lie after it.
func (l *layout) vectorBytes() int {
	return epilogue.VectorBytes(&l.spec.Problem, [2]int{l.spec.extent(0), l.spec.extent(1)})
}

func (e *resultLoop) setUpEpilogue() {
	if e.emitter.fusion != nil {
		e.emitter.fusion.SetUp(e.patch)
		return
	}
	e.finisher = epilogue.NewFinisher(e.patch, epilogue.Options{
		Problem: &e.spec.Problem, CacheC: e.spec.CacheC, CacheD: e.spec.CacheD, CacheE: e.spec.CacheE,
		AddsToD: e.spec.Accumulation == abi.AccumulateInD, KeepsColumns: e.emitter.economy.scalars.keepsColumns,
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
