package gemm

import (
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/tiling"
	"rules_rocm/generator/internal/logic"
)

// wasToBypassLDS reports whether the solution asks for the operand to be streamed.
func (o *operand) wasToBypassLDS(s *logic.Solution) bool {
	return []bool{s.DirectToVgprA, s.DirectToVgprB}[o.index]
}

// canStream reports whether each lane can load its own values of a plain operand.
// Where K is not contiguous a load takes a lane's adjacent rows, and a solution with wider loads counts on their being transposed.
func (o *operand) canStream() bool {
	hasRowsEnough := o.side.LoadWidth <= amdgpu.PowerOfTwoIn(o.side.Tiles, o.side.Interleave)
	return o.layout.usesMatrixCore() && (o.kMajor || hasRowsEnough) && !o.swizzled && o.stored == o.input
}

// runLength is how many elements a lane of a streamed operand loads at once.
func (o *operand) runLength() int { return o.stored.Count(min(o.segmentBytes(), maxAccessBytes)) }

// gatheredTogether is how many tiles' fragments are gathered at once. Doing all of a streamed unit frees it for its next load.
func (o *operand) gatheredTogether() int {
	if o.isStreamed() {
		return o.side.Tiles / o.units()
	}
	return 1
}

// bandRows is how many rows share one line in memory.
func (o *operand) bandRows() int {
	if o.swizzled {
		return swizzledRows
	}
	return 1
}

// ringSize is how many of the operand's chunks are held in registers. A streamed one has no other place for its step.
func (o *operand) ringSize(ring int) int {
	if o.isStreamed() {
		return o.layout.chunks()
	}
	return ring
}

// streamer loads an operand straight into the registers that its fragments come from.
// Each run of them is loaded for the next step as soon as this step has used it.
type streamer struct {
	*source
	reader *reader

	laneRow, laneK value // the lane's first
	addresses      map[*read]amdgpu.BufferAddress
}

func (s *streamer) aim(w *tiling.Work, firstK, depth value) {
	if s.o.swizzled {
		s.aimSwizzled(w, firstK, depth)
	} else {
		s.aimTile(w, firstK, depth)
	}
	s.aimLanes()
}

// aimLanes makes every register that an address needs, so that the loop computes none.
func (s *streamer) aimLanes() {
	o, bandRows := s.o, s.o.bandRows()
	bytesPerPlace := o.stored.Bytes(bandRows)
	s.laneRow, s.laneK = s.b.OrZero(o.inputRow(s.b)), s.b.OrZero(o.layout.inputK(s.b))
	line, place := orient(o, s.laneRow, s.laneK)
	lane := s.b.Value(amdgpu.VMul, s.b.LaneQuotient(line, bandRows), s.lineStride)
	if bandRows > 1 {
		lane = s.b.LaneScaleAdd(s.b.LaneDigit(line, 1, bandRows), maxAccessBytes, lane)
	}
	lane = s.b.LaneScaleAdd(place, bytesPerPlace, lane)

	// An address is a lane's offset, a wave's and a constant. Once the waves' registers run out, more lanes' offsets reuse them.
	type shift struct{ bands, bytes, maskedPlace int }
	laneOffsets, waveOffsets, laneBands := map[shift]value{}, map[int]value{0: {}}, []int{0}
	s.addresses = map[*read]amdgpu.BufferAddress{}
	for _, r := range slices.Concat(s.reader.reads...) {
		band, offset := r.line/bandRows, r.place*bytesPerPlace+r.line%bandRows*maxAccessBytes
		if _, made := waveOffsets[band]; !made && len(waveOffsets) <= maxLineOffsets {
			waveOffsets[band] = s.b.Scale(s.lineStride, band)
		}
		reaches := func(bands int) bool { _, made := waveOffsets[band-bands]; return made }
		if !slices.ContainsFunc(laneBands, reaches) {
			laneBands = append(laneBands, band)
		}
		inLane := shift{laneBands[slices.IndexFunc(laneBands, reaches)], offset &^ amdgpu.MaxBufferOffset, s.maskedPlace(r.place)}
		if _, made := laneOffsets[inLane]; !made {
			shifted := lane
			if inLane.bands != 0 || inLane.bytes != 0 {
				shifted = s.b.Value(amdgpu.VAdd, s.b.Value(amdgpu.SAdd, s.b.Scale(s.lineStride, inLane.bands), number(inLane.bytes)), lane)
			}
			laneOffsets[inLane] = s.maskRows(shifted, place, inLane.maskedPlace)
		}
		s.addresses[r] = amdgpu.BufferAddress{Lane: laneOffsets[inLane], Wave: waveOffsets[band-inLane.bands], Offset: offset - inLane.bytes, Cache: o.side.Cache}
	}
}

