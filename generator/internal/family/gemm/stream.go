package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/tiling"
)

// canStream reports whether each lane can load its own values of a plain operand.
func (o *operand) canStream() bool {
	return o.layout.arch.Has(amdgpu.OperandStreaming) && o.layout.usesMatrixCore() && o.kMajor && !o.swizzled && o.stored == o.input
}

// runLength is how many values of K a lane of a streamed operand loads at once.
func (o *operand) runLength() int { return min(o.spec.ReadWidth, o.stored.Count(maxAccessBytes)) }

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
// Each unit is loaded for the next step as soon as this step has used it.
type streamer struct {
	*source
	reader *reader

	laneK     value                      // the lane's place in a chunk
	addresses [][][]amdgpu.BufferAddress // by chunk, tile and run
}

func (s *streamer) aim(w *tiling.Work, steps, firstStep, depth value) {
	if s.o.swizzled {
		s.aimSwizzled(w, steps, firstStep, depth)
	} else {
		s.aimTile(w, steps, firstStep, depth)
	}
	s.aimLanes()
}

// aimLanes makes every register that an address needs, so that the loop computes none.
func (s *streamer) aimLanes() {
	o, bandRows := s.o, s.o.bandRows()
	bytesPerK := o.stored.Bytes(bandRows)
	row := o.inputRow(s.b)
	s.laneK = o.layout.inputK(s.b)
	lane := s.b.Value(amdgpu.VMul, s.b.LaneQuotient(row, bandRows), s.lineStride)
	if bandRows > 1 {
		lane = s.b.LaneScaleAdd(s.b.LaneDigit(row, 1, bandRows), maxAccessBytes, lane)
	}
	lane = s.b.Weighted(s.laneK, bytesPerK, lane)
	s.laneK = s.b.OrZero(s.laneK)

	type shift struct{ bands, bytes int }
	laneOffsets, waveOffsets := map[shift]value{{}: lane}, map[int]value{0: {}}
	address := func(row, k int) amdgpu.BufferAddress {
		band, offset := row/bandRows, k*bytesPerK+row%bandRows*maxAccessBytes
		inLane := shift{bytes: offset &^ amdgpu.MaxBufferOffset}
		if _, made := waveOffsets[band]; !made && len(waveOffsets) <= maxLineOffsets {
			waveOffsets[band] = s.b.Scale(s.lineStride, band)
		} else if !made {
			inLane.bands = band
		}
		if _, made := laneOffsets[inLane]; !made {
			laneOffsets[inLane] = s.b.Value(amdgpu.VAdd, s.b.Value(amdgpu.SAdd, s.b.Scale(s.lineStride, inLane.bands), number(inLane.bytes)), lane)
		}
		return amdgpu.BufferAddress{Lane: laneOffsets[inLane], Wave: waveOffsets[band], Offset: offset - inLane.bytes, Cache: o.side.Cache}
	}
	s.addresses = make([][][]amdgpu.BufferAddress, o.layout.chunks())
	for chunk := range s.addresses {
		for tile := range o.side.Tiles {
			var runs []amdgpu.BufferAddress
			for k := 0; k < o.spec.ReadWidth; k += o.runLength() {
				runs = append(runs, address(o.rowOfTile(tile), chunk*o.layout.chunkDepth()+k))
			}
			s.addresses[chunk] = append(s.addresses[chunk], runs)
		}
	}
}

func (s *streamer) load(descriptor value, chunk, tile int) {
	for run, at := range s.addresses[chunk][tile] {
		at.Descriptor = descriptor
		s.b.Load(s.o.loadBytes(), s.reader.buffers[chunk][tile].Slice(run*words(s.o.loadBytes()), words(s.o.loadBytes())), at)
	}
}

func (s *streamer) loadFirst() {
	for chunk, units := range s.reader.buffers {
		for tile := range units {
			s.load(s.first, chunk, tile)
		}
	}
}

// mendLastWord repairs the first tile where K ends within a word, which the range check drops from the last row.
// Every lane puts that word of its row together from single elements, and the lanes that hold it take it.
func (s *streamer) mendLastWord() {
	o, granule := s.o, s.o.granule()
	if o.swizzled || !o.splitsGranule() {
		return
	}
	partial := s.b.Value(amdgpu.SAnd, s.firstLength, number(granule-1))
	s.b.If(amdgpu.SNotEqual, partial, number(0), func() {
		ahead := s.b.Value(amdgpu.VSub, s.b.Value(amdgpu.SSub, s.firstLength, partial), s.laneK)
		for tile := range o.side.Tiles {
			at, mended := s.addresses[0][tile][0], value{}
			at.Descriptor, at.Lane = s.first, s.b.LaneScaleAdd(ahead, o.stored.Bytes(1), at.Lane)
			for i := range granule - 1 {
				element := s.b.Vectors(1)
				s.b.Load(o.stored.Bytes(1), element, at)
				mended = s.b.LaneScaleAdd(element, 1<<(i*o.stored.Width()), mended)
				at.Offset += o.stored.Bytes(1)
			}
			for chunk, units := range s.reader.buffers {
				for word := range units[tile].Len() {
					s.b.Do(amdgpu.VEqual, amdgpu.VCC, number(chunk*o.layout.chunkDepth()+word*granule), ahead)
					s.b.Do(amdgpu.VSelect, units[tile].At(word), units[tile].At(word), mended, amdgpu.VCC)
				}
			}
		}
	})
}

// clearBeyondK zeroes what the first tile has from past K, so that nothing depends on what the padding holds.
func (s *streamer) clearBeyondK() {
	byK := map[int][]value{}
	for chunk, units := range s.reader.buffers {
		byK[chunk*s.o.layout.chunkDepth()] = units
	}
	s.clearPast(s.firstLength, s.laneK, byK)
}

// placeReloads loads each of the streamers' units again after its last use.
func (s *schedule) placeReloads() {
	for _, f := range s.fragments {
		for _, stream := range s.pipeline.streamers {
			if f.reader == stream.reader && f.step == s.layout.stepsPerChunk()-1 {
				_, last := s.needs(f)
				s.at(last+1, func() { stream.load(stream.steady, f.chunk, f.tile) })
			}
		}
	}
}
