package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

const (
	wordBytes      = 4
	maxAccessBytes = 16
	maxProducts    = 8192 // refuses, before any code is made, a loop far beyond the reach of its branch
	maxThreads     = 1024
)

// layout is the geometry that follows from a Spec.
type layout struct {
	*Spec
	arch       *amdgpu.Arch
	multiplier multiplier
	lanes      int // that work together in one instruction
	matrix     *amdgpu.Matrix
	operands   [2]*operand
	threads    int
	laneDepth  int // values of K that one lane gives one matrix instruction
	kGroups    int // groups of lanes that hold different values of K
}

// operand is the geometry of A or B. Its tile has extent rows of DepthU values, and lies in
// memory and in LDS as lines: rows if K is the contiguous index, else values of K.
type operand struct {
	*layout
	*Side
	index int

	stored logic.DataType // in memory
	staged logic.DataType // in LDS
	input  logic.DataType // at the multiplier

	kMajor     bool
	extent     int
	lines      int
	lineLength int
}

func newLayout(s *Spec) (*layout, error) {
	arch, err := amdgpu.LookupArch(s.Arch)
	if err != nil {
		return nil, err
	}
	l := &layout{Spec: s, arch: arch}
	if err := l.findInstruction(); err != nil {
		return nil, err
	}
	p := &s.Problem
	inA, inB := p.DataType.Split()
	l.threads = l.resultThreads() * s.LocalSplitU
	if l.threads > maxThreads {
		return nil, refusal.DoesNotFit("the workgroup has %d threads, and the limit is %d", l.threads, maxThreads)
	}
	l.kGroups = l.lanes / s.MatrixSize / s.blocks()
	l.laneDepth = s.MatrixDepth / l.kGroups
	l.operands = [2]*operand{l.newOperand(0, p.DataTypeA, inA, p.TransposeA), l.newOperand(1, p.DataTypeB, inB, !p.TransposeB)}
	return l, nil
}

func (l *layout) newOperand(index int, stored, input logic.DataType, kMajor bool) *operand {
	o := &operand{layout: l, Side: &l.Sides[index], index: index, stored: stored, staged: input, input: input, kMajor: kMajor, extent: l.extent(index)}
	if l.ConvertAfterRead && stored.Bytes() < input.Bytes() {
		o.staged = stored
	}
	o.lines, o.lineLength = orient(o, o.extent, l.DepthU)
	return o
}

// orient turns a row and a value of K into a line and a place in that line.
func orient[T any](o *operand, row, k T) (line, place T) {
	if o.kMajor {
		return row, k
	}
	return k, row
}

// resultThreads is the number of threads that share out the tile; LocalSplitU repeats them along K.
func (l *layout) resultThreads() int { return l.lanes * l.Sides[0].Waves * l.Sides[1].Waves }
func (l *layout) resultWaves() int   { return ceilDiv(l.resultThreads(), l.arch.WavefrontSize) }

// productsPerStep is how many instructions a wave multiplies with in one DepthU step.
func (l *layout) productsPerStep() int {
	return l.Sides[0].Tiles * l.Sides[1].Tiles * l.DepthU / l.LocalSplitU / l.MatrixDepth
}

// A chunk is the run of K that the lanes of a wave read from LDS together.
func (l *layout) chunkDepth() int    { return l.ReadWidth * l.kGroups }
func (l *layout) chunks() int        { return l.DepthU / l.LocalSplitU / l.chunkDepth() }
func (l *layout) stepsPerChunk() int { return l.ReadWidth / l.laneDepth }

func (l *layout) sumWords() int { return accumulatorType(&l.Problem).Bytes() / wordBytes }

// blockResults is how many results of one block of the matrix instruction a lane holds.
func (l *layout) blockResults() int { return l.MatrixSize * l.MatrixSize / l.lanes }
func (l *layout) tileWords() int    { return l.blockResults() * l.blocks() * l.sumWords() }

func (o *operand) lanesPerLine() int { return gcd(o.lineLength/o.LoadWidth, o.threads) }
func (o *operand) linesPerLoad() int { return o.threads / o.lanesPerLine() }
func (o *operand) loadedLines() int  { return roundUp(o.lines, o.linesPerLoad()) }
func (o *operand) loadBytes() int    { return o.LoadWidth * o.stored.Bytes() }

// granule is the number of elements that the range check of a load accepts or rejects together.
func (o *operand) granule() int { return max(1, min(o.loadBytes(), wordBytes)/o.stored.Bytes()) }

// leastRows keeps out lines so short that a granule of one step could reach past the end of the next.
func (o *operand) leastRows() int {
	if o.kMajor {
		return 1
	}
	return ceilDiv(o.granule(), 2)
}

// groupRows is the span of rows that all the waves cover with Interleave instructions each.
func (o *operand) groupRows() int { return o.extent / o.Tiles * o.Interleave }

// rowOfTile is the row of lane 0 of wave 0 in a wave's tile-th instruction.
func (o *operand) rowOfTile(tile int) int { return tile/o.Interleave*o.groupRows() + tile%o.Interleave }

// blockUnit and waveUnit are the weights of this side's digit in the numbers of blocks and threads.
func (o *operand) blockUnit() int { return [2]int{1, o.Sides[0].Blocks}[o.index] }
func (o *operand) waveUnit() int  { return o.lanes * [2]int{1, o.Sides[0].Waves}[o.index] }

func (o *operand) lineBytes() int { return o.lineLength * o.staged.Bytes() }

// ldsAt is the offset of an element from the start of the operand's tile.
func (o *operand) ldsAt(line, place int) int {
	return line*o.lineBytes() + line/o.PadLines*o.PadBytes + place*o.staged.Bytes()
}

func (o *operand) ldsBytes() int {
	return roundUp(o.ldsAt(o.loadedLines()-1, o.lineLength), maxAccessBytes)
}

func (o *operand) ldsStart() int { return o.index * o.operands[0].ldsBytes() }

func (l *layout) bufferBytes() int { return l.operands[0].ldsBytes() + l.operands[1].ldsBytes() }

func (l *layout) stagingBytes() int {
	if l.SingleBuffer {
		return l.bufferBytes()
	}
	return 2 * l.bufferBytes()
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// powerOfTwoIn is the greatest power of two that divides n and is at most limit, or 1.
func powerOfTwoIn(n, limit int) int {
	p := 1
	for 2*p <= limit && n%(2*p) == 0 {
		p *= 2
	}
	return p
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }
func words(bytes int) int  { return ceilDiv(bytes, wordBytes) }
