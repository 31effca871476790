package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
	"rules_rocm/generator/internal/logic"
)

// maxLineOffsets bounds the scalar registers that hold an operand's line offsets; vector registers take the rest.
const maxLineOffsets = 12

// fetcher brings one operand's tiles from memory into LDS.
//
// Only the first tile that a workgroup loads may be ragged along K or end within a word.
// The others are whole, so one limit serves them all and the main loop needs no masks.
type fetcher struct {
	*source
	convert *numeric.Converter

	firstTile   []value         // by piece
	place       value           // of the thread's first element in its line
	laneOffsets map[int][]value // by masked place
	waveOffsets []value
	ldsAddress  value
	waveAddress value // where the wave's direct loads go in LDS
	scale       value // applied before a narrowing conversion
}

func (o *operand) stagingWords() int {
	return o.loadedLines() * o.lineLength / o.layout.threads / o.side.LoadWidth * words(o.loadBytes())
}

// scalesOnLoad reports whether the operand's scale must come before its conversion, to keep values in range.
func (o *operand) scalesOnLoad() bool {
	return o.stored.Width() > o.input.Width() && o.spec.Problem.UseScaleAB == logic.ScaleScalar
}

func (f *fetcher) aim(w *tiling.Work, firstK, depth value) {
	o := f.o
	f.aimTile(w, firstK, depth)
	f.aimLanes()
	if o.scalesOnLoad() {
		f.scale = f.b.Value(amdgpu.SMov, amdgpu.Float(1))
		pointer := f.args.Load(abi.ArgScaleA + abi.Argument(o.index))
		f.b.IfGiven(pointer, func() { f.b.ScalarLoad(f.scale, pointer, number(0)) })
	}
}

func (f *fetcher) aimLanes() {
	o := f.o
	line := f.b.OrZero(o.threadLine(f.b))
	f.place = f.b.OrZero(f.b.Weighted(f.b.ThreadDigit(1, o.lanesPerLine()), o.side.LoadWidth, value{}))
	offsets := []value{f.memoryOffset(line, f.place)}
	f.waveOffsets = []value{{}}
	groups := o.lineGroups()
	_, _, spacing := o.lineSpacing()
	perLane := ceilDiv(groups, ceilDiv(groups, maxLineOffsets+1))
	for g := 1; g < groups; g++ {
		if g < perLane {
			f.waveOffsets = append(f.waveOffsets, f.b.Scale(f.lineStride, g*spacing))
		} else if g%perLane == 0 {
			offsets = append(offsets, f.b.Value(amdgpu.VAdd, f.b.Scale(f.lineStride, g*spacing), offsets[0]))
		}
	}
	f.laneOffsets = map[int][]value{}
	for _, p := range o.pieces() {
		if place := f.maskedPlace(p.place); f.laneOffsets[place] == nil {
			for _, offset := range offsets {
				f.laneOffsets[place] = append(f.laneOffsets[place], f.maskRows(offset, f.place, place))
			}
		}
	}
	f.ldsAddress = f.writeAddress(line, f.place)
}

// writeAddress is where each lane's element goes in LDS, given its line and place in memory.
func (f *fetcher) writeAddress(line, place value) value {
	line, place = toLDS(f.o, line, place)
	return f.o.ldsOffset(f.b, line, place)
}

func (f *fetcher) memoryOffset(line, place value) value {
	return f.b.LaneScaleAdd(place, f.o.stored.Bytes(1), f.b.Value(amdgpu.VMul, line, f.lineStride))
}

// ldsOffset computes ldsAt for each lane, in a new register. The accesses add ldsStart as their constant offset.
func (o *operand) ldsOffset(b *amdgpu.Builder, line, place value) value {
	offset := b.OrZero(b.Weighted(place, o.staged.Bytes(1), value{}))
	line = b.OrZero(line)
	if o.side.PadLines == 1 {
		return b.LaneScaleAdd(line, o.lineBytes()+o.side.PadBytes, offset)
	}
	return b.LaneScaleAdd(line, o.lineBytes(), b.LaneScaleAdd(b.LaneQuotient(line, o.side.PadLines), o.side.PadBytes, offset))
}

// newStaging makes the registers that hold one tile between its load and its LDS write.
func (f *fetcher) newStaging() []value {
	staging := make([]value, len(f.o.pieces()))
	for i := range staging {
		staging[i] = f.b.Vectors(words(f.o.loadBytes()))
	}
	return staging
}

func (f *fetcher) address(descriptor value, p piece) amdgpu.BufferAddress {
	group, perLane := p.group, len(f.waveOffsets)
	return amdgpu.BufferAddress{
		Descriptor: descriptor, Lane: f.laneOffsets[f.maskedPlace(p.place)][group/perLane], Wave: f.waveOffsets[group%perLane],
		Offset: f.o.stored.Bytes(p.place), Cache: f.o.side.Cache,
	}
}

