package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// maxLineOffsets bounds the scalar registers that hold an operand's line offsets; vector registers take the rest.
const maxLineOffsets = 12

// fetcher brings one operand's tiles from memory into LDS.
//
// Only the first tile that a workgroup loads may be ragged along K or end within a word.
// The others are whole, so one limit serves them all and the main loop needs no masks.
type fetcher struct {
	*emitter
	o *operand

	pointer, strides value
	lineStride       value // bytes
	start            value // address of the workgroup's lowest step
	stepStride       value
	first, steady    value // descriptors
	firstLines       value // how much of the first tile exists
	firstLength      value

	place       value // of the thread's first element in its line
	laneOffsets []value
	waveOffsets []value
	ldsAddress  value
	waveAddress value // see aimDirect
	scale       value // applied before a narrowing conversion
}

// piece is one load of a tile: the offsets of thread 0's part.
type piece struct{ line, place int }

func (o *operand) pieces() []piece {
	var all []piece
	for line := 0; line < o.lines; line += o.linesPerLoad() {
		for place := 0; place < o.lineLength; place += o.lanesPerLine() * o.LoadWidth {
			all = append(all, piece{line, place})
		}
	}
	return all
}

func (o *operand) stagingWords() int {
	return o.loadedLines() * o.lineLength / o.threads / o.LoadWidth * words(o.loadBytes())
}

// scalesOnLoad reports whether the operand's scale must come before its conversion, to keep values in range.
func (o *operand) scalesOnLoad() bool {
	return o.stored.Bytes() > o.input.Bytes() && o.Problem.UseScaleAB == logic.ScaleScalar
}

func (e *emitter) newFetcher(o *operand) *fetcher {
	return &fetcher{
		emitter: e, o: o,
		pointer: e.argument(abi.ArgA + abi.Argument(o.index)),
		strides: e.argument(abi.ArgStridesA + abi.Argument(o.index)),
	}
}

// aim sets up the addresses. The first tile is firstStep steps above the lowest, and depth values of K deep.
func (f *fetcher) aim(w *work, steps, firstStep, depth value) {
	o, bytes := f.o, f.o.stored.Bytes()
	f.lineStride = f.Scale(f.strides.At(0), bytes)
	f.start = f.pointer
	f.selectBatch(f.start, w.batch, f.strides.At(1), bytes)
	line, place := orient(o, w.origin[o.index], f.Scale(w.firstStep, o.DepthU))
	offset := f.Product(line, f.strides.At(0))
	f.Add64(offset, place)
	f.Advance(f.start, offset, bytes)

	rows := w.inside[o.index]
	f.stepStride = number(o.DepthU * bytes)
	wholeRows := rows
	if !o.kMajor {
		f.stepStride = f.Scale(f.lineStride, o.DepthU)
		if o.splitsGranule() {
			wholeRows = f.Value(amdgpu.SAnd, f.Value(amdgpu.SAdd, rows, number(o.granule()-1)), number(-o.granule()))
		}
	}
	base := f.Product(firstStep, f.stepStride)
	f.Add64(base, f.start)
	f.firstLines, f.firstLength = orient(o, rows, depth)
	f.first = f.Descriptor(base, f.Choose(amdgpu.SEqual, steps, number(0), number(0), f.limit(f.firstLines, f.firstLength)))
	f.steady = f.Descriptor(base, f.limit(orient(o, wholeRows, number(o.DepthU))))
	f.aimLanes()
	if o.scalesOnLoad() {
		f.scale = f.Value(amdgpu.SMov, amdgpu.Float(1))
		pointer := f.argument(abi.ArgScaleA + abi.Argument(o.index))
		f.ifGiven(pointer, func() { f.ScalarLoad(f.scale, pointer, number(0)) })
	}
}

// splitsGranule reports whether a line may end within one of its loads' granules.
func (o *operand) splitsGranule() bool {
	_, multiple := orient(o, o.Multiple, o.KMultiple)
	return multiple%o.granule() != 0
}

// limit is the number of bytes from a tile's first element to just past its last.
func (f *fetcher) limit(lines, length value) value {
	before := f.Value(amdgpu.SMul, f.Value(amdgpu.SSub, lines, number(1)), f.lineStride)
	return f.Value(amdgpu.SAdd, before, f.Scale(length, f.o.stored.Bytes()))
}

func (f *fetcher) aimLanes() {
	o := f.o
	line := f.orZero(f.threadDigit(o.lanesPerLine(), o.linesPerLoad()))
	f.place = f.orZero(f.weighted(f.threadDigit(1, o.lanesPerLine()), o.LoadWidth, value{}))
	f.laneOffsets = []value{f.memoryOffset(line, f.place)}
	f.waveOffsets = []value{{}}
	groups := o.loadedLines() / o.linesPerLoad()
	perLane := ceilDiv(groups, ceilDiv(groups, maxLineOffsets+1))
	for g := 1; g < groups; g++ {
		if g < perLane {
			f.waveOffsets = append(f.waveOffsets, f.Scale(f.lineStride, g*o.linesPerLoad()))
		} else if g%perLane == 0 {
			f.laneOffsets = append(f.laneOffsets, f.Value(amdgpu.VAdd, f.Scale(f.lineStride, g*o.linesPerLoad()), f.laneOffsets[0]))
		}
	}
	f.ldsAddress = f.ldsOffset(o, line, f.place)
}

