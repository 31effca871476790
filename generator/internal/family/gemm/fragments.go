package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
)

// A chunk of an operand lies in registers as units, each made of segments that are contiguous in LDS.
// If lines are rows, a unit is one instruction's row: a single segment along K. Otherwise
// it is Interleave adjacent rows, with a segment for each value of K.

func (o *operand) units() int {
	if o.kMajor {
		return o.Tiles
	}
	return o.Tiles / o.Interleave
}

func (o *operand) segments() int {
	segments, _ := orient(o, 1, o.ReadWidth)
	return segments
}

func (o *operand) segmentBytes() int {
	_, length := orient(o, o.Interleave, o.ReadWidth)
	return length * o.staged.Bytes()
}

func (o *operand) unitWords() int { return o.segments() * words(o.segmentBytes()) }

// locate finds the k-th value of a tile's row: its unit, and its byte offset in the unit's registers.
func (o *operand) locate(tile, k int) (unit, offset int) {
	if o.kMajor {
		return tile, k * o.staged.Bytes()
	}
	return tile / o.Interleave, k*words(o.segmentBytes())*wordBytes + tile%o.Interleave*o.staged.Bytes()
}

// isContiguous reports whether a lane's values for one instruction are read side by side.
func (o *operand) isContiguous() bool {
	_, first := o.locate(0, 0)
	_, second := o.locate(0, 1)
	return o.laneDepth == 1 || second-first == o.staged.Bytes()
}

// isUnpacked reports whether each value is widened to a word for the multiplier.
func (o *operand) isUnpacked() bool { return o.multiplier.widens && o.staged.Bytes() < wordBytes }

// preparedWords is the size of an instruction's input if it needs registers of its own, and else 0.
func (o *operand) preparedWords() int {
	switch {
	case o.isUnpacked():
		return 1
	case o.isContiguous() && o.staged == o.input:
		return 0
	}
	return words(o.laneDepth * o.input.Bytes())
}

// reader brings one operand from LDS into the registers that the multiplier takes.
type reader struct {
	*emitter
	o       *operand
	address value
	buffers [][]value // by place in the ring, then unit
	reads   [][]*read // by chunk
	pairs   map[bytePair]value
}

// read is one LDS read, with its place in the main loop's schedule.
type read struct {
	reader        *reader
	chunk         int
	to            value
	bytes, offset int

	firstNeed, lastNeed int // slots
	issue               int
	awaited             bool
}

func (r *read) emit() { r.reader.ReadLDS(r.bytes, r.to, r.reader.address, r.offset) }

func (e *emitter) newReader(o *operand) *reader {
	r := &reader{emitter: e, o: o, pairs: map[bytePair]value{}}
	k := e.weighted(e.threadDigit(e.MatrixSize, e.kGroups), e.ReadWidth, value{})
	k = e.weighted(e.threadDigit(e.threads/e.LocalSplitU, e.LocalSplitU), e.DepthU/e.LocalSplitU, k)
	line, place := orient(o, e.inputRow(o), k)
	r.address = e.ldsOffset(o, line, place)
	for range e.ring {
		units := make([]value, o.units())
		for u := range units {
			units[u] = e.Vectors(o.unitWords())
		}
		r.buffers = append(r.buffers, units)
	}
	for chunk := range e.chunks() {
		r.reads = append(r.reads, r.planReads(chunk))
	}
	return r
}

// inputRow is the row that a lane supplies to its wave's first instruction.
func (e *emitter) inputRow(o *operand) value {
	row := e.weighted(e.threadDigit(1, e.MatrixSize), o.Interleave, e.waveRow(o))
	return e.weighted(e.threadDigit(e.MatrixSize*o.blockUnit(), o.Blocks), e.MatrixSize*o.Interleave, row)
}

func (r *reader) planReads(chunk int) []*read {
	o := r.o
	var reads []*read
	bytes := min(o.segmentBytes(), maxAccessBytes)
	for u, unit := range r.buffers[chunk%r.ring] {
		for segment := range o.segments() {
			start := o.ldsStart() + o.ldsAt(orient(o, o.rowOfTile(u*o.Tiles/o.units()), chunk*o.chunkDepth()+segment))
			for done := 0; done < o.segmentBytes(); done += bytes {
				to := unit.Slice(segment*words(o.segmentBytes())+done/wordBytes, words(bytes))
				reads = append(reads, &read{reader: r, chunk: chunk, to: to, bytes: bytes, offset: start + done, firstNeed: -1})
			}
		}
	}
	return reads
}

// fragment is a lane's input to one matrix instruction.
type fragment struct {
	reader            *reader
	chunk, step, tile int
	firstUse, lastUse int // slots
	registers         value
}

// sources lists the reads that hold the fragment's values.
func (f *fragment) sources() []*read {
	o, all := f.reader.o, f.reader.reads[f.chunk]
	var reads []*read
	for k := range o.laneDepth {
		unit, offset := o.locate(f.tile, f.step*o.laneDepth+k)
		r := all[(unit*o.unitWords()+offset/wordBytes)/all[0].to.Len()]
		if len(reads) == 0 || reads[len(reads)-1] != r {
			reads = append(reads, r)
		}
	}
	return reads
}

// element is the word that holds the fragment's k-th value, and the value's first byte in it.
func (f *fragment) element(k, count int) (value, int) {
	r := f.reader
	unit, offset := r.o.locate(f.tile, f.step*r.laneDepth+k)
	return r.buffers[f.chunk%r.ring][unit].Slice(offset/wordBytes, count), offset % wordBytes
}

// prepare gathers and converts the fragment's values, if they need it.
func (f *fragment) prepare() {
	r, o := f.reader, f.reader.o
	if o.isUnpacked() {
		word, at := f.element(0, 1)
		f.registers = r.Vectors(1)
		r.widenOne(f.registers, word, at, o.staged)
		return
	}
	count := words(o.laneDepth * o.staged.Bytes())
	if o.isContiguous() {
		f.registers, _ = f.element(0, count)
	} else {
		f.registers = r.Vectors(count)
		for word := range count {
			f.gather(f.registers.At(word), word*wordBytes/o.staged.Bytes())
		}
	}
	if o.staged != o.input {
		f.registers = r.convertInput(f.registers, o.laneDepth, o.staged, o.input, value{})
	}
}

// gather fills one word with the values from the k-th on.
func (f *fragment) gather(to value, k int) {
	r := f.reader
	first, at := f.element(k, 1)
	switch r.o.staged.Bytes() {
	case 1:
		r.joinHalves(to, f.bytePair(k), f.bytePair(k+2), at%2*2)
	case 2:
		second, _ := f.element(k+1, 1)
		r.joinHalves(to, first, second, at)
	default:
		r.Copy(to, first)
	}
}

// bytePair names a word with two values of K for each of two adjacent rows, which serves both rows' fragments.
type bytePair struct{ chunk, k, tile int }

func (f *fragment) bytePair(k int) value {
	r := f.reader
	first, at := f.element(k, 1)
	key := bytePair{f.chunk, f.step*r.laneDepth + k, f.tile - at%2}
	if _, done := r.pairs[key]; !done {
		second, _ := f.element(k+1, 1)
		at &^= 1
		r.pairs[key] = r.Value(amdgpu.VPermute, second, first, byteSelector(at, 4+at, at+1, 4+at+1))
	}
	return r.pairs[key]
}