// loadFirst loads the first tile into registers of its own.
func (f *fetcher) loadFirst() {
	f.firstTile = f.newStaging()
	for n, p := range f.o.pieces() {
		f.b.Load(f.o.loadBytes(), f.firstTile[n], f.address(f.first, p))
	}
}

// transfer is one piece's way from memory to LDS.
type transfer struct {
	fetcher *fetcher
	piece   piece
	staging value // none for a direct load
}

func (f *fetcher) newTransfers() []transfer {
	var all []transfer
	for _, p := range f.o.pieces() {
		t := transfer{fetcher: f, piece: p}
		if !f.o.side.Direct {
			t.staging = f.b.Vectors(words(f.o.loadBytes()))
		}
		all = append(all, t)
	}
	return all
}

// aimLoad says where in LDS a direct load goes. The load must not be the next instruction, or it needs a no-op.
func (t transfer) aimLoad() {
	if f := t.fetcher; f.o.side.Direct {
		f.b.Do(amdgpu.SAdd, amdgpu.M0, f.waveAddress, number(f.o.ldsStart()+f.o.ldsAt(t.piece.line, t.piece.place)))
	}
}

// load loads the piece of the next tile.
func (t transfer) load() {
	if f := t.fetcher; f.o.side.Direct {
		f.b.LoadToLDS(f.o.loadBytes(), f.address(f.steady, t.piece))
	} else {
		f.b.Load(f.o.loadBytes(), t.staging, f.address(f.steady, t.piece))
	}
}

func (t transfer) await() {
	if t.staging.Valid() {
		t.fetcher.b.Await(t.staging)
	}
}

func (t transfer) write() {
	if t.staging.Valid() {
		t.fetcher.writePiece(t.staging, t.piece)
	}
}

// write puts count loaded elements into LDS, converted if LDS holds another type.
func (f *fetcher) write(loaded value, count int, address value, offset int) {
	o := f.o
	perWrite := min(count, o.staged.Count(maxAccessBytes))
	for first := 0; first < count; first += perWrite {
		data := loaded.Slice(o.stored.Bytes(first)/wordBytes, o.stored.Words(perWrite))
		if o.staged != o.stored {
			data = f.convert.Repack(data, perWrite, o.stored, o.staged, f.scale)
		}
		at := func(i int) int { return o.ldsStart() + offset + o.ldsAt(toLDS(o, 0, first+i)) }
		if o.side.Transposed {
			f.scatter(data, perWrite, address, at)
		} else {
			f.b.WriteLDS(o.staged.Bytes(perWrite), data, address, at(0))
		}
	}
}

// scatter writes count packed elements one by one.
func (f *fetcher) scatter(data value, count int, address value, at func(i int) int) {
	format := f.o.staged
	var oddBytes value
	for i := range count {
		offset := format.Bytes(i) % wordBytes
		word := data.Slice(format.Bytes(i)/wordBytes, format.Words(1))
		if offset == 1 {
			oddBytes = f.b.Value(amdgpu.VShiftR, number(8), word)
		}
		if offset%2 != 0 {
			word = oddBytes
		}
		if offset >= halfBytes {
			f.b.WriteLDSHigh(format.Bytes(1), word, address, at(i))
		} else {
			f.b.WriteLDS(format.Bytes(1), word, address, at(i))
		}
	}
}

func (f *fetcher) writePiece(loaded value, p piece) {
	f.write(loaded, f.o.side.LoadWidth, f.ldsAddress, f.o.ldsAt(toLDS(f.o, p.line, p.place)))
}

func (f *fetcher) clearBeyondK() {
	if !f.o.kMajor {
		return
	}
	byPlace := map[int][]value{}
	for n, p := range f.o.pieces() {
		byPlace[p.place] = append(byPlace[p.place], f.firstTile[n])
	}
	f.clearPast(f.firstLength, f.place, byPlace)
}

// mendLastWord repairs the first tile in LDS. The range check drops a word that lies partly past the limit, and
// with it up to three elements that exist. Lines may be as short, so threads reload that many places of that many lines.
func (f *fetcher) mendLastWord() {
	o := f.o
	reach := o.granule() - 1
	fromEnd := func(count, back value) value {
		index := f.b.Value(amdgpu.VSub, f.b.Value(amdgpu.SSub, count, number(1)), back)
		f.b.KeepLanes(number(-1), index)
		return index
	}
	f.b.KeepLanes(f.b.Entry.Thread, number(reach*reach))
	line := fromEnd(f.firstLines, f.b.LaneQuotient(f.b.Entry.Thread, reach))
	place := fromEnd(f.firstLength, f.b.LaneDigit(f.b.Entry.Thread, 1, reach))
	element := f.b.Vectors(1)
	f.b.Load(o.stored.Bytes(1), element, amdgpu.BufferAddress{Descriptor: f.first, Lane: f.memoryOffset(line, place)})
	f.write(element, 1, f.writeAddress(line, place), 0)
	f.b.AllLanes()
}
