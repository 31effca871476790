package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
)

// writesSlices reports whether a launch may split K and leave the sum to a conversion kernel.
func (l *layout) writesSlices() bool {
	switch l.spec.Accumulation {
	case abi.AccumulateMultipleBuffer, abi.AccumulateSingleBuffer:
		return !l.spec.Problem.OutputAmaxD
	case abi.AccumulateStreamK:
		return l.spec.StreamK > 1
	}
	return false
}

// sliceWriter puts a slice's sums in the workspace, where the conversion kernel expects them.
type sliceWriter struct {
	b      *amdgpu.Builder
	loop   *resultLoop
	window epilogue.Window
	alpha  value
}

func (e *resultLoop) newSliceWriter() *sliceWriter {
	s, w := &sliceWriter{b: e.b, loop: e}, e.work
	e.b.SetUpIf(amdgpu.SGreater, w.Slices, number(1), func() {
		workspace, index := e.args.Load(abi.ArgD), w.Batch
		if e.spec.Accumulation == abi.AccumulateSingleBuffer {
			s.alpha = e.args.Load(abi.ArgAlpha)
		} else {
			index = e.b.Value(amdgpu.SAdd, e.b.Value(amdgpu.SMul, w.Slice, w.Grid.Batches), w.Batch)
		}
		s.window = e.patch.OpenPacked(workspace, index, e.layout.sum)
	})
	return s
}

func (s *sliceWriter) patch() {
	s.b.If(amdgpu.SGreater, s.loop.work.Slices, number(1), func() {
		if s.alpha.Valid() {
			s.loop.summing.Apply(s.loop.summing.Mul, s.loop.patch.Results, s.alpha)
			s.loop.patch.AddToMatrix(s.window)
		} else {
			s.loop.patch.StoreMatrix(s.window, s.loop.patch.Results, nil)
		}
		s.b.Jump(s.loop.next)
	})
}

func (s *sliceWriter) after() {}

// slots is a run of places in the workspace, each for one tile's partial sums, laid out patch by patch as the threads hold it.
// The dies' caches are separate, so every access goes past them.
type slots struct {
	b          *amdgpu.Builder
	loop       *resultLoop
	descriptor value
	lane       value
}

func (l *layout) slotBytes() int {
	return l.spec.extent(0) * l.spec.extent(1) * l.sumWords() * wordBytes
}

func (e *resultLoop) openSlots(workspace, first, count value) *slots {
	e.b.Add64(workspace, e.b.Product(first, number(e.layout.slotBytes())))
	return &slots{
		b: e.b, loop: e,
		descriptor: e.b.Descriptor(workspace, e.b.Scale(count, e.layout.slotBytes())),
		lane:       e.b.LaneScaleAdd(e.b.ThreadDigit(1, e.layout.resultThreads()), accessWords(e.patch.Results)*wordBytes, value{}),
	}
}

// patchStart is the offset of the current patch in a slot.
func (s *slots) patchStart() value {
	return s.b.Value(amdgpu.SMul, s.loop.counter, number(s.loop.layout.slotBytes()/s.loop.cut.count()))
}

func (s *slots) each(run, start value, access func(bytes int, data value, at amdgpu.BufferAddress)) {
	width := accessWords(run)
	for first := 0; first < run.Len(); first += width {
		at := amdgpu.BufferAddress{Descriptor: s.descriptor, Lane: s.lane, Wave: start, Cache: amdgpu.Coherent}
		if first > 0 {
			at.Wave = s.b.Value(amdgpu.SAdd, start, number(first*wordBytes*s.loop.layout.resultThreads()))
		}
		access(width*wordBytes, run.Slice(first, width), at)
	}
}

func (s *slots) deposit(slot value) {
	s.each(s.loop.patch.Results, s.b.Value(amdgpu.SAdd, s.patchStart(), s.b.Scale(slot, s.loop.layout.slotBytes())), s.b.Store)
}

// collect adds every slot to the results, in order. Several are in flight at once; those past the limit read as zero.
func (s *slots) collect() {
	start := s.patchStart()
	again := s.b.Here()
	parts := make([]value, max(1, epilogue.MaxPatchWords/s.loop.patch.Results.Len()))
	for i := range parts {
		parts[i] = s.b.Vectors(s.loop.patch.Results.Len())
		s.each(parts[i], start, s.b.Load)
		s.b.Do(amdgpu.SAdd, start, start, number(s.loop.layout.slotBytes()))
	}
	for _, part := range parts {
		s.loop.summing.AddRun(s.loop.patch.Results, part)
	}
	s.b.JumpIf(amdgpu.SLess, start, amdgpu.DescriptorLimit(s.descriptor), again)
}

// lastArriver sums a split K within the kernel. Every wave deposits its patches, and of the waves
// with the same part of a tile, the last to arrive goes round again to add them up and finish.
type lastArriver struct {
	b        *amdgpu.Builder
	loop     *resultLoop
	slots    *slots
	counters value
}

func (e *resultLoop) newLastArriver() *lastArriver {
	w := e.work
	workspace, synchronizer := e.args.Load(abi.ArgD), e.args.Load(abi.ArgSynchronizer)
	if w.Group != nil {
		e.emitter.tiler.ShareGroupMemory(w.Group, workspace, synchronizer, e.layout.slotBytes())
	}
	counterBytes := e.layout.resultWaves() * wordBytes
	e.b.Add64(synchronizer, e.b.Scale(w.Serial, counterBytes))
	e.secondRound = e.b.Value(amdgpu.SMov, number(0))
	return &lastArriver{
		b: e.b, loop: e,
		slots:    e.openSlots(workspace, e.b.Value(amdgpu.SMul, w.Serial, w.Slices), w.Slices),
		counters: e.b.Descriptor(synchronizer, number(counterBytes)),
	}
}

func (a *lastArriver) patch() {
	a.b.If(amdgpu.SGreater, a.loop.work.Slices, number(1), func() {
		a.b.If(amdgpu.SEqual, a.loop.secondRound, number(0), func() {
			a.slots.deposit(a.loop.work.Slice)
			a.b.Jump(a.loop.next)
		})
		a.b.Copy(a.loop.patch.Results, number(0))
		a.slots.collect()
	})
}

func (a *lastArriver) after() {
	a.b.JumpIf(amdgpu.SEqual, a.loop.work.Slices, number(1), a.loop.done)
	a.b.JumpIf(amdgpu.SNotEqual, a.loop.secondRound, number(0), a.loop.done)
	wave := a.b.Weighted(a.b.ThreadDigit(a.loop.layout.arch.WavefrontSize, a.loop.layout.resultWaves()), wordBytes, value{})
	a.b.FirstLaneOnly()
	epilogue.ExitUnlessLast(a.b, amdgpu.BufferAddress{Descriptor: a.counters, Lane: wave}, a.loop.work.Slices, a.loop.done)
	a.b.AllLanes()
	a.b.Copy(a.loop.secondRound, number(1))
	a.b.Copy(a.loop.counter, number(0))
	a.b.Jump(a.loop.head)
}
