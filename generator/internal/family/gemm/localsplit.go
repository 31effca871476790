package gemm

import "rules_rocm/generator/internal/amdgpu"

// localSum adds up, through LDS, the batches of the waves that shared a tile's K under LocalSplitU.
// The first of each set of waves takes the sum, and the others skip the rest of the batch.
type localSum struct {
	*epilogue
	part    value // which share of K the wave had
	address value
}

// accessWords is the widest access that divides a batch.
func (e *epilogue) accessWords() int { return powerOfTwoIn(e.results.Len(), maxAccessBytes/wordBytes) }

func (e *epilogue) resultThreads() int { return e.threads / e.LocalSplitU }

func (e *epilogue) newLocalSum() *localSum {
	s := &localSum{epilogue: e}
	if e.LocalSplitU == 1 {
		return s
	}
	part := e.threadDigit(e.resultThreads(), e.LocalSplitU)
	s.part = e.Value(amdgpu.VFirstLane, part)
	// The first waves read where the second write, so they share a place.
	place := e.Value(amdgpu.VMaxSigned, number(0), e.Value(amdgpu.VAdd, number(-1), part))
	s.address = e.LaneScaleAdd(place, s.shareBytes(), e.LaneScaleAdd(e.threadDigit(1, e.resultThreads()), e.accessWords()*wordBytes, value{}))
	e.ldsUsed = max(e.ldsUsed, (e.LocalSplitU-1)*s.shareBytes())
	return s
}

func (s *localSum) shareBytes() int { return s.resultThreads() * s.results.Len() * wordBytes }

func (s *localSum) batch() {
	switch {
	case s.LocalSplitU == 1:
	case s.secondRound.Valid():
		s.If(amdgpu.SEqual, s.secondRound, number(0), s.exchange)
	default:
		s.exchange()
	}
}

func (s *localSum) exchange() {
	width := s.accessWords()
	each := func(run value, access func(bytes int, data, address value, offset int), start int) {
		for first := 0; first < run.Len(); first += width {
			access(width*wordBytes, run.Slice(first, width), s.address, start+first*wordBytes*s.resultThreads())
		}
	}
	s.Barrier()
	s.If(amdgpu.SNotEqual, s.part, number(0), func() { each(s.results, s.WriteLDS, 0) })
	s.Barrier()
	s.JumpIf(amdgpu.SNotEqual, s.part, number(0), s.next)
	for share := range s.LocalSplitU - 1 {
		other := s.Vectors(s.results.Len())
		each(other, s.ReadLDS, share*s.shareBytes())
		s.summing().addRun(s.results, other)
	}
}

// after ends the waves that hold no results, unless they have further tiles to work on.
func (s *localSum) after() {
	if s.LocalSplitU > 1 && s.StreamK == 0 {
		s.JumpIf(amdgpu.SNotEqual, s.part, number(0), s.done)
	}
}
