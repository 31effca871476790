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
	KGroups        int  // lane i supplies part i / (Size * Blocks) % KGroups of the instruction's K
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

// Clear zeroes sum in one instruction, as the product of zeros: vector registers enough for an input.
func (b *Builder) Clear(m *Matrix, sum, zeros Operand) {
	b.add(newInstruction(m.op, sum, zeros, zeros, Int(0)))
}

// define gives the instruction its opcode, once its layout is known.
func (m *Matrix) define(name string, sums kinds) *Matrix {
	depth, sum := m.Depth/m.Layout.KGroups, m.A.Widened().Words(m.Size*m.Size*m.Blocks/m.Layout.Lanes)
	m.op = newOp(name, unitMatrix, 0, parameter{roleResult, sums, sum},
		parameter{roleSource, vectors, m.A.Words(depth)}, parameter{roleSource, vectors, m.B.Words(depth)}, parameter{roleAddend, sums | constants, sum})
	m.op.matrix = m
	return m
}

func pairsOf(x, y element.Format) [][2]element.Format {
	return [][2]element.Format{{x, x}, {x, y}, {y, x}, {y, y}}
}