func (f *fetcher) memoryOffset(line, place value) value {
	return f.LaneScaleAdd(place, f.o.stored.Bytes(), f.Value(amdgpu.VMul, line, f.lineStride))
}

// ldsOffset is operand.ldsAt for each lane, in a register of its own. The operand's start is left to the instructions.
func (e *emitter) ldsOffset(o *operand, line, place value) value {
	offset := e.orZero(e.weighted(place, o.staged.Bytes(), value{}))
	line = e.orZero(line)
	if o.PadLines == 1 {
		return e.LaneScaleAdd(line, o.lineBytes()+o.PadBytes, offset)
	}
	return e.LaneScaleAdd(line, o.lineBytes(), e.LaneScaleAdd(e.LaneQuotient(line, o.PadLines), o.PadBytes, offset))
}

// newStaging makes the registers that hold one tile between its load and its LDS write.
func (f *fetcher) newStaging() []value {
	staging := make([]value, len(f.o.pieces()))
	for i := range staging {
		staging[i] = f.Vectors(words(f.o.loadBytes()))
	}
	return staging
}

func (f *fetcher) address(descriptor value, p piece) amdgpu.BufferAddress {
	group, perLane := p.line/f.o.linesPerLoad(), len(f.waveOffsets)
	return amdgpu.BufferAddress{
		Descriptor: descriptor, Lane: f.laneOffsets[group/perLane], Wave: f.waveOffsets[group%perLane],
		Offset: p.place * f.o.stored.Bytes(), Cache: f.o.Cache,
	}
}

func (f *fetcher) load(to, descriptor value, p piece) {
	f.Load(f.o.loadBytes(), to, f.address(descriptor, p))
}

func (f *fetcher) loadTile(staging []value, descriptor value) {
	for i, p := range f.o.pieces() {
		f.load(staging[i], descriptor, p)
	}
}

// write puts count loaded elements into LDS, converted if LDS holds another type.
func (f *fetcher) write(loaded value, count int, address value, offset int) {
	o := f.o
	perWrite := min(count, maxAccessBytes/o.staged.Bytes())
	for first := 0; first < count; first += perWrite {
		data := loaded.Slice(first*o.stored.Bytes()/wordBytes, words(perWrite*o.stored.Bytes()))
		if o.staged != o.stored {
			data = f.convertInput(data, perWrite, o.stored, o.staged, f.scale)
		}
		f.WriteLDS(perWrite*o.staged.Bytes(), data, address, o.ldsStart()+offset+first*o.staged.Bytes())
	}
}

func (f *fetcher) writePiece(loaded value, p piece) {
	f.write(loaded, f.o.LoadWidth, f.ldsAddress, f.o.ldsAt(p.line, p.place))
}

// clearBeyondK zeroes what the first tile's rows loaded from past K. If lines are
// values of K, the range check has already done that.
func (f *fetcher) clearBeyondK(staging []value) {
	o := f.o
	if !o.kMajor || o.KMultiple == o.DepthU {
		return
	}
	f.If(amdgpu.SLess, f.firstLength, number(o.DepthU), func() {
		const wordBits = 32
		elementBits := 8 * o.stored.Bytes()
		validBits := f.Value(amdgpu.VShiftL, number(amdgpu.Log2(elementBits)), f.Value(amdgpu.VSub, f.firstLength, f.place))
		pieces := o.pieces()
		perLine := o.lineLength / o.LoadWidth / o.lanesPerLine()
		for column, p := range pieces[:perLine] {
			for word := range staging[0].Len() {
				bits := validBits
				if before := p.place*elementBits + word*wordBits; before > 0 {
					bits = f.Value(amdgpu.VAdd, number(-before), validBits)
				}
				bits = f.Value(amdgpu.VMedianSigned, bits, number(0), number(wordBits))
				beyond := f.Value(amdgpu.VShiftL64, bits, number(-1)).At(0)
				for i := column; i < len(pieces); i += perLine {
					f.Do(amdgpu.VInsert, staging[i].At(word), beyond, number(0), staging[i].At(word))
				}
			}
		}
	})
}

// mendLastWord reloads, one by one, the elements that the range check dropped with a word
// that was only partly inside the first tile. They are among the last four of its last four lines.
func (f *fetcher) mendLastWord() {
	const reach = 4
	o := f.o
	fromEnd := func(count, back value) value {
		index := f.Value(amdgpu.VSub, f.Value(amdgpu.SSub, count, number(1)), back)
		f.keepLanes(number(-1), index)
		return index
	}
	f.keepLanes(f.entry.Thread, number(reach*reach))
	line := fromEnd(f.firstLines, f.LaneQuotient(f.entry.Thread, reach))
	place := fromEnd(f.firstLength, f.LaneDigit(f.entry.Thread, 1, reach))
	element := f.Vectors(1)
	f.Load(o.stored.Bytes(), element, amdgpu.BufferAddress{Descriptor: f.first, Lane: f.memoryOffset(line, place)})
	f.write(element, 1, f.ldsOffset(o, line, place), 0)
	f.allLanes()
}
