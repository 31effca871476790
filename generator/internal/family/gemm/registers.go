package gemm

import (
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
)

// economy is the choices that trade speed for registers.
type economy struct {
	ring    int // chunks of A and B held in registers at once
	scalars scalarUse
	extras
}

// extras are the uses of vector registers that a kernel has to spare.
type extras struct {
	// gathersAhead keeps the first fragments of a step in registers of their own, so that the step before can gather them.
	gathersAhead bool
	// masksEachLoad gives each load of a line its own offsets, so that none fetches rows past the matrix.
	masksEachLoad bool
}

// scalarUse is how freely the epilogue takes scalar registers, of which Stream-K's state may leave few.
type scalarUse struct {
	keepsColumns bool // the offsets of a patch's columns in D stay from patch to patch
	patchColumns int  // at most; each needs an offset in every matrix
}

// scalarUses lists the best first.
var scalarUses = []scalarUse{{true, epilogue.MaxPatchWords}, {false, epilogue.MaxPatchWords}, {false, 2}}

// ringSizes lists how many chunks to hold in registers, best first: as many as
// the solution asks for, unless fewer let more waves run.
func (l *layout) ringSizes() []int {
	var sizes []int
	for size := l.chunks(); size > 0; size-- {
		if l.chunks()%size != 0 {
			continue
		}
		if size >= l.spec.ReadAhead {
			sizes = sizes[:0]
		}
		sizes = append(sizes, size)
	}
	// The last entry, 1, cannot read ahead at all, so it is only for a tile that fits no other way.
	for len(sizes) > 2 && l.expectedWaves(sizes[0]) < l.expectedWaves(sizes[len(sizes)-2]) {
		sizes = sizes[1:]
	}
	if l.spec.VectorSums {
		return sizes[:1] // using the accumulators costs less than any smaller ring
	}
	return sizes
}

func (l *layout) expectedWaves(ring int) int {
	return l.arch.Occupancy(l.loopRegisters(ring).PerLane(), l.stagingBytes(), l.threads)
}

// affordableExtras lists the extras that should cost no wave, the most first.
func (l *layout) affordableExtras(ring int) []extras {
	// The margins are for what the estimate leaves out. Gathering also lengthens the lives of other values.
	const gatherMargin, maskMargin = 32, 12
	var best extras
	gathers, masks := l.gatherRegisters(ring), l.maskRegisters()
	if best.gathersAhead = gathers > 0 && l.canSpare(ring, gathers+gatherMargin); !best.gathersAhead {
		gathers = 0
	}
	best.masksEachLoad = masks > 0 && l.canSpare(ring, gathers+masks+maskMargin)
	return slices.Compact([]extras{best, {gathersAhead: best.gathersAhead}, {}})
}

// canSpare reports whether the loop can take count more vector registers, and run as many waves.
func (l *layout) canSpare(ring, count int) bool {
	registers := l.loopRegisters(ring)
	registers.Vector += count
	if l.spec.VectorSums {
		registers = amdgpu.Registers{Vector: registers.Vector + registers.Accumulator}
	}
	return l.arch.CheckFit(registers, l.threads) == nil && l.arch.Occupancy(registers.PerLane(), l.stagingBytes(), l.threads) == l.expectedWaves(ring)
}

// gatherRegisters is how many registers gathering ahead takes. It is 0 unless a long step has 16-bit fragments to permute.
func (l *layout) gatherRegisters(ring int) (count int) {
	const leastProducts = 32
	if !l.usesMatrixCore() || ring == 1 || l.spec.Prefetch == 0 || l.productsPerStep() < leastProducts || l.spec.VectorSums {
		return 0
	}
	for _, o := range l.operands {
		if o.isStreamed() || o.staged != o.input || o.input.Width() != 16 {
			return 0
		}
		count += prepareLead * o.preparedWords()
	}
	return count
}

// loopRegisters estimates what the main loop holds, counting all the sums as accumulators.
func (l *layout) loopRegisters(ring int) amdgpu.Registers {
	const addressesAndTemporaries = 12
	registers := amdgpu.Registers{Vector: addressesAndTemporaries, Accumulator: l.sumWords()}
	for _, o := range l.operands {
		registers.Vector += o.ringSize(ring) * o.units() * o.unitWords()
		if !o.side.Direct && !o.isStreamed() {
			registers.Vector += o.stagingWords()
		}
	}
	inner, outer := l.multiplyOrder()
	registers.Vector += inner.preparedWords()*(inner.side.Tiles+1) + outer.preparedWords()*(outer.gatheredTogether()+1)
	return registers
}

// mayNotFit is true of every kernel for which Build fails, and of few others.
func (l *layout) mayNotFit() bool {
	// The estimate leaves out temporaries and the gaps between aligned runs, so the margin grows with it.
	const spareRegisters = 48
	sizes := l.ringSizes()
	others := l.loopRegisters(sizes[len(sizes)-1]).Vector
	registers := amdgpu.Registers{Vector: others + l.sumWords() - l.accumulatorWords(), Accumulator: l.accumulatorWords()}
	registers.Vector += registers.Vector/2 + spareRegisters
	return l.arch.CheckFit(registers, l.threads) != nil || l.hasLongLoop()
}

// hasLongLoop is true wherever a branch may not reach.
func (l *layout) hasLongLoop() bool { return l.termsPerStep() > longLoop }
