package gemm

import (
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/refusal"
)

const (
	wordBytes      = amdgpu.WordBytes
	halfBytes      = wordBytes / 2
	maxAccessBytes = amdgpu.MaxAccessBytes
	maxProducts    = 8192 // refuses, before any code is made, a loop far beyond the reach of its branch
	longLoop       = 1024 // products, up to which a loop is surely within that reach
	maxThreads     = 1024
)

// layout is the geometry that follows from a Spec.
type layout struct {
	spec       *Spec
	arch       *amdgpu.Arch
	multiplier multiplier
	terms      []numeric.Term // the instructions of one product
	lanes      amdgpu.LaneLayout
	matrix     *amdgpu.Matrix
	operands   [2]*operand
	threads    int
	laneDepth  int            // values of K that one lane gives one matrix instruction
	sum        element.Format // in which the multiplier sums
}

// operand is the geometry of A or B. Its tile has extent rows of DepthU values, and lies in memory as
// lines: rows if K is the contiguous index, else values of K. It lies so in LDS too, unless it is Transposed.
type operand struct {
	spec   *Spec
	layout *layout
	side   *Side
	index  int

	stored element.Format // in memory
	staged element.Format // in LDS
	input  element.Format // at the multiplier

	swizzled   bool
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
	l := &layout{spec: s, arch: arch, sum: s.Problem.DataType.Format().Widened()}
	if err := l.findInstruction(); err != nil {
		return nil, err
	}
	p := &s.Problem
	inA, inB := p.Inputs()
	l.threads = l.resultThreads() * s.LocalSplitU
	if l.threads > maxThreads {
		return nil, refusal.DoesNotFit("the workgroup has %d threads, and the limit is %d", l.threads, maxThreads)
	}
	l.laneDepth = s.MatrixDepth / l.lanes.KGroups
	l.operands[0] = l.newOperand(0, p.DataTypeA.Format(), inA.Format(), p.TransposeA)
	l.operands[1] = l.newOperand(1, p.DataTypeB.Format(), inB.Format(), !p.TransposeB)
	return l, nil
}

func (l *layout) newOperand(index int, stored, input element.Format, kMajor bool) *operand {
	o := &operand{spec: l.spec, layout: l, side: &l.spec.Sides[index], index: index, stored: stored, staged: input, input: input, kMajor: kMajor, extent: l.spec.extent(index)}
	if o.swizzled = l.spec.Problem.Swizzled()[index]; o.isStreamed() || l.spec.ConvertAfterRead && stored.Width() < input.Width() {
		o.staged = stored
	}
	o.lines, o.lineLength = orient(o, o.extent, l.spec.DepthU)
	return o
}

// orient turns a row and a value of K into a line and a place in that line.
func orient[T any](o *operand, row, k T) (line, place T) {
	if o.kMajor {
		return row, k
	}
	return k, row
}

// ldsHasRows reports whether the lines in LDS are rows.
func (o *operand) ldsHasRows() bool { return o.kMajor || o.side.Transposed }

// orientLDS is orient for the lines in LDS.
func orientLDS[T any](o *operand, row, k T) (line, place T) {
	if o.ldsHasRows() {
		return row, k
	}
	return k, row
}

// toLDS turns a line and a place in memory into those in LDS.
func toLDS[T any](o *operand, line, place T) (T, T) {
	if o.side.Transposed {
		return place, line
	}
	return line, place
}

// isStreamed reports whether the operand has no tile in LDS: see stream.go.
func (o *operand) isStreamed() bool { return o.swizzled || o.side.Streamed }

// inLDS lists the operands that pass through LDS.
func (l *layout) inLDS() []*operand {
	return slices.DeleteFunc(slices.Clone(l.operands[:]), (*operand).isStreamed)
}

// resultThreads is the number of threads that share out the tile; LocalSplitU repeats them along K.
func (l *layout) resultThreads() int {
	return l.lanes.Lanes * l.spec.Sides[0].Waves * l.spec.Sides[1].Waves
}
func (l *layout) resultWaves() int { return ceilDiv(l.resultThreads(), l.arch.WavefrontSize) }

// productsPerStep is how many products a wave takes in one DepthU step.
func (l *layout) productsPerStep() int {
	return l.spec.Sides[0].Tiles * l.spec.Sides[1].Tiles * l.spec.DepthU / l.spec.LocalSplitU / l.spec.MatrixDepth
}

