package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/tiling"
)

// A swizzled operand lies in memory as a wave needs it. A run is 16 bytes along K, and a band is 16 rows. A band holds the
// first run of each of its rows, then the second of each, and so on, up to a multiple of four runs.
const (
	swizzledRows = 16
	paddedRuns   = 4
)

func (o *operand) runLength() int { return o.stored.Count(maxAccessBytes) }

// swizzledWidth is the ReadWidth with which a lane takes whole runs, or 0 if no operand is swizzled.
func (l *layout) swizzledWidth() (width int) {
	for _, o := range l.operands {
		if o.swizzled {
			width = max(width, o.runLength(), l.laneDepth)
		}
	}
	return width
}

// ringSize is how many of the operand's chunks are held in registers. A swizzled one has no other place for its step.
func (o *operand) ringSize(ring int) int {
	if o.swizzled {
		return o.layout.chunks()
	}
	return ring
}

// streamer loads a swizzled operand straight into the registers that its fragments come from.
// Each unit is loaded for the next step as soon as this step has used it.
type streamer struct {
	*source
	reader *reader

	depth, laneK value                      // how much of the first tile exists, and the lane's place in a chunk
	addresses    [][][]amdgpu.BufferAddress // by chunk, tile and run
}

// aim sets up the addresses, as a fetcher's does. The leading dimension plays no part.
func (s *streamer) aim(w *tiling.Work, steps, firstStep, depth value) {
	o, bytes := s.o, s.o.stored.Bytes(1)
	roundedUp := func(x value, multiple int) value {
		return s.b.Value(amdgpu.SAnd, s.b.Value(amdgpu.SAdd, x, number(multiple-1)), number(-multiple))
	}
	paddedK := roundedUp(w.Grid.K, paddedRuns*o.runLength())
	s.selectBatch(w)
	offset := s.b.Product(w.Origin[o.index], paddedK)
	s.b.Add64(offset, s.b.Scale(w.FirstStep, swizzledRows*o.spec.DepthU))
	s.b.Advance(s.start, offset, bytes)

	s.depth, s.stepStride = depth, number(swizzledRows*o.spec.DepthU*bytes)
	bandStride := s.b.Scale(paddedK, swizzledRows*bytes)
	lastBand := s.b.Value(amdgpu.SShiftR, s.b.Value(amdgpu.SSub, w.Inside[o.index], number(1)), number(amdgpu.Log2(swizzledRows)))
	before := s.b.Value(amdgpu.SMul, lastBand, bandStride)
	firstLimit := s.b.Value(amdgpu.SAdd, before, s.b.Scale(roundedUp(depth, o.runLength()), swizzledRows*bytes))
	base := s.stepAddress(firstStep)
	s.first = s.b.Descriptor(base, s.b.Choose(amdgpu.SEqual, steps, number(0), number(0), firstLimit))
	s.steady = s.b.Descriptor(base, s.b.Value(amdgpu.SAdd, before, s.stepStride))
	s.aimLanes(bandStride)
}

// aimLanes makes every register that an address needs, so that the loop computes none.
func (s *streamer) aimLanes(bandStride value) {
	o, bytesPerK := s.o, s.o.stored.Bytes(swizzledRows)
	row := o.inputRow(s.b)
	s.laneK = o.layout.inputK(s.b)
	lane := s.b.Value(amdgpu.VMul, s.b.LaneQuotient(row, swizzledRows), bandStride)
	lane = s.b.LaneScaleAdd(s.laneK, bytesPerK, s.b.LaneScaleAdd(s.b.LaneDigit(row, 1, swizzledRows), maxAccessBytes, lane))

	type shift struct{ bands, bytes int }
	laneOffsets, waveOffsets := map[shift]value{{}: lane}, map[int]value{0: {}}
	address := func(row, k int) amdgpu.BufferAddress {
		band, offset := row/swizzledRows, k*bytesPerK+row%swizzledRows*maxAccessBytes
		inLane := shift{bytes: offset &^ amdgpu.MaxBufferOffset}
		if _, made := waveOffsets[band]; !made && len(waveOffsets) <= maxLineOffsets {
			waveOffsets[band] = s.b.Scale(bandStride, band)
		} else if !made {
			inLane.bands = band
		}
		if _, made := laneOffsets[inLane]; !made {
			laneOffsets[inLane] = s.b.Value(amdgpu.VAdd, s.b.Value(amdgpu.SAdd, s.b.Scale(bandStride, inLane.bands), number(inLane.bytes)), lane)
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
		s.b.Load(maxAccessBytes, s.reader.buffers[chunk][tile].Slice(run*words(maxAccessBytes), words(maxAccessBytes)), at)
	}
}

func (s *streamer) loadFirst() {
	for chunk, units := range s.reader.buffers {
		for tile := range units {
			s.load(s.first, chunk, tile)
		}
	}
}

// clearBeyondK zeroes what the first tile has from past K, so that nothing depends on what the padding holds.
func (s *streamer) clearBeyondK() {
	byK := map[int][]value{}
	for chunk, units := range s.reader.buffers {
		byK[chunk*s.o.layout.chunkDepth()] = units
	}
	s.clearPast(s.depth, s.laneK, byK)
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
