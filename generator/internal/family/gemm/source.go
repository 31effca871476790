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
	start            value // address of the workgroup's lowest step
	stepStride       value
	first, steady    value // descriptors: of the first tile to be loaded, and of each later one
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

func (s *source) stepAddress(step value) value {
	address := s.b.Product(step, s.stepStride)
	s.b.Add64(address, s.start)
	return address
}

// stopIf makes the later loads touch no memory.
func (s *source) stopIf(flag value) {
	limit := amdgpu.DescriptorLimit(s.steady)
	s.b.Do(amdgpu.SSelect, limit, number(0), limit, flag)
}

func (s *source) step() { s.b.Add64(amdgpu.DescriptorBase(s.steady), s.stepStride) }

// wrapIf returns to the lowest step.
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