func (l *layout) termsPerStep() int { return l.productsPerStep() * len(l.terms) }

// A chunk is the run of K that the lanes of a wave read from LDS together. docs/kernels.md defines all these words.
func (l *layout) chunkDepth() int    { return l.spec.ReadWidth * l.lanes.KGroups }
func (l *layout) chunks() int        { return l.spec.DepthU / l.spec.LocalSplitU / l.chunkDepth() }
func (l *layout) stepsPerChunk() int { return l.spec.ReadWidth / l.laneDepth }

// inputLanes is how many lanes supply different rows to one instruction; the other lanes repeat them.
func (l *layout) inputLanes() int { return l.spec.MatrixSize * l.spec.blocks() }

// resultLanes is how many lanes hold different columns of one instruction's results; the others have further rows of these.
func (l *layout) resultLanes() int {
	if l.lanes.BlocksInLanes {
		return l.inputLanes()
	}
	return l.spec.MatrixSize
}

// blockResults is how many results a lane holds of one block of the matrix instruction, if it holds any.
func (l *layout) blockResults() int { return l.spec.MatrixSize * l.resultLanes() / l.lanes.Lanes }
func (l *layout) tileWords() int {
	return l.sum.Words(l.spec.MatrixSize * l.inputLanes() / l.lanes.Lanes)
}
func (l *layout) sumWords() int { return l.spec.Sides[0].Tiles * l.spec.Sides[1].Tiles * l.tileWords() }

// accumulatorWords is how much of a lane's sums is in accumulators. The rest is in vector registers.
func (l *layout) accumulatorWords() int {
	if !l.lanes.InAccumulators || l.spec.VectorSums {
		return 0
	}
	return min(l.sumWords(), amdgpu.RegistersPerFile)
}

func (o *operand) loadBytes() int { return o.stored.Bytes(o.side.LoadWidth) }

// A granule is the elements that a load's range check accepts or rejects together. The check
// goes word by word, so that is a word's worth of them, or the whole of a narrower load.
func (o *operand) granule() int { return max(1, o.stored.Count(min(o.loadBytes(), wordBytes))) }

// leastRows is the least M or N that the operand can have. Where lines are values of K, the loop rounds a tile's
// last line up to a whole granule. The excess must lie within the line that follows, or it could pass the tensor's end.
func (o *operand) leastRows() int {
	if o.kMajor {
		return 1
	}
	return ceilDiv(o.granule(), 2)
}

// groupRows is the span of rows that all the waves cover with Interleave instructions each.
func (o *operand) groupRows() int { return o.extent / o.side.Tiles * o.side.Interleave }

// rowOfTile is the row of lane 0 of wave 0 in a wave's tile-th instruction.
func (o *operand) rowOfTile(tile int) int {
	return tile/o.side.Interleave*o.groupRows() + tile%o.side.Interleave
}

// Blocks and waves are numbered along M first. blockUnit and waveUnit are how many blocks and threads
// lie between two neighbours along this side.
func (o *operand) blockUnit() int { return [2]int{1, o.spec.Sides[0].Blocks}[o.index] }
func (o *operand) waveUnit() int {
	return o.layout.lanes.Lanes * [2]int{1, o.spec.Sides[0].Waves}[o.index]
}

// ldsShape is the number of the tile's lines in LDS, and their length.
func (o *operand) ldsShape() (lines, length int) { return toLDS(o, o.loadedLines(), o.lineLength) }

// lineBytes is the size of a line in LDS.
func (o *operand) lineBytes() int {
	_, length := o.ldsShape()
	return o.staged.Bytes(length)
}

// ldsAt is the offset of an element from the start of the operand's tile.
func (o *operand) ldsAt(line, place int) int {
	return line*o.lineBytes() + line/o.side.PadLines*o.side.PadBytes + o.staged.Bytes(place)
}

func (o *operand) ldsBytes() int {
	if o.isStreamed() {
		return 0
	}
	lines, length := o.ldsShape()
	return amdgpu.RoundUp(o.ldsAt(lines-1, length), maxAccessBytes)
}

func (o *operand) ldsStart() int { return o.index * o.layout.operands[0].ldsBytes() }

func (l *layout) bufferBytes() int { return l.operands[0].ldsBytes() + l.operands[1].ldsBytes() }

func (l *layout) stagingBytes() int {
	if l.spec.SingleBuffer {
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

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func words(bytes int) int  { return ceilDiv(bytes, wordBytes) }
