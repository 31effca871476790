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
	for _, o := range l.inLDS() {
		i := o.index
		// A padding meant for the other orientation of the tile is no guide, nor is one for a tile that was to bypass LDS.
		if pads[i] == logic.Auto || asAsked[i] != o.ldsHasRows() || o.wasToBypassLDS(s) {
			o.choosePadding()
			free = append(free, o)
			continue
		}
		o.side.PadBytes = amdgpu.RoundUp(pads[i]*o.staged.Bytes(1), wordBytes)
		if o.side.TransposingReads {
			o.side.PadBytes = amdgpu.RoundUp(o.side.PadBytes, o.segmentBytes())
		}
		o.side.PadLines = o.padLinesUpTo(max(blocks[i]/o.lineBytes(), o.leastPadLines()))
		if blocks[i] == logic.Auto {
			o.side.PadLines = o.padLinesUpTo(max(ceilDiv(l.arch.LDSBanks*wordBytes, o.lineBytes()), o.leastPadLines()))
		}
		if o.side.PadBytes == 0 || o.side.PadLines < o.leastPadLines() {
			o.side.PadLines, o.side.PadBytes = 1, 0
		}
	}
	l.spec.SingleBuffer = s.OneLDSBuffer == 1 || l.spec.Prefetch == 0
	if s.OneLDSBuffer == logic.Auto && !l.loadsDirectly() {
		// Two buffers save a barrier, but are not worth a compute unit's second workgroup.
		l.spec.SingleBuffer = l.spec.SingleBuffer || 4*l.bufferBytes() > l.arch.LDSBytes
	}
	if len(free) > 0 && pads == [2]int{} && !l.loadsDirectly() && l.gapsCostWorkgroup() {
		l.spec.SingleBuffer = true
	}
	for _, o := range free {
		if l.stagingBytes() > l.arch.LDSBytes {
			o.side.PadLines, o.side.PadBytes = 1, 0
		}
	}
	if need := l.stagingBytes(); need > l.arch.LDSBytes {
		return ldsOverflow{refusal.DoesNotFit("the %d x %d x %d tile needs %d bytes of LDS in buffers of %d, and %s has %d; %s",
			l.spec.extent(0), l.spec.extent(1), l.spec.DepthU, need, l.bufferBytes(), l.spec.Arch, l.arch.LDSBytes, l.ldsAdvice())}
	}
	return nil
}

// gapsCostWorkgroup reports whether a unit holds fewer workgroups for the gaps, and has waves enough to hide a second barrier.
func (l *layout) gapsCostWorkgroup() bool {
	const hidingWaves = 4
	registers, unpadded := l.loopRegisters(1).PerLane(), 2*l.unpaddedBytes()
	return l.arch.Has(amdgpu.FavoursOccupancy) && l.arch.Occupancy(registers, unpadded, l.threads) >= hidingWaves &&
		l.arch.Workgroups(registers, 0, l.stagingBytes(), l.threads) < l.arch.Workgroups(registers, 0, unpadded, l.threads)
}

func (l *layout) unpaddedBytes() (bytes int) {
	for _, o := range l.inLDS() {
		bytes += o.staged.Bytes(o.loadedLines() * o.lineLength)
	}
	return bytes
}

func (l *layout) ldsAdvice() string {
	switch {
	case l.bufferBytes() <= l.arch.LDSBytes:
		return "set 1LDSBuffer: 1, or a smaller DepthU"
	case l.unpaddedBytes() > l.arch.LDSBytes:
		return "set a smaller DepthU"
	case l.spec.SingleBuffer:
		return "set LdsPadA and LdsPadB to -1, or a smaller DepthU"
	}
	return "set 1LDSBuffer: 1 with LdsPadA and LdsPadB of -1, or a smaller DepthU"
}

// padLinesUpTo finds the widest spacing of gaps, up to limit lines, with which every address is still one register
// plus a constant. For that, the gaps before a lane's own line and those before the constant's must add up to those before their sum.
func (o *operand) padLinesUpTo(limit int) int {
	all, _ := toLDS(o, o.lines, o.lineLength)
	written, _ := toLDS(o, o.linesPerLoad(), o.lanesPerLine()*o.side.LoadWidth)
	separable := func(lines int) bool {
		reads := o.groupRows()%lines == 0
		if !o.ldsHasRows() {
			reads = o.layout.chunkDepth()%lines == 0 || amdgpu.IsPowerOfTwo(o.spec.DepthU/o.spec.LocalSplitU)
		}
		return reads && (written%lines == 0 || lines%written == 0)
	}
	lines := 1
	for 2*lines <= min(limit, all) && separable(2*lines) {
		lines *= 2
	}
	return lines
}

// choosePadding takes the smallest of the paddings that make the reads conflict least.
func (o *operand) choosePadding() {
	o.side.PadLines, o.side.PadBytes = 1, 0
	best, bestCycles, bestBytes := *o.side, o.readCycles(), o.ldsBytes()
	alignment := min(maxAccessBytes, max(wordBytes, o.segmentBytes(), o.staged.Bytes(o.side.LoadWidth)))
	for lines := o.padLinesUpTo(max(o.spec.MatrixSize, 16)); lines >= o.leastPadLines(); lines /= 2 {
		for bytes := alignment; bytes <= o.layout.arch.LDSBanks*wordBytes/2; bytes += alignment {
			o.side.PadLines, o.side.PadBytes = lines, bytes
			if cycles := o.readCycles(); cycles < bestCycles || (cycles == bestCycles && o.ldsBytes() < bestBytes) {
				best, bestCycles, bestBytes = *o.side, cycles, o.ldsBytes()
			}
		}
	}
	*o.side = best
}

// readCycles counts the cycles of one wave's LDS read, in which a bank serves one word a cycle.
func (o *operand) readCycles() int {
	banks := o.layout.arch.LDSBanks
	width := words(min(o.segmentBytes(), maxAccessBytes))
	together := min(banks/width, o.layout.arch.WavefrontSize)
	cycles := 0
	for first := 0; first < o.layout.arch.WavefrontSize; first += together {
		var wanted []int
		for lane := first; lane < first+together; lane++ {
			group := lane % o.layout.lanes.Lanes / o.spec.MatrixSize
			block := lane/o.waveUnit()%o.side.Waves*o.side.Blocks + group/o.blockUnit()%o.side.Blocks
			row := (block*o.spec.MatrixSize + lane%o.spec.MatrixSize) * o.side.Interleave
			k := group / o.spec.blocks() % o.layout.lanes.KGroups * o.spec.ReadWidth
			if within := lane % amdgpu.TransposedLength; o.side.TransposingReads {
				row, k = row-within+within%lanesPerTransposedLine*amdgpu.TransposedLines, k+within/lanesPerTransposedLine
			}
			start := o.ldsAt(orientLDS(o, row, k)) / wordBytes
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