func (s *streamer) load(descriptor value, r *read) {
	at := s.addresses[r]
	at.Descriptor = descriptor
	s.b.Load(r.bytes, r.to, at)
}

func (s *streamer) loadFirst() {
	for _, r := range slices.Concat(s.reader.reads...) {
		s.load(s.first, r)
	}
}

// mendLastWord repairs the first tile where its lines end within a word, which the range check drops from the last of them.
func (s *streamer) mendLastWord() {
	if s.o.swizzled || !s.o.splitsGranule() {
		return
	}
	s.b.IfAnyBit(s.firstLength, number(s.o.granule()-1), func() {
		if lastWord := s.b.Value(amdgpu.SAnd, s.firstLength, number(-s.o.granule())); s.o.kMajor {
			s.mendEveryRow(lastWord)
		} else {
			s.mendLastK(lastWord)
		}
	})
}

// mendEveryRow has each lane put together the word of its own rows, since short rows may lose more than the last.
func (s *streamer) mendEveryRow(k value) {
	ahead := s.b.Value(amdgpu.VSub, k, s.laneK)
	for _, start := range s.reader.reads[0] {
		if start.place > 0 {
			continue
		}
		at := s.addresses[start]
		at.Lane = s.b.LaneScaleAdd(ahead, s.o.stored.Bytes(1), at.Lane)
		word := s.loadPartialWord(at)
		for _, r := range slices.Concat(s.reader.reads...) {
			if r.line == start.line {
				s.replaceWhere(r, r.place, ahead, word)
			}
		}
	}
}

// mendLastK has every lane put together the one word that is lost.
func (s *streamer) mendLastK(row value) {
	// A line and a place make one number. The factor keeps apart the places, which may be negative.
	factor, k := 2*s.o.extent, s.b.Value(amdgpu.SSub, s.firstLines, number(1))
	ahead := s.b.Value(amdgpu.VSub, s.b.Value(amdgpu.SAdd, s.b.Scale(k, factor), row), s.b.LaneScaleAdd(s.laneK, factor, s.laneRow))
	word := s.loadPartialWord(amdgpu.BufferAddress{Lane: s.b.Value(amdgpu.VMov, s.limit(s.toLastOf(s.firstLines), row))})
	for _, r := range slices.Concat(s.reader.reads...) {
		s.replaceWhere(r, r.line*factor+r.place, ahead, word)
	}
}

// loadPartialWord loads all but the last element of a granule one by one.
func (s *streamer) loadPartialWord(at amdgpu.BufferAddress) (word value) {
	at.Descriptor = s.first
	for i := range s.o.granule() - 1 {
		element := s.b.Vectors(1)
		s.b.Load(s.o.stored.Bytes(1), element, at)
		word = s.b.LaneScaleAdd(element, 1<<(i*s.o.stored.Width()), word)
		at.Offset += s.o.stored.Bytes(1)
	}
	return word
}

// replaceWhere puts word in the register of a load whose elements are numbered from first, in the lanes where that register starts at index.
func (s *streamer) replaceWhere(r *read, first int, index, word value) {
	for i := range r.to.Len() {
		s.b.Do(amdgpu.VEqual, amdgpu.VCC, number(first+i*s.o.granule()), index)
		s.b.Do(amdgpu.VSelect, r.to.At(i), r.to.At(i), word, amdgpu.VCC)
	}
}

func (s *streamer) clearBeyondK() {
	if !s.o.kMajor {
		return
	}
	byK := map[int][]value{}
	for chunk, units := range s.reader.buffers {
		byK[chunk*s.o.layout.chunkDepth()] = units
	}
	s.clearPast(s.firstLength, s.laneK, byK)
}

// placeReloads does each of the streamers' loads again after its last use.
func (s *schedule) placeReloads() {
	for _, stream := range s.pipeline.streamers {
		for _, r := range slices.Concat(stream.reader.reads...) {
			s.forNext(r.lastNeed+1, func() { stream.load(stream.steady, r) })
		}
	}
}
