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

// newSliceWriter puts a slice's sums in the workspace, where the conversion kernel expects them.
func (e *resultLoop) newSliceWriter() combiner {
	w, window, alpha := e.work, epilogue.Window{}, value{}
	e.b.SetUpIf(amdgpu.SGreater, w.Slices, number(1), func() {
		workspace, index := e.args.Load(abi.ArgD), w.Batch
		if e.spec.Accumulation == abi.AccumulateSingleBuffer {
			alpha = e.args.Load(abi.ArgAlpha)
		} else {
			index = e.b.Value(amdgpu.SAdd, e.b.Value(amdgpu.SMul, w.Slice, w.Grid.Batches), w.Batch)
		}
		window = e.patch.OpenPacked(workspace, index, e.layout.sum)
	})
	patch := func() {
		e.b.If(amdgpu.SGreater, e.work.Slices, number(1), func() {
			if alpha.Valid() {
				e.summing.Apply(e.summing.Mul, e.patch.Results, alpha)
				e.patch.AddToMatrix(window)
			} else {
				e.patch.StoreMatrix(window, e.patch.Results, nil)
			}
			e.b.Jump(e.next)
		})
	}
	return combiner{patch, func() {}}
}

// slots is a run of places in the workspace, each for one tile's partial sums, laid out patch by patch as the threads hold it.
// The dies' caches are separate, so every access goes past them.
type slots struct {
	b          *amdgpu.Builder
	loop       *resultLoop
	descriptor value
	lane       value
}

func (l *layout) slotBytes() int { return l.sum.Bytes(l.spec.extent(0) * l.spec.extent(1)) }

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
	return s.b.Value(amdgpu.SMul, s.loop.counter, number(s.loop.layout.slotBytes()/s.loop.supply.cut.count()))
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

// newLastArriver sums a split K within the kernel. Every wave deposits its patches, and of the waves
// with the same part of a tile, the last to arrive goes round again to add them up and finish.
func (e *resultLoop) newLastArriver() combiner {
	w := e.work
	workspace, synchronizer := e.args.Load(abi.ArgD), e.args.Load(abi.ArgSynchronizer)
	if w.Group != nil {
		e.emitter.tiler.ShareGroupMemory(w.Group, workspace, synchronizer, e.layout.slotBytes())
	}
	counterBytes := e.layout.resultWaves() * wordBytes
	e.b.Add64(synchronizer, e.b.Scale(w.Serial, counterBytes))
	e.secondRound = e.b.Value(amdgpu.SMov, number(0))
	slots := e.openSlots(workspace, e.b.Value(amdgpu.SMul, w.Serial, w.Slices), w.Slices)
	counters := e.b.Descriptor(synchronizer, number(counterBytes))
	patch := func() {
		e.b.If(amdgpu.SGreater, w.Slices, number(1), func() {
			e.b.If(amdgpu.SEqual, e.secondRound, number(0), func() {
				slots.deposit(w.Slice)
				e.b.Jump(e.next)
			})
			e.b.Copy(e.patch.Results, number(0))
			slots.collect()
		})
	}
	after := func() {
		e.b.JumpIf(amdgpu.SEqual, w.Slices, number(1), e.done)
		e.b.JumpIf(amdgpu.SNotEqual, e.secondRound, number(0), e.done)
		wave := e.b.Weighted(e.b.ThreadDigit(e.layout.arch.WavefrontSize, e.layout.resultWaves()), wordBytes, value{})
		e.b.FirstLaneOnly()
		epilogue.ExitUnlessLast(e.b, amdgpu.BufferAddress{Descriptor: counters, Lane: wave}, w.Slices, e.done)
		e.b.AllLanes()
		e.b.Copy(e.secondRound, number(1))
		e.b.Jump(e.head)
	}
	return combiner{patch, after}
}
