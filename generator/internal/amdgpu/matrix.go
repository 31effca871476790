package amdgpu

import "fmt"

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
		m.toVector, m.toMemory = s.passes+3, 18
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

func gfx942Matrices() []*Matrix {
	var all []*Matrix
	add := func(a, b Input, delay int, shapes ...shape) {
		all = append(all, cdna3Matrices(a, b, delay, shapes...)...)
	}
	for _, in := range []Input{F16, BF16} {
		add(in, in, 3, shape{16, 16, 1, 4}, shape{32, 8, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16})
	}
	add(F32, F32, 2, shape{16, 4, 1, 8}, shape{32, 2, 1, 16}, shape{16, 1, 4, 8}, shape{32, 1, 2, 16})
	add(XF32, XF32, 3, shape{16, 8, 1, 4}, shape{32, 4, 1, 8})
	add(F64, F64, 0, shape{16, 4, 1, 8})
	add(I8, I8, 3, shape{16, 32, 1, 4}, shape{32, 16, 1, 8}, shape{16, 4, 4, 8}, shape{32, 4, 2, 16})
	for _, a := range []Input{FP8, BF8} {
		for _, b := range []Input{FP8, BF8} {
			add(a, b, 3, shape{16, 32, 1, 4}, shape{32, 16, 1, 8})
		}
	}
	return all
}
