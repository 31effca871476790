package gemm

import (
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

type ldsOverflow struct{ error }

func (e ldsOverflow) Unwrap() error { return e.error }

// settleLDS fixes the padding and the number of buffers.
func (l *layout) settleLDS(s *logic.Solution) error {
	pads := [2]int{s.LdsPadA, s.LdsPadB}
	blocks := [2]int{s.LdsBlockSizePerPadA, s.LdsBlockSizePerPadB}
	asAsked := [2]bool{s.UnrollMajorLDSA, s.UnrollMajorLDSB}
	var free []*operand
	for i, o := range l.operands {
		// A padding meant for the other orientation of the tile is no guide.
		if pads[i] == logic.Auto || asAsked[i] != o.kMajor {
			o.choosePadding()
			free = append(free, o)
			continue
		}
		o.PadBytes = roundUp(pads[i]*o.staged.Bytes(), wordBytes)
		o.PadLines = o.padLinesUpTo(max(blocks[i]/o.lineBytes(), o.leastPadLines()))
		if blocks[i] == logic.Auto {
			o.PadLines = o.padLinesUpTo(max(ceilDiv(l.arch.LDSBanks*wordBytes, o.lineBytes()), o.leastPadLines()))
		}
		if o.PadBytes == 0 || o.PadLines < o.leastPadLines() {
			o.PadLines, o.PadBytes = 1, 0
		}
	}
	l.SingleBuffer = s.OneLDSBuffer == 1 || l.Prefetch == 0
	if s.OneLDSBuffer == logic.Auto && !l.loadsDirectly() {
		// Two buffers save a barrier, but are not worth a compute unit's second workgroup.
		l.SingleBuffer = l.SingleBuffer || 4*l.bufferBytes() > l.arch.LDSBytes
	}
	for _, o := range free {
		if l.stagingBytes() > l.arch.LDSBytes {
			o.PadLines, o.PadBytes = 1, 0
		}
	}
	if need := l.stagingBytes(); need > l.arch.LDSBytes {
		return ldsOverflow{refusal.DoesNotFit("the %d x %d x %d tile needs %d bytes of LDS in buffers of %d, and %s has %d",
			l.extent(0), l.extent(1), l.DepthU, need, l.bufferBytes(), l.Arch, l.arch.LDSBytes)}
	}
	return nil
}

// padLinesUpTo finds the widest spacing of gaps, up to limit lines, with which every address
// is still one register plus a constant: a lane's line and a constant line must never carry into a gap.
func (o *operand) padLinesUpTo(limit int) int {
	separable := func(lines int) bool {
		reads := o.groupRows()%lines == 0
		if !o.kMajor {
			reads = o.chunkDepth()%lines == 0 || amdgpu.IsPowerOfTwo(o.DepthU/o.LocalSplitU)
		}
		return reads && (o.linesPerLoad()%lines == 0 || lines%o.linesPerLoad() == 0)
	}
	lines := 1
	for 2*lines <= min(limit, o.lines) && separable(2*lines) {
		lines *= 2
	}
	return lines
}

// choosePadding takes the smallest of the paddings that make the reads conflict least.
func (o *operand) choosePadding() {
	o.PadLines, o.PadBytes = 1, 0
	best, bestCycles, bestBytes := *o.Side, o.readCycles(), o.ldsBytes()
	alignment := min(maxAccessBytes, max(wordBytes, o.segmentBytes(), o.LoadWidth*o.staged.Bytes()))
	for lines := o.padLinesUpTo(max(o.MatrixSize, 16)); lines >= o.leastPadLines(); lines /= 2 {
		for bytes := alignment; bytes <= o.arch.LDSBanks*wordBytes/2; bytes += alignment {
			o.PadLines, o.PadBytes = lines, bytes
			if cycles := o.readCycles(); cycles < bestCycles || (cycles == bestCycles && o.ldsBytes() < bestBytes) {
				best, bestCycles, bestBytes = *o.Side, cycles, o.ldsBytes()
			}
		}
	}
	*o.Side = best
}

// readCycles counts the cycles of one wave's LDS read, in which a bank serves one word a cycle.
func (o *operand) readCycles() int {
	banks := o.arch.LDSBanks
	width := words(min(o.segmentBytes(), maxAccessBytes))
	together := min(banks/width, o.arch.WavefrontSize)
	cycles := 0
	for first := 0; first < o.arch.WavefrontSize; first += together {
		var wanted []int
		for lane := first; lane < first+together; lane++ {
			group := lane % o.lanes / o.MatrixSize
			block := lane/o.waveUnit()%o.Waves*o.Blocks + group/o.blockUnit()%o.Blocks
			row := (block*o.MatrixSize + lane%o.MatrixSize) * o.Interleave
			start := o.ldsAt(orient(o, row, group%o.kGroups*o.ReadWidth)) / wordBytes
			for w := range width {
				wanted = append(wanted, start+w)
			}
		}
		slices.Sort(wanted)
		load := make([]int, banks)
		for _, word := range slices.Compact(wanted) {
			load[word%banks]++
		}
		cycles += slices.Max(load)
	}
	return cycles
}
