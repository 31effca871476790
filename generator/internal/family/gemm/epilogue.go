package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// epilogue takes a tile from the accumulators to memory, one batch at a time.
type epilogue struct {
	*emitter
	batching
	work *work

	counter value
	results value    // the batch, column by column
	shift   [2]value // of the batch from the first; no value if always 0
	at      [2]value // each lane's first row and column of the batch
	left    value    // rows of the matrix from there on

	secondRound value // set while a wave goes through the batches again; optional

	head, next, done amdgpu.Label
}

// combiner sums a tile whose K was shared between workgroups.
type combiner interface {
	// batch may replace the results by the complete sums, or go to the next batch without finishing them.
	batch()
	// after runs when the batches are through, and may go back for a second round.
	after()
}

func (e *emitter) storeResults(w *work) {
	ep := &epilogue{emitter: e, batching: e.newBatching(), work: w, head: e.NewLabel(), next: e.NewLabel(), done: e.NewLabel()}
	ep.storeBiasSums()
	e.Pooled(ep.run)
}

func (e *epilogue) run() {
	first := [2]value{e.orZero(e.resultRow(e.operands[0])), e.orZero(e.resultRow(e.operands[1]))}
	if e.splitsWave() {
		// Threads that gave their sums away get rows past the tile, which are never stored.
		first[0] = e.weighted(e.threadDigit(e.resultThreads(), e.LocalSplitU), e.extent(0), first[0])
	}
	e.results = e.Vectors(e.elements() * e.sumWords())
	e.counter = e.Value(amdgpu.SMov, number(0))
	for side := range e.shift {
		if e.size[side] < len(e.positions[side]) {
			e.shift[side] = e.Scalars(1)
			e.Declare(e.shift[side])
		}
	}
	combiners := e.newCombiners()
	finisher := e.newFinisher()

	e.Mark(e.head)
	e.takeBatch()
	if e.secondRound.Valid() && e.LocalSplitU > 1 {
		e.If(amdgpu.SEqual, e.secondRound, number(0), func() { e.sumLocally(e.results, e.next) })
	} else {
		e.sumLocally(e.results, e.next)
	}
	for side, shift := range e.shift {
		if e.at[side] = first[side]; shift.Valid() {
			e.at[side] = e.Value(amdgpu.VAdd, shift, first[side])
		}
	}
	e.left = e.Value(amdgpu.VSub, e.work.inside[0], e.at[0])
	for _, c := range combiners {
		c.batch()
	}
	finisher.batch()
	e.Mark(e.next)
	if e.count() > 1 {
		e.Do(amdgpu.SAdd, e.counter, e.counter, number(1))
		e.JumpIf(amdgpu.SLess, e.counter, number(e.count()), e.head)
	}
	// Waves without results are through, except that Stream-K's flags need them at a barrier.
	if e.StreamK == 0 {
		e.skipUnlessStoring(e.done)
	}
	for _, c := range combiners {
		c.after()
	}
	finisher.after()
	e.Mark(e.done)
}

func (e *epilogue) newCombiners() []combiner {
	switch {
	case e.problem.OutputAmaxD || e.Accumulation == abi.AccumulateInD:
		return nil
	case e.Accumulation == abi.AccumulateSingleKernel:
		return []combiner{e.newLastArriver()}
	case e.Accumulation == abi.AccumulateStreamK && e.StreamK == 1:
		return []combiner{e.newFixup()}
	case e.Accumulation == abi.AccumulateStreamK:
		return []combiner{e.newSliceWriter(), e.newFixup()}
	}
	return []combiner{e.newSliceWriter()}
}
