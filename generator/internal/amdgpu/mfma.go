package amdgpu

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/element"
)

type shape struct{ size, depth, blocks, passes int }

// newMFMA makes an instruction whose result is ready delay wait states after its last pass.
func newMFMA(name string, a, b element.Format, s shape, delay int) *Matrix {
	const lanes = 64
	m := &Matrix{
		A: a, B: b, Size: s.size, Depth: s.depth, Blocks: s.blocks, Passes: s.passes,
		Layout:   LaneLayout{Lanes: lanes, KGroups: lanes / s.size / s.blocks, BlocksInLanes: s.size == 4, ResultRun: 4, InAccumulators: true},
		toVector: s.passes + delay, toMemory: s.passes + delay,
	}
	if a == element.F64 {
		m.Layout.ResultRun, m.toMemory = 1, 18
		if s.size == 4 {
			m.toVector, m.toMemory, m.toChain = 6, 9, 4
		}
	}
	return m.define(name, vectors|accumulators)
}

// cdna3Matrices spells instructions as gfx942 does.
func cdna3Matrices(a, b element.Format, delay int, shapes ...shape) []*Matrix {
	var matrices []*Matrix
	for _, s := range shapes {
		name := fmt.Sprintf("v_mfma_%s_%dx%dx%d", a.Widened(), s.size, s.size, s.depth)
		if s.blocks > 1 {
			name += fmt.Sprintf("_%db", s.blocks)
		}
		name += "_" + a.String()
		if a.IsFloat8() {
			name += "_" + b.String()
		}
		m := newMFMA(name, a, b, s, delay)
		if s.passes == 2 {
			// These end before their result can be forwarded, and gfx950's longer delay spares them.
			m.toChain, m.toVector = 2, s.passes+min(delay, 3)
			m.toMemory = m.toVector
		}
		matrices = append(matrices, m)
	}
	return matrices
}

// gfx942Family lists what gfx942 and gfx950 share. delay is that of the types narrower than f32.
func gfx942Family(delay int) []*Matrix {
	all := slices.Concat(
		cdna3Matrices(element.F32, element.F32, 2, shape{16, 4, 1, 8}, shape{32, 2, 1, 16}, shape{16, 1, 4, 8}, shape{32, 1, 2, 16}, shape{4, 1, 16, 2}),
		cdna3Matrices(element.I8, element.I8, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16}, shape{4, 4, 16, 2}))
	for _, in := range []element.Format{element.F16, element.BF16} {
		all = append(all, cdna3Matrices(in, in, delay, shape{16, 16, 1, 4}, shape{32, 8, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16}, shape{4, 4, 16, 2})...)
	}
	return all
}

func float8Matrices(delay int, fp8, bf8 element.Format) (all []*Matrix) {
	for _, pair := range pairsOf(fp8, bf8) {
		all = append(all, cdna3Matrices(pair[0], pair[1], delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8})...)
	}
	return all
}

func gfx942Matrices() []*Matrix {
	return slices.Concat(gfx942Family(3), float8Matrices(3, element.FP8FNUZ, element.BF8FNUZ),
		cdna3Matrices(element.XF32, element.XF32, 3, shape{16, 8, 1, 4}, shape{32, 4, 1, 8}),
		cdna3Matrices(element.F64, element.F64, 3, shape{16, 4, 1, 8}, shape{4, 4, 4, 4}))
}

const gfx950Delay = 4

// gfx94GenericMatrices wait as long as the slower of the two targets needs.
func gfx94GenericMatrices() []*Matrix {
	return slices.Concat(gfx942Family(gfx950Delay), cdna3Matrices(element.F64, element.F64, 3, shape{16, 4, 1, 16}, shape{4, 4, 4, 4}))
}

func gfx950Matrices() []*Matrix {
	const delay = gfx950Delay
	fp8, bf8 := element.FP8, element.BF8
	all := slices.Concat(gfx94GenericMatrices(), float8Matrices(delay, fp8, bf8),
		cdna3Matrices(element.F16, element.F16, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}),
		cdna3Matrices(element.BF16, element.BF16, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}),
		cdna3Matrices(element.I8, element.I8, delay, shape{16, 64, 1, 4}, shape{32, 32, 1, 8}))
	// One opcode serves every pair of small floats, which two modifiers name.
	for _, pair := range pairsOf(fp8, bf8) {
		for _, s := range []shape{{16, 128, 1, 8}, {32, 64, 1, 16}} {
			m := newMFMA(fmt.Sprintf("v_mfma_f32_%dx%dx%d_f8f6f4", s.size, s.size, s.depth), pair[0], pair[1], s, delay)
			for i, modifier := range []string{" cbsz:1", " blgp:1"} {
				if pair[i] == bf8 {
					m.op.suffix += modifier
				}
			}
			all = append(all, m)
		}
	}
	return all
}

func gfx90aMatrices() []*Matrix {
	var all []*Matrix
	add := func(in element.Format, suffix string, shapes ...shape) {
		for _, s := range shapes {
			all = append(all, newMFMA(fmt.Sprintf("v_mfma_%s_%dx%dx%d%s", in.Widened(), s.size, s.size, s.depth, suffix), in, in, s, 3))
		}
	}
	fourDeep := []shape{{16, 16, 1, 8}, {32, 8, 1, 16}, {16, 4, 4, 8}, {32, 4, 2, 16}, {4, 4, 16, 2}}
	add(element.F16, "f16", fourDeep...)
	add(element.BF16, "bf16_1k", fourDeep...)
	add(element.BF16, "bf16", shape{16, 8, 1, 8}, shape{32, 4, 1, 16}, shape{16, 2, 4, 8}, shape{32, 2, 2, 16}, shape{4, 2, 16, 2})
	add(element.I8, "i8", fourDeep...)
	add(element.F32, "f32", shape{16, 4, 1, 8}, shape{32, 2, 1, 16}, shape{16, 1, 4, 8}, shape{32, 1, 2, 16}, shape{4, 1, 16, 2})
	add(element.F64, "f64", shape{16, 4, 1, 8}, shape{4, 4, 4, 4})
	return all
}
