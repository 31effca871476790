package gemm

import "rules_rocm/generator/internal/amdgpu"

// Under LocalSplitU, several threads share a tile's K. They add up their sums through LDS;
// the first of each set takes the total, and the others have nothing to store.

// accessWords is the widest access that divides a run of registers.
func accessWords(run value) int { return powerOfTwoIn(run.Len(), maxAccessBytes/wordBytes) }

// skipUnlessStoring sends away the waves whose threads all gave their sums to others.
func (e *emitter) skipUnlessStoring(to amdgpu.Label) {
	if e.LocalSplitU > 1 {
		e.JumpIf(amdgpu.SAtLeast, e.Value(amdgpu.VFirstLane, e.entry.Thread), number(e.resultThreads()), to)
	}
}

// splitsWave reports whether one wave holds both threads that store and threads that do not.
func (l *layout) splitsWave() bool { return l.resultThreads()%l.arch.WavefrontSize != 0 }

// sumLocally leaves the total of run in the first threads, and sends the waves without any to skip.
func (e *epilogue) sumLocally(run value, skip amdgpu.Label) {
	if e.LocalSplitU == 1 {
		return
	}
	width, givers := accessWords(run), e.threads-e.resultThreads()
	e.ldsUsed = max(e.ldsUsed, givers*run.Len()*wordBytes)
	each := func(run, address value, giver int, access func(bytes int, data, address value, offset int)) {
		for first := 0; first < run.Len(); first += width {
			access(width*wordBytes, run.Slice(first, width), address, (first*givers+giver*width)*wordBytes)
		}
	}
	e.sync()
	giver := e.Value(amdgpu.VAdd, number(-e.resultThreads()), e.entry.Thread)
	e.keepLanes(number(-1), giver)
	each(run, e.LaneScaleAdd(giver, width*wordBytes, value{}), 0, e.WriteLDS)
	e.allLanes()
	e.sync()
	e.skipUnlessStoring(skip)
	address := e.LaneScaleAdd(e.orZero(e.threadDigit(1, e.resultThreads())), width*wordBytes, value{})
	for share := range e.LocalSplitU - 1 {
		other := e.Vectors(run.Len())
		each(other, address, share*e.resultThreads(), e.ReadLDS)
		e.summing().addRun(run, other)
	}
}
