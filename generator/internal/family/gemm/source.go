package gemm

import (
	"maps"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/tiling"
)

// source is where an operand's tiles lie in memory.
type source struct {
	b    *amdgpu.Builder
	args *tiling.Arguments
	o    *operand

	pointer, strides value
	start            value // address of the workgroup's lowest step; in the loop, one stride below that
	stepStride       value // bytes from one of the workgroup's steps to the next
	first, steady    value // descriptors: of the first tile to be loaded, and of each later one

	lineStride              value // bytes
	firstLines, firstLength value // how much of the first tile exists
}

func (e *emitter) newSource(o *operand) *source {
	return &source{
		b: e.b, args: e.args, o: o,
		pointer: e.args.Load(abi.ArgA + abi.Argument(o.index)),
		strides: e.args.Load(abi.ArgStridesA + abi.Argument(o.index)),
	}
}

// selectBatch points start at the work's matrix.
func (s *source) selectBatch(w *tiling.Work) {
	s.start = s.pointer
	s.args.SelectMatrix(tiling.Matrix{Pointer: s.start, Strides: s.strides, Name: abi.ArgA + abi.Argument(s.o.index)}, w.Batch, s.o.stored.Bytes(1))
}

// aimTile makes the descriptors of a plain operand. The first tile is firstStep steps above the lowest, and depth values of K deep.
func (s *source) aimTile(w *tiling.Work, steps, firstStep, depth value) {
	o, bytes := s.o, s.o.stored.Bytes(1)
	s.lineStride = s.b.Scale(s.strides.At(0), bytes)
	s.selectBatch(w)
	line, place := orient(o, w.Origin[o.index], s.b.Scale(w.FirstStep, o.spec.DepthU))
	offset := s.b.Product(line, s.strides.At(0))
	s.b.Add64(offset, place)
	s.b.Advance(s.start, offset, bytes)

	rows := w.Inside[o.index]
	s.stepStride = number(o.spec.DepthU * bytes)
	wholeRows := rows
	if !o.kMajor {
		s.stepStride = s.b.Scale(s.lineStride, o.spec.DepthU)
		if o.splitsGranule() {
			wholeRows = s.b.Value(amdgpu.SAnd, s.b.Value(amdgpu.SAdd, rows, number(o.granule()-1)), number(-o.granule()))
		}
	}
	base := s.spaceSteps(w, firstStep)
	s.firstLines, s.firstLength = orient(o, rows, depth)
	s.first = s.b.Descriptor(base, s.b.Choose(amdgpu.SEqual, steps, number(0), number(0), s.limit(s.firstLines, s.firstLength)))
	s.steady = s.b.Descriptor(base, s.limit(orient(o, wholeRows, number(o.spec.DepthU))))
}

// splitsGranule reports whether a line may end within one of its loads' granules.
func (o *operand) splitsGranule() bool {
	_, multiple := orient(o, o.side.Multiple, o.spec.KMultiple)
	return multiple%o.granule() != 0
}

// limit is the number of bytes from a tile's first element to just past its last.
func (s *source) limit(lines, length value) value {
	before := s.b.Value(amdgpu.SMul, s.b.Value(amdgpu.SSub, lines, number(1)), s.lineStride)
	return s.b.Value(amdgpu.SAdd, before, s.b.Scale(length, s.o.stored.Bytes(1)))
}

// spaceSteps stretches stepStride, which may then need 64 bits, over the steps of other slices. It returns the first tile's address.
func (s *source) spaceSteps(w *tiling.Work, firstStep value) value {
	address := s.b.Product(w.Spaced(s.b, firstStep), s.stepStride)
	s.b.Add64(address, s.start)
	if w.Spacing.Valid() {
		s.stepStride = s.b.Product(w.Spacing, s.stepStride)
	}
	return address
}

// stopIf makes the later loads touch no memory.
func (s *source) stopIf(flag value) {
	limit := amdgpu.DescriptorLimit(s.steady)
	s.b.Do(amdgpu.SSelect, limit, number(0), limit, flag)
}

func (s *source) step() { s.b.Add64(amdgpu.DescriptorBase(s.steady), s.stepStride) }

// wrapIf makes the next step the lowest.
func (s *source) wrapIf(flag value) {
	base := amdgpu.DescriptorBase(s.steady)
	s.b.Do(amdgpu.SSelect64, base, s.start, base, flag)
}

// clearPast zeroes the loaded values whose K is depth or more. Each run of registers starts at the lane's K plus its key.
func (s *source) clearPast(depth, laneK value, loaded map[int][]value) {
	if s.o.spec.KMultiple == s.o.spec.DepthU {
		return
	}
	s.b.If(amdgpu.SLess, depth, number(s.o.spec.DepthU), func() {
		const wordBits = 32
		elementBits := s.o.stored.Width()
		validBits := s.b.Value(amdgpu.VShiftL, number(amdgpu.Log2(elementBits)), s.b.Value(amdgpu.VSub, depth, laneK))
		for _, k := range slices.Sorted(maps.Keys(loaded)) {
			for word := range loaded[k][0].Len() {
				bits := validBits
				if before := k*elementBits + word*wordBits; before > 0 {
					bits = s.b.Value(amdgpu.VAdd, number(-before), validBits)
				}
				bits = s.b.Value(amdgpu.VMedianSigned, bits, number(0), number(wordBits))
				beyond := s.b.Value(amdgpu.VShiftL64, bits, number(-1)).At(0)
				for _, run := range loaded[k] {
					s.b.Do(amdgpu.VInsert, run.At(word), beyond, number(0), run.At(word))
				}
			}
		}
	})
}
