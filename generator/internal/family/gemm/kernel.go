package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/logic"
)

// value is a register, a run of registers or a constant.
type value = amdgpu.Operand

func number(n int) value { return amdgpu.Int(n) }

// emitter writes one kernel.
type emitter struct {
	*amdgpu.Builder
	*layout
	problem    *logic.ProblemType
	entry      amdgpu.Entry
	args       arguments
	fusion     Fusion // optional
	ring       int    // chunks of A and B held in registers at once
	ldsUsed    int
	noiseSites int

	sums     [][]value // accumulators, by A's tile and then B's
	biasSums []value   // of A or B over K, by tile
}

// Build generates the kernel. It fails if no way of reading ahead fits in the registers.
func (s Spec) Build() (*amdgpu.Kernel, error) { return s.build(s.Name(), nil) }

func (s Spec) build(name string, fusion Fusion) (*amdgpu.Kernel, error) {
	l, err := newLayout(&s)
	if err != nil {
		return nil, err
	}
	var kernel *amdgpu.Kernel
	for _, ring := range l.ringSizes() {
		if kernel, err = l.emit(name, ring, fusion); err == nil {
			break
		}
	}
	return kernel, err
}

// ringSizes lists how many chunks to hold in registers, best first: as many as
// the solution asks for, unless fewer let more waves run.
func (l *layout) ringSizes() []int {
	var sizes []int
	for size := l.chunks(); size > 0; size-- {
		if l.chunks()%size != 0 {
			continue
		}
		if size >= l.ReadAhead {
			sizes = sizes[:0]
		}
		sizes = append(sizes, size)
	}
	// The last entry, 1, cannot read ahead at all, so it is only for a tile that fits no other way.
	for len(sizes) > 2 && l.expectedWaves(sizes[0]) < l.expectedWaves(sizes[len(sizes)-2]) {
		sizes = sizes[1:]
	}
	return sizes
}

// expectedWaves estimates the waves a SIMD from the registers that the main loop holds.
func (l *layout) expectedWaves(ring int) int {
	const addressesAndTemporaries = 12
	registers := amdgpu.Registers{Vector: addressesAndTemporaries, Accumulator: l.Sides[0].Tiles * l.Sides[1].Tiles * l.tileWords()}
	for _, o := range l.operands {
		registers.Vector += ring * o.units() * o.unitWords()
		if !o.Direct {
			registers.Vector += o.stagingWords()
		}
	}
	inner, outer := l.multiplyOrder()
	registers.Vector += inner.preparedWords()*(inner.Tiles+1) + 2*outer.preparedWords()
	return l.arch.Occupancy(registers.PerLane(), l.stagingBytes(), l.threads)
}

func (l *layout) emit(name string, ring int, fusion Fusion) (*amdgpu.Kernel, error) {
	preload := 0
	if l.Preload {
		preload = l.arch.PreloadWords
	}
	record := hostabi.GemmRecord(&l.Problem, l.Accumulation, l.StreamK)
	argumentBytes := hostabi.HeaderBytes + record.Bytes
	if l.Problem.GroupedGemm {
		argumentBytes = hostabi.GroupBytes
	}
	if fusion != nil {
		argumentBytes += fusion.ArgumentBytes()
	}
	b, entry := amdgpu.NewBuilder(l.arch, min(preload, argumentBytes/wordBytes))
	e := &emitter{Builder: b, layout: l, problem: &l.Problem, entry: entry, fusion: fusion, ring: ring, ldsUsed: l.stagingBytes()}
	e.args = arguments{record: record, base: entry.Arguments, start: hostabi.HeaderBytes}
	if l.StreamK > 0 {
		e.streamTiles()
	} else {
		e.computeTile(e.assignTile())
	}
	e.End()
	return b.Finish(amdgpu.Launch{Name: name, Threads: l.threads, LDSBytes: e.ldsUsed, ArgumentBytes: argumentBytes})
}

func (e *emitter) computeTile(w *work) {
	e.multiply(w)
	e.storeResults(w)
}

// sync makes each wave's LDS accesses visible to the others. One wave's are in order anyway.
func (e *emitter) sync() {
	if e.threads > e.arch.WavefrontSize {
		e.Barrier()
	}
}

// threadDigit gives thread / unit % count, or no value if that is always 0.
func (e *emitter) threadDigit(unit, count int) value {
	switch {
	case count == 1:
		return value{}
	case unit*count >= e.threads:
		return e.LaneQuotient(e.entry.Thread, unit)
	}
	return e.LaneDigit(e.entry.Thread, unit, count)
}

// weighted adds x times factor to sum, where no value stands for 0.
func (e *emitter) weighted(x value, factor int, sum value) value {
	if !x.Valid() {
		return sum
	}
	return e.LaneScaleAdd(x, factor, sum)
}

// orZero gives a vector register for a value that may stand for 0.
func (e *emitter) orZero(x value) value {
	if x.Valid() {
		return x
	}
	return e.Value(amdgpu.VMov, number(0))
}

// waveRow is the first row of the thread's wave along one side.
func (e *emitter) waveRow(o *operand) value {
	return e.weighted(e.threadDigit(o.waveUnit(), o.Waves), o.Blocks*o.MatrixSize*o.Interleave, value{})
}

// keepLanes switches off the lanes where x is not less than y, until allLanes.
func (e *emitter) keepLanes(x, y value) {
	e.Do(amdgpu.VLessSigned, amdgpu.VCC, x, y)
	e.SetLanes(amdgpu.VCC)
}

func (e *emitter) allLanes() { e.SetLanes(number(-1)) }
