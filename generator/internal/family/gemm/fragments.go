package gemm

import (
	"math"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
)

// A chunk of an operand lies in registers as units, each made of segments that are contiguous in LDS.
// If lines are rows, a unit is one instruction's row: a single segment along K. Otherwise
// it is Interleave adjacent rows, with a segment for each value of K. Transposing reads
// make it one row again, and each brings a segment of four values of K.

func (o *operand) unitIsRow() bool { return o.ldsHasRows() || o.side.TransposingReads }

// segmentLines is how many lines of LDS a segment comes from.
func (o *operand) segmentLines() int {
	if o.side.TransposingReads {
		return amdgpu.TransposedLines
	}
	return 1
}

func (o *operand) units() int {
	if o.unitIsRow() {
		return o.side.Tiles
	}
	return o.side.Tiles / o.side.Interleave
}

func (o *operand) segments() int {
	segments, _ := orientLDS(o, 1, o.spec.ReadWidth)
	return segments / o.segmentLines()
}

func (o *operand) segmentBytes() int {
	_, length := orientLDS(o, o.side.Interleave, o.spec.ReadWidth)
	return o.staged.Bytes(length * o.segmentLines())
}

// pairsSegments reports whether two segments share a register, one in each half. That saves most of the gathering.
func (o *operand) pairsSegments() bool {
	return o.layout.arch.Has(amdgpu.HalfAccess) && !o.ldsHasRows() && !o.isStreamed() && o.segmentBytes() <= halfBytes && o.layout.laneDepth > 1
}

// segmentStride is the bytes of registers that a segment takes.
func (o *operand) segmentStride() int {
	if o.pairsSegments() {
		return halfBytes
	}
	return amdgpu.RoundUp(o.segmentBytes(), wordBytes)
}

func (o *operand) unitWords() int { return words(o.segments() * o.segmentStride()) }

// locate finds the k-th value of a tile's row: its unit, and its byte offset in the unit's registers.
func (o *operand) locate(tile, k int) (unit, offset int) {
	if o.unitIsRow() {
		return tile, o.staged.Bytes(k)
	}
	return tile / o.side.Interleave, k*o.segmentStride() + tile%o.side.Interleave*o.staged.Bytes(1)
}

// isContiguous reports whether a lane's values for one instruction are read side by side.
func (o *operand) isContiguous() bool {
	_, first := o.locate(0, 0)
	_, second := o.locate(0, 1)
	return o.layout.laneDepth == 1 || second-first == o.staged.Bytes(1)
}

// isUnpacked reports whether each value is widened to a word for the multiplier.
func (o *operand) isUnpacked() bool { return o.layout.multiplier.widens && o.staged.IsNarrow() }

// preparedWords is the size of an instruction's input if it needs registers of its own, and else 0.
func (o *operand) preparedWords() int {
	switch {
	case o.isUnpacked():
		return 1
	case o.isContiguous() && o.staged == o.input:
		return 0
	}
	return o.input.Words(o.layout.laneDepth)
}

// reader brings one operand from LDS into the registers that the multiplier takes.
type reader struct {
	b       *amdgpu.Builder
	convert *numeric.Converter
	o       *operand
	address value
	buffers [][]value // by place in the ring, then unit
	reads   [][]*read // by chunk
	pairs   map[bytePair]value
}

// read is one LDS read, or one load of a streamed operand, with its place in the main loop's schedule.
type read struct {
	reader      *reader
	chunk       int
	to          value
	isHigh      bool // it fills the upper half of to
	bytes       int
	line, place int // where the first lane's part starts in the tile

	firstNeed, lastNeed int // slots
	issue               int
	awaited             bool
}

func (r *read) emit() {
	o, b, address := r.reader.o, r.reader.b, r.reader.address
	offset := o.ldsStart() + o.ldsAt(r.line, r.place)
	switch r.awaited = false; {
	case o.side.TransposingReads:
		b.ReadLDSTransposed(r.to, address, offset)
	case r.isHigh:
		b.ReadLDSHigh(r.bytes, r.to, address, offset)
	default:
		b.ReadLDS(r.bytes, r.to, address, offset)
	}
}

func (e *emitter) newReader(o *operand) *reader {
	r := &reader{b: e.b, convert: e.convert, o: o, pairs: map[bytePair]value{}}
	for range o.ringSize(e.economy.ring) {
		units := make([]value, o.units())
		for u := range units {
			units[u] = e.b.Vectors(o.unitWords())
		}
		r.buffers = append(r.buffers, units)
	}
	r.reads = make([][]*read, e.layout.chunks())
	for chunk := range r.reads {
		r.reads[chunk] = r.planReads(chunk)
	}
	if !o.isStreamed() {
		line, place := o.readOrigin(e.b)
		r.address = o.ldsOffset(e.b, line, place)
	}
	return r
}

// lanesPerTransposedLine is how many lanes read one line of a transposing read's block.
const lanesPerTransposedLine = amdgpu.TransposedLength / amdgpu.TransposedLines

// readOrigin is where in LDS each lane's first read of a step starts.
func (o *operand) readOrigin(b *amdgpu.Builder) (line, place value) {
	k := o.layout.inputK(b)
	if !o.side.TransposingReads {
		return orientLDS(o, o.inputRow(b), k)
	}
	block := b.Weighted(b.ThreadDigit(amdgpu.TransposedLength, o.spec.MatrixSize/amdgpu.TransposedLength), amdgpu.TransposedLength, o.waveRow(b))
	return b.Weighted(b.ThreadDigit(lanesPerTransposedLine, amdgpu.TransposedLines), 1, k),
		b.Weighted(b.ThreadDigit(1, lanesPerTransposedLine), amdgpu.TransposedLines, block)
}

