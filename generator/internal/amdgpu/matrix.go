package amdgpu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/refusal"
)

// Matrix is a matrix instruction: Blocks independent products of Size x Depth by Depth x Size.
type Matrix struct {
	A, B   element.Format
	Size   int
	Depth  int
	Blocks int
	Passes int // for which it occupies the matrix core
	Layout LaneLayout

	op       *Op
	toVector int // wait states before a vector instruction may touch the result
	toMemory int // and before a memory instruction may
	toChain  int // and before another product may add to it
}

// LaneLayout says which lanes and registers hold an instruction's inputs and results.
// Lane i supplies row i % Size of block i / Size % Blocks of either input, and holds results of column i % Size.
type LaneLayout struct {
	Lanes          int  // that work together
	KGroups        int  // lane i supplies part i / (Size * Blocks) of the instruction's K
	BlocksInLanes  bool // a lane has results of the block that it supplies, and not of every block
	ResultRun      int  // the lanes that share a column take turns at its rows, this many at a time
	InAccumulators bool // long-lived sums belong in the accumulator file
}

// Matrix finds the instruction for two input formats and a shape. Its refusal lists the shapes that exist.
func (a *Arch) Matrix(inputA, inputB element.Format, size, depth, blocks int) (*Matrix, error) {
	var shapes []string
	for _, m := range a.matrices {
		if m.A == inputA && m.B == inputB {
			if m.Size == size && m.Depth == depth && m.Blocks == blocks {
				return m, nil
			}
			shapes = append(shapes, fmt.Sprintf("[%d, %d, %d, %d]", m.Size, m.Size, m.Depth, m.Blocks))
		}
	}
	return nil, refusal.Unsupported("%s has no MatrixInstruction [%[2]d, %[2]d, %d, %d] for %s; it has %s",
		a.Arch, size, depth, blocks, inputA, cmp.Or(strings.Join(shapes, ", "), "none"))
}

// Multiplies reports whether any matrix instruction takes a format.
func (a *Arch) Multiplies(input element.Format) bool {
	return slices.ContainsFunc(a.matrices, func(m *Matrix) bool { return m.A == input })
}

// Multiply adds the product of x and y to sum.
func (b *Builder) Multiply(m *Matrix, sum, x, y Operand) { b.add(newInstruction(m.op, sum, x, y, sum)) }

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
	depth, sum := s.depth/m.Layout.KGroups, a.Widened().Words(s.size*s.size*s.blocks/lanes)
	m.op = newOp(name, unitMatrix, 0, parameter{roleResult, vectors | accumulators, sum},
		parameter{roleSource, vectors, a.Words(depth)}, parameter{roleSource, vectors, b.Words(depth)}, parameter{roleAddend, vectors | accumulators, sum})
	m.op.matrix = m
	return m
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
func gfx942Family(delay int, fp8, bf8 element.Format) []*Matrix {
	all := slices.Concat(
		cdna3Matrices(element.F32, element.F32, 2, shape{16, 4, 1, 8}, shape{32, 2, 1, 16}, shape{16, 1, 4, 8}, shape{32, 1, 2, 16}, shape{4, 1, 16, 2}),
		cdna3Matrices(element.I8, element.I8, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16}, shape{4, 4, 16, 2}))
	for _, in := range []element.Format{element.F16, element.BF16} {
		all = append(all, cdna3Matrices(in, in, delay, shape{16, 16, 1, 4}, shape{32, 8, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16}, shape{4, 4, 16, 2})...)
	}
	for _, pair := range pairsOf(fp8, bf8) {
		all = append(all, cdna3Matrices(pair[0], pair[1], delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8})...)
	}
	return all
}

func pairsOf(x, y element.Format) [][2]element.Format {
	return [][2]element.Format{{x, x}, {x, y}, {y, x}, {y, y}}
}

func gfx942Matrices() []*Matrix {
	return slices.Concat(gfx942Family(3, element.FP8FNUZ, element.BF8FNUZ),
		cdna3Matrices(element.XF32, element.XF32, 3, shape{16, 8, 1, 4}, shape{32, 4, 1, 8}),
		cdna3Matrices(element.F64, element.F64, 3, shape{16, 4, 1, 8}, shape{4, 4, 4, 4}))
}

func gfx950Matrices() []*Matrix {
	const delay = 4
	fp8, bf8 := element.FP8, element.BF8
	all := slices.Concat(gfx942Family(delay, fp8, bf8),
		cdna3Matrices(element.F64, element.F64, 3, shape{16, 4, 1, 16}, shape{4, 4, 4, 4}),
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
