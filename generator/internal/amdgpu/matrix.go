package amdgpu

import (
	"fmt"
	"slices"
)

// Input is the element format that a matrix instruction multiplies.
type Input string

// The input formats, spelt as in the mnemonics.
const (
	F16  Input = "f16"
	BF16 Input = "bf16"
	F32  Input = "f32"
	XF32 Input = "xf32"
	F64  Input = "f64"
	I8   Input = "i8"
	FP8  Input = "fp8"
	BF8  Input = "bf8"
)

// Matrix is a matrix instruction: Blocks independent products of Size x Depth by Depth x Size.
type Matrix struct {
	A, B   Input
	Size   int
	Depth  int
	Blocks int
	Passes int // the instruction occupies the matrix core for four cycles a pass

	op       *Op
	toVector int // wait states before a vector instruction may touch the result
	toMemory int // and before a memory instruction may
}

// Matrix finds the instruction for two input formats and a shape, or returns nil.
func (a *Arch) Matrix(inputA, inputB Input, size, depth, blocks int) *Matrix {
	for _, m := range a.matrices {
		if m.A == inputA && m.B == inputB && m.Size == size && m.Depth == depth && m.Blocks == blocks {
			return m
		}
	}
	return nil
}

// Shapes lists, as logic files write them, the shapes that exist for two input formats.
func (a *Arch) Shapes(inputA, inputB Input) []string {
	var shapes []string
	for _, m := range a.matrices {
		if m.A == inputA && m.B == inputB {
			shapes = append(shapes, fmt.Sprintf("[%d, %d, %d, %d]", m.Size, m.Size, m.Depth, m.Blocks))
		}
	}
	return shapes
}

// Multiply adds the product of a and b to sum.
func (b *Builder) Multiply(m *Matrix, sum, x, y Operand) { b.add(newInstruction(m.op, sum, x, y, sum)) }

type shape struct{ size, depth, blocks, passes int }

// newMatrix makes an instruction whose result is ready delay wait states after its last pass.
func newMatrix(name string, a, b Input, s shape, delay int) *Matrix {
	m := &Matrix{
		A: a, B: b, Size: s.size, Depth: s.depth, Blocks: s.blocks, Passes: s.passes,
		toVector: s.passes + delay, toMemory: s.passes + delay,
	}
	if a == F64 {
		m.toMemory = 18
	}
	m.op = &Op{name: name, unit: unitMatrix, results: 1, matrix: m}
	return m
}

func resultFormat(in Input) string {
	switch in {
	case I8:
		return "i32"
	case F64:
		return "f64"
	}
	return "f32"
}

// cdna3Matrices spells instructions as gfx942 does.
func cdna3Matrices(a, b Input, delay int, shapes ...shape) []*Matrix {
	var matrices []*Matrix
	for _, s := range shapes {
		name := fmt.Sprintf("v_mfma_%s_%dx%dx%d", resultFormat(a), s.size, s.size, s.depth)
		if s.blocks > 1 {
			name += fmt.Sprintf("_%db", s.blocks)
		}
		name += "_" + string(a)
		if a == FP8 || a == BF8 {
			name += "_" + string(b)
		}
		matrices = append(matrices, newMatrix(name, a, b, s, delay))
	}
	return matrices
}

// gfx942Family lists what gfx942 and gfx950 share. delay is that of the types narrower than f32.
func gfx942Family(delay int) []*Matrix {
	all := slices.Concat(
		cdna3Matrices(F32, F32, 2, shape{16, 4, 1, 8}, shape{32, 2, 1, 16}, shape{16, 1, 4, 8}, shape{32, 1, 2, 16}),
		cdna3Matrices(I8, I8, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16}))
	for _, in := range []Input{F16, BF16} {
		all = append(all, cdna3Matrices(in, in, delay, shape{16, 16, 1, 4}, shape{32, 8, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16})...)
	}
	for _, pair := range byteFloatPairs {
		all = append(all, cdna3Matrices(pair[0], pair[1], delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8})...)
	}
	return all
}

var byteFloatPairs = [][2]Input{{FP8, FP8}, {FP8, BF8}, {BF8, FP8}, {BF8, BF8}}

func gfx942Matrices() []*Matrix {
	return slices.Concat(gfx942Family(3),
		cdna3Matrices(XF32, XF32, 3, shape{16, 8, 1, 4}, shape{32, 4, 1, 8}),
		cdna3Matrices(F64, F64, 3, shape{16, 4, 1, 8}))
}

func gfx950Matrices() []*Matrix {
	const delay = 4
	all := slices.Concat(gfx942Family(delay),
		cdna3Matrices(F64, F64, 3, shape{16, 4, 1, 16}),
		cdna3Matrices(F16, F16, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}),
		cdna3Matrices(BF16, BF16, delay, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}),
		cdna3Matrices(I8, I8, delay, shape{16, 64, 1, 4}, shape{32, 32, 1, 8}))
	// One opcode serves every pair of small floats, which two modifiers name.
	for _, pair := range byteFloatPairs {
		for _, s := range []shape{{16, 128, 1, 8}, {32, 64, 1, 16}} {
			m := newMatrix(fmt.Sprintf("v_mfma_f32_%dx%dx%d_f8f6f4", s.size, s.size, s.depth), pair[0], pair[1], s, delay)
			for i, modifier := range []string{" cbsz:1", " blgp:1"} {
				if pair[i] == BF8 {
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
	add := func(in Input, suffix string, shapes ...shape) {
		for _, s := range shapes {
			all = append(all, newMatrix(fmt.Sprintf("v_mfma_%s_%dx%dx%d%s", resultFormat(in), s.size, s.size, s.depth, suffix), in, in, s, 3))
		}
	}
	fourDeep := []shape{{16, 16, 1, 8}, {32, 8, 1, 16}, {16, 4, 4, 8}, {32, 4, 2, 16}}
	add(F16, "f16", fourDeep...)
	add(BF16, "bf16_1k", fourDeep...)
	add(BF16, "bf16", shape{16, 8, 1, 8}, shape{32, 4, 1, 16}, shape{16, 2, 4, 8}, shape{32, 2, 2, 16})
	add(I8, "i8", fourDeep...)
	add(F32, "f32", shape{16, 4, 1, 8}, shape{32, 2, 1, 16}, shape{16, 1, 4, 8}, shape{32, 1, 2, 16})
	add(F64, "f64", shape{16, 4, 1, 8})
	return all
}
