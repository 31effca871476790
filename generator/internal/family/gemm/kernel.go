package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// value is a register, a run of registers or a constant.
type value = amdgpu.Operand

func number(n int) value { return amdgpu.Int(n) }

// emitter writes one kernel.
type emitter struct {
	*amdgpu.Builder
	*layout
	economy
	problem    *logic.ProblemType
	entry      amdgpu.Entry
	args       arguments
	fusion     Fusion // optional
	ldsUsed    int
	noiseSites int

	sums     [][]value // accumulators, by A's tile and then B's
	biasSums []value   // of A or B over K, by tile
}

// Build generates the kernel. It fails if no economy fits it in the registers.
func (s Spec) Build() (*amdgpu.Kernel, error) { return s.build(s.Name(), nil) }

func (s Spec) build(name string, fusion Fusion) (*amdgpu.Kernel, error) {
	l, err := newLayout(&s)
	if err != nil {
		return nil, err
	}
	var kernel *amdgpu.Kernel
	for _, reopensVectors := range []bool{false, true} {
		for _, ring := range l.ringSizes() {
			if kernel, err = l.emit(name, economy{ring, reopensVectors}, fusion); err == nil {
				return kernel, nil
			}
		}
	}
	return nil, err
}

func (l *layout) emit(name string, use economy, fusion Fusion) (*amdgpu.Kernel, error) {
	preload := 0
	if l.Preload {
		preload = l.arch.PreloadWords
	}
	record := l.ABI.Record(&l.Problem, l.Accumulation, l.StreamK)
	argumentBytes := l.ABI.Header.Bytes + record.Bytes
	if l.Problem.GroupedGemm {
		argumentBytes = l.ABI.Group.Bytes
	}
	if fusion != nil {
		argumentBytes += fusion.ArgumentBytes()
	}
	b, entry := amdgpu.NewBuilder(l.arch, min(preload, argumentBytes/wordBytes))
	e := &emitter{Builder: b, layout: l, problem: &l.Problem, entry: entry, fusion: fusion, economy: use, ldsUsed: l.stagingBytes()}
	e.args = arguments{record: record, base: entry.Arguments, start: l.ABI.Header.Bytes}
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
