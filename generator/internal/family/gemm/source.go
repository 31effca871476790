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

	masksEachLoad bool // see edge.go

	matrix        tiling.Matrix
	unitStride    value // bytes from one step of K to the next
	stepStride    value // and from one of the workgroup's own steps to the next, which may need 64 bits
	first, steady value // descriptors: of the first tile to be loaded, and of each later one

	lineStride              value // bytes
	firstLines, firstLength value // how much of the first tile exists
}

// newSources starts the loads of A's and B's arguments.
func (e *emitter) newSources() (sources [2]*source) {
	var m [2]tiling.Matrix
	m[0].Pointer, m[1].Pointer = e.args.LoadBoth(abi.ArgA, abi.ArgB)
	m[0].Strides, m[1].Strides = e.args.LoadBoth(abi.ArgStridesA, abi.ArgStridesB)
	for i, o := range e.layout.operands {
		m[i].Name = abi.ArgA + abi.Argument(i)
		sources[i] = &source{b: e.b, args: e.args, o: o, masksEachLoad: e.economy.masksEachLoad, matrix: m[i]}
	}
	return sources
}

// aimTile makes the descriptors of a plain operand. The first tile has depth values of K, from firstK on.
func (s *source) aimTile(w *tiling.Work, firstK, depth value) {
	o, bytes, leading := s.o, s.o.stored.Bytes(1), s.matrix.Strides.At(0)
	s.lineStride = s.b.Scale(leading, bytes)
	line, place := orient(o, w.Origin[o.index], firstK)
	offset := s.b.Product(line, leading)
	s.b.Add64(offset, place)
	address := s.args.Element(s.matrix, w.Batch, offset, bytes)

	rows := w.Inside[o.index]
	s.firstLines, s.firstLength = orient(o, rows, depth)
	toLastLine := s.toLastOf(s.firstLines)
	firstLimit := s.limit(toLastLine, s.firstLength)
	if o.kMajor {
		s.unitStride = number(o.spec.DepthU * bytes)
		s.describe(w, address, firstLimit, s.limit(toLastLine, number(o.spec.DepthU)))
		return
	}
	if o.splitsGranule() {
		rows = s.roundedUp(rows, o.granule())
	}
	s.unitStride = s.b.Scale(s.lineStride, o.spec.DepthU)
	s.describe(w, address, firstLimit, s.limit(s.toLastOf(number(o.spec.DepthU)), rows))
}

// roundedUp rounds a scalar up to a multiple of a power of two.
func (s *source) roundedUp(x value, unit int) value {
	return s.b.Value(amdgpu.SAnd, s.b.Value(amdgpu.SAdd, x, number(unit-1)), number(-unit))
}

// splitsGranule reports whether a line may end within one of its loads' granules.
func (o *operand) splitsGranule() bool {
	_, multiple := orient(o, o.side.Multiple, o.spec.KMultiple)
	return multiple%o.granule() != 0
}

// toLastOf is the number of bytes from the first of some lines to the last.
func (s *source) toLastOf(lines value) value {
	return s.b.Value(amdgpu.SMul, s.b.Value(amdgpu.SSub, lines, number(1)), s.lineStride)
}

// limit is the number of bytes from a tile's first element to just past the given length of its last line.
func (s *source) limit(toLastLine, length value) value {
	return s.b.Value(amdgpu.SAdd, toLastLine, s.b.Scale(length, s.o.stored.Bytes(1)))
}

// describe makes both descriptors, at the first tile's address.
func (s *source) describe(w *tiling.Work, address, firstLimit, steadyLimit value) {
	s.first = s.b.Descriptor(address, firstLimit)
	s.steady = s.b.Descriptor(amdgpu.DescriptorBase(s.first), steadyLimit)
	if s.stepStride = s.unitStride; w.Spacing.Valid() {
		s.stepStride = s.b.Product(w.Spacing, s.unitStride)
	}
}

// stop makes the later loads touch no memory.
func (s *source) stop() { s.b.Copy(amdgpu.DescriptorLimit(s.steady), number(0)) }

func (s *source) step() { s.b.Add64(amdgpu.DescriptorBase(s.steady), s.stepStride) }

// rewind goes back by some steps of K.
func (s *source) rewind(steps value) {
	s.b.Sub64(amdgpu.DescriptorBase(s.steady), s.b.Product(steps, s.unitStride))
}

// clearPast zeroes the loaded values whose K is depth or more. Each run of registers starts at the lane's K plus its key.
func (s *source) clearPast(depth, laneK value, loaded map[int][]value) {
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
}
