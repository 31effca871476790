package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// writesSlices reports whether a launch may split K and leave the sum to a conversion kernel.
func (l *layout) writesSlices() bool {
	switch l.Accumulation {
	case abi.AccumulateMultipleBuffer, abi.AccumulateSingleBuffer:
		return !l.Problem.OutputAmaxD
	case abi.AccumulateStreamK:
		return l.StreamK > 1
	}
	return false
}

// sliceWriter puts a slice's sums in the workspace, where the host's conversion kernel expects them.
type sliceWriter struct {
	*epilogue
	window window
	alpha  value
}

func (e *epilogue) newSliceWriter() *sliceWriter {
	s, w := &sliceWriter{epilogue: e}, e.work
	e.If(amdgpu.SGreater, w.slices, number(1), func() {
		workspace, index := e.argument(abi.ArgD), w.batch
		if e.Accumulation == abi.AccumulateSingleBuffer {
			s.alpha = e.argument(abi.ArgAlpha)
		} else {
			index = e.Value(amdgpu.SAdd, e.Value(amdgpu.SMul, w.slice, w.grid.batch), w.batch)
		}
		s.window = e.openPacked(workspace, index, accumulatorType(e.problem))
	})
	return s
}

func (s *sliceWriter) batch() {
	s.If(amdgpu.SGreater, s.work.slices, number(1), func() {
		if s.alpha.Valid() {
			s.compute().apply(s.compute().mul, s.results, s.alpha)
			s.addBatch(s.window)
		} else {
			s.storeBatch(s.window, nil)
		}
		s.Jump(s.next)
	})
}

func (s *sliceWriter) after() {}

// slots is a run of whole tiles in the workspace, each laid out batch by batch as the threads hold it.
// The dies' caches are separate, so every access goes past them.
type slots struct {
	*epilogue
	descriptor value
	lane       value
}

func (l *layout) slotBytes() int { return l.extent(0) * l.extent(1) * l.sumWords() * wordBytes }

func (e *epilogue) openSlots(workspace, first, count value) *slots {
	e.Add64(workspace, e.Product(first, number(e.slotBytes())))
	return &slots{
		epilogue:   e,
		descriptor: e.Descriptor(workspace, e.Scale(count, e.slotBytes())),
		lane:       e.LaneScaleAdd(e.threadDigit(1, e.resultThreads()), accessWords(e.results)*wordBytes, value{}),
	}
}

// batchStart is the offset of the current batch in a slot.
func (s *slots) batchStart() value {
	return s.Value(amdgpu.SMul, s.counter, number(s.slotBytes()/s.count()))
}

func (s *slots) each(run, start value, access func(bytes int, data value, at amdgpu.BufferAddress)) {
	width := accessWords(run)
	for first := 0; first < run.Len(); first += width {
		at := amdgpu.BufferAddress{Descriptor: s.descriptor, Lane: s.lane, Wave: start, Cache: amdgpu.Coherent}
		if first > 0 {
			at.Wave = s.Value(amdgpu.SAdd, start, number(first*wordBytes*s.resultThreads()))
		}
		access(width*wordBytes, run.Slice(first, width), at)
	}
}

func (s *slots) deposit(slot value) {
	s.each(s.results, s.Value(amdgpu.SAdd, s.batchStart(), s.Scale(slot, s.slotBytes())), s.Store)
}

// collect adds every slot to the results, in order. Several are in flight at once; those past the limit read as zero.
func (s *slots) collect() {
	start := s.batchStart()
	again := s.Here()
	parts := make([]value, max(1, maxBatchWords/s.results.Len()))
	for i := range parts {
		parts[i] = s.Vectors(s.results.Len())
		s.each(parts[i], start, s.Load)
		s.Do(amdgpu.SAdd, start, start, number(s.slotBytes()))
	}
	for _, part := range parts {
		s.summing().addRun(s.results, part)
	}
	s.JumpIf(amdgpu.SLess, start, amdgpu.DescriptorLimit(s.descriptor), again)
}

// lastArriver sums a split K within the kernel. Every wave deposits its batches, and of the waves
// with the same part of a tile, the last to arrive goes round again to add them up and finish.
type lastArriver struct {
	*slots
	counters value
}

func (e *epilogue) newLastArriver() *lastArriver {
	w := e.work
	workspace, synchronizer := e.argument(abi.ArgD), e.argument(abi.ArgSynchronizer)
	if w.group != nil {
		e.shareGroupMemory(w.group, workspace, synchronizer)
	}
	counterBytes := e.resultWaves() * wordBytes
	e.Add64(synchronizer, e.Scale(w.serial, counterBytes))
	e.secondRound = e.Value(amdgpu.SMov, number(0))
	return &lastArriver{
		slots:    e.openSlots(workspace, e.Value(amdgpu.SMul, w.serial, w.slices), w.slices),
		counters: e.Descriptor(synchronizer, number(counterBytes)),
	}
}

func (a *lastArriver) batch() {
	a.If(amdgpu.SGreater, a.work.slices, number(1), func() {
		a.If(amdgpu.SEqual, a.secondRound, number(0), func() {
			a.deposit(a.work.slice)
			a.Jump(a.next)
		})
		a.Copy(a.results, number(0))
		a.collect()
	})
}

func (a *lastArriver) after() {
	a.JumpIf(amdgpu.SEqual, a.work.slices, number(1), a.done)
	a.JumpIf(amdgpu.SNotEqual, a.secondRound, number(0), a.done)
	wave := a.weighted(a.threadDigit(a.arch.WavefrontSize, a.resultWaves()), wordBytes, value{})
	a.firstLaneOnly()
	a.exitUnlessLast(amdgpu.BufferAddress{Descriptor: a.counters, Lane: wave}, a.work.slices)
	a.allLanes()
	a.Copy(a.secondRound, number(1))
	a.Copy(a.counter, number(0))
	a.Jump(a.head)
}

func (e *emitter) firstLaneOnly() { e.SetLanes(number(1)) }

// exitUnlessLast counts the wave in, once its writes are complete, and leaves the
// epilogue unless it is the last of count. The counter then returns to zero.
func (e *epilogue) exitUnlessLast(counter amdgpu.BufferAddress, count value) {
	last := e.Value(amdgpu.SSub, count, number(1))
	arrived := e.Value(amdgpu.VMov, last)
	e.Drain()
	e.Atomic(amdgpu.AtomicCount, arrived, counter)
	e.JumpIf(amdgpu.SNotEqual, e.Value(amdgpu.VFirstLane, arrived), last, e.done)
}
