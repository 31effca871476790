package gemm

import "rules_rocm/generator/internal/amdgpu"

// Under LocalSplitU, several threads share a tile's K. Where the relay cannot serve, they add up their sums through LDS
// patch by patch. The first of each set takes the total, and the others have nothing to store.

// accessWords is the widest access that divides a run of registers.
func accessWords(run value) int { return amdgpu.PowerOfTwoIn(run.Len(), maxAccessBytes/wordBytes) }

// skipUnlessStoring sends away the waves whose threads all gave their sums to others.
func (e *emitter) skipUnlessStoring(to amdgpu.Label) {
	if e.spec.LocalSplitU > 1 {
		e.b.JumpIf(amdgpu.SAtLeast, e.b.Value(amdgpu.VFirstLane, e.b.Entry.Thread), number(e.layout.resultThreads()), to)
	}
}

// splitsWave reports whether one wave holds both threads that store and threads that do not.
func (l *layout) splitsWave() bool { return l.resultThreads()%l.arch.WavefrontSize != 0 }

// sumLocally leaves the total of run in the first threads, and sends the waves without any to skip.
func (e *resultLoop) sumLocally(run value, skip amdgpu.Label) {
	if e.spec.LocalSplitU == 1 {
		return
	}
	start, width, givers := e.layout.vectorBytes(), accessWords(run), e.layout.threads-e.layout.resultThreads()
	e.emitter.ldsUsed = max(e.emitter.ldsUsed, start+givers*run.Len()*wordBytes)
	each := func(run, address value, giver int, access func(bytes int, data, address value, offset int)) {
		for first := 0; first < run.Len(); first += width {
			access(width*wordBytes, run.Slice(first, width), address, start+(first*givers+giver*width)*wordBytes)
		}
	}
	e.b.Sync()
	giver := e.b.Value(amdgpu.VAdd, number(-e.layout.resultThreads()), e.b.Entry.Thread)
	e.b.KeepLanes(number(-1), giver)
	each(run, e.b.LaneScaleAdd(giver, width*wordBytes, value{}), 0, e.b.WriteLDS)
	e.b.AllLanes()
	e.b.Sync()
	e.emitter.skipUnlessStoring(skip)
	address := e.b.LaneScaleAdd(e.b.OrZero(e.b.ThreadDigit(1, e.layout.resultThreads())), width*wordBytes, value{})
	for share := range e.spec.LocalSplitU - 1 {
		other := e.b.Vectors(run.Len())
		each(other, address, share*e.layout.resultThreads(), e.b.ReadLDS)
		e.summing.AddRun(run, other)
	}
}