// inputK is the first value of K that a lane supplies in a step.
func (l *layout) inputK(b *amdgpu.Builder) value {
	k := b.Weighted(b.ThreadDigit(l.inputLanes(), l.lanes.KGroups), l.spec.ReadWidth, value{})
	return b.Weighted(b.ThreadDigit(l.resultThreads(), l.spec.LocalSplitU), l.spec.DepthU/l.spec.LocalSplitU, k)
}

// inputRow is the row that a lane supplies to its wave's first instruction.
func (o *operand) inputRow(b *amdgpu.Builder) value {
	return o.addBlockRow(b, b.Weighted(b.ThreadDigit(1, o.spec.MatrixSize), o.side.Interleave, o.waveRow(b)))
}

func (r *reader) planReads(chunk int) []*read {
	o := r.o
	var reads []*read
	bytes := min(o.segmentBytes(), maxAccessBytes)
	for u, unit := range r.buffers[chunk%len(r.buffers)] {
		for segment := range o.segments() {
			line, place := orientLDS(o, o.rowOfTile(u*o.side.Tiles/o.units()), chunk*o.layout.chunkDepth()+segment*o.segmentLines())
			for done := 0; done < o.segmentBytes(); done += bytes {
				at := segment*o.segmentStride() + done
				to := unit.Slice(at/wordBytes, words(bytes))
				reads = append(reads, &read{reader: r, chunk: chunk, to: to, isHigh: at%wordBytes != 0, bytes: bytes, line: line, place: place + o.staged.Count(done), firstNeed: math.MaxInt})
			}
		}
	}
	return reads
}

// fragment is a lane's input to one matrix instruction.
type fragment struct {
	reader            *reader
	chunk, step, tile int
	firstUse, lastUse int  // slots
	gatherBy          int  // firstUse, or an earlier slot
	isCarried         bool // from the end of one step to the next, so its registers are always the same
	registers         value
	negated           [2]value // by part, once a term has needed it
}

func (f *fragment) part(i int) value { return numeric.Part(f.registers, f.reader.o.input, i) }

func (f *fragment) negatedPart(i int) value {
	if !f.negated[i].Valid() {
		f.negated[i] = numeric.Negated(f.reader.b, f.part(i))
	}
	return f.negated[i]
}

// sources lists the reads that hold the fragment's values.
func (f *fragment) sources() []*read {
	o, all := f.reader.o, f.reader.reads[f.chunk]
	var reads []*read
	for k := range o.layout.laneDepth {
		unit, offset := o.locate(f.tile, f.step*o.layout.laneDepth+k)
		r := all[(unit*o.unitWords()*wordBytes+offset)/min(o.segmentStride(), maxAccessBytes)]
		if len(reads) == 0 || reads[len(reads)-1] != r {
			reads = append(reads, r)
		}
	}
	return reads
}

// element is the word that holds the fragment's k-th value, and the value's first byte in it.
func (f *fragment) element(k, count int) (value, int) {
	r := f.reader
	unit, offset := r.o.locate(f.tile, f.step*r.o.layout.laneDepth+k)
	return r.buffers[f.chunk%len(r.buffers)][unit].Slice(offset/wordBytes, count), offset % wordBytes
}

// prepare gathers and converts the fragment's values, if they need it.
func (f *fragment) prepare() {
	r, o := f.reader, f.reader.o
	f.negated = [2]value{}
	if o.isUnpacked() {
		word, at := f.element(0, 1)
		f.registers = r.b.Vectors(1)
		r.convert.WidenOne(f.registers, word, at, o.staged)
		return
	}
	count := o.staged.Words(o.layout.laneDepth)
	if o.isContiguous() {
		var at int
		if f.registers, at = f.element(0, count); at > 0 { // only values that are still to be widened share a word
			f.registers = r.b.Value(amdgpu.VShiftR, number(8*at), f.registers)
		}
	} else {
		if !f.isCarried || !f.registers.Valid() {
			f.registers = r.b.Vectors(count)
		}
		for word := range count {
			f.gather(f.registers.At(word), o.staged.Count(word*wordBytes))
		}
	}
	if o.staged != o.input {
		f.registers = r.convert.Repack(f.registers, o.layout.laneDepth, o.staged, o.input, value{})
	}
}

// gather fills one word with the values from the k-th on.
func (f *fragment) gather(to value, k int) {
	r := f.reader
	first, at := f.element(k, 1)
	switch width := r.o.staged.Width(); {
	case width == 8 && r.o.pairsSegments():
		second, _ := f.element(k+2, 1)
		r.b.Do(amdgpu.VPermute, to, second, first, numeric.ByteSelector(at, at+halfBytes, 4+at, 4+at+halfBytes))
	case width == 8:
		r.convert.JoinHalves(to, f.bytePair(k), f.bytePair(min(k+2, r.o.layout.laneDepth-2)), at%2*2)
	case width == 16:
		second, _ := f.element(k+1, 1)
		r.convert.JoinHalves(to, first, second, at)
	default:
		r.b.Copy(to, first)
	}
}

// bytePair names a word with two values of K for each of two adjacent rows, which serves both rows' fragments.
type bytePair struct{ chunk, k, tile int }

func (f *fragment) bytePair(k int) value {
	r := f.reader
	first, at := f.element(k, 1)
	key := bytePair{f.chunk, f.step*r.o.layout.laneDepth + k, f.tile - at%2}
	if _, done := r.pairs[key]; !done {
		second, _ := f.element(k+1, 1)
		at &^= 1
		r.pairs[key] = r.b.Value(amdgpu.VPermute, second, first, numeric.ByteSelector(at, 4+at, at+1, 4+at+1))
	}
	return r.pairs[key]
}
