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

// swizzledWidth is the ReadWidth with which a lane takes whole runs, or 0 if no operand is swizzled.
func (l *layout) swizzledWidth() (width int) {
	for _, o := range l.operands {
		if o.swizzled {
			width = max(width, o.stored.Count(maxAccessBytes), l.laneDepth)
		}
	}
	return width
}

// aimSwizzled is aimTile for a swizzled operand, whose leading dimension plays no part. Its lines are bands.
func (s *source) aimSwizzled(w *tiling.Work, firstK, depth value) {
	o, bytes := s.o, s.o.stored.Bytes(1)
	paddedK := s.roundedUp(w.Grid.K, paddedRuns*o.runLength())
	offset := s.b.Product(w.Origin[o.index], paddedK)
	s.b.Add64(offset, s.b.Product(firstK, number(swizzledRows)))
	address := s.args.Element(s.matrix, w.Batch, offset, bytes)

	s.firstLength, s.unitStride = depth, number(swizzledRows*o.spec.DepthU*bytes)
	s.lineStride = s.b.Scale(paddedK, swizzledRows*bytes)
	lastBand := s.b.Value(amdgpu.SShiftR, s.b.Value(amdgpu.SSub, w.Inside[o.index], number(1)), number(amdgpu.Log2(swizzledRows)))
	before := s.b.Value(amdgpu.SMul, lastBand, s.lineStride)
	firstLimit := s.b.Value(amdgpu.SAdd, before, s.b.Scale(s.roundedUp(depth, o.runLength()), swizzledRows*bytes))
	s.describe(w, address, firstLimit, s.b.Value(amdgpu.SAdd, before, s.unitStride))
}
