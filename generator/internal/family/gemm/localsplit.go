package gemm

import "rules_rocm/generator/internal/amdgpu"

// Under LocalSplitU, several waves share a tile's K. They add up their sums through LDS;
// the first of each set takes the total, and the others have nothing to store.

func (l *layout) resultThreads() int { return l.threads / l.LocalSplitU }

// accessWords is the widest access that divides a run of registers.
func accessWords(run value) int { return powerOfTwoIn(run.Len(), maxAccessBytes/wordBytes) }

// localPart is the share of K that the wave had, or no value without LocalSplitU.
func (e *emitter) localPart() value {
	if e.LocalSplitU == 1 {
		return value{}
	}
	return e.Value(amdgpu.VFirstLane, e.threadDigit(e.resultThreads(), e.LocalSplitU))
}

// sumLocally leaves the total of run in the first waves, and sends the others to skip.
func (e *epilogue) sumLocally(run value, skip amdgpu.Label) {
	if e.LocalSplitU == 1 {
		return
	}
	width, shareBytes := accessWords(run), e.resultThreads()*run.Len()*wordBytes
	e.ldsUsed = max(e.ldsUsed, (e.LocalSplitU-1)*shareBytes)
	each := func(run, address value, start int, access func(bytes int, data, address value, offset int)) {
		for first := 0; first < run.Len(); first += width {
			access(width*wordBytes, run.Slice(first, width), address, start+first*wordBytes*e.resultThreads())
		}
	}
	address := e.LaneScaleAdd(e.threadDigit(1, e.resultThreads()), width*wordBytes, value{})
	e.Barrier()
	e.If(amdgpu.SNotEqual, e.part, number(0), func() {
		start := e.Scale(e.Value(amdgpu.SSub, e.part, number(1)), shareBytes)
		each(run, e.Value(amdgpu.VAdd, start, address), 0, e.WriteLDS)
		e.Barrier()
		e.Jump(skip)
	})
	e.Barrier()
	for share := range e.LocalSplitU - 1 {
		other := e.Vectors(run.Len())
		each(other, address, share*shareBytes, e.ReadLDS)
		e.summing().addRun(run, other)
	}
}
