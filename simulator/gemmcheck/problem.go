package gemmcheck

import "fmt"

// A Problem is the types and the layout of what a kernel multiplies, with the names that catalogs use.
type Problem struct {
	Input, Result, Compute string
	TransposeA, TransposeB bool
	HasBias, HasActivation bool
	HasAlphaVector         bool
	// IsPlain says that the inputs are multiplied as they are stored, and that there is one GEMM and no gradient.
	IsPlain bool
}

// Problem returns the kernel's, as its catalog gives it.
func (k *Kernel) Problem() Problem {
	t := &k.solutions[0].Type
	a, b := t.ComputeInput.Operands()
	return Problem{
		Input: string(t.ComputeInput), Result: string(t.D), Compute: string(t.Compute), TransposeA: t.TransA, TransposeB: t.TransB,
		HasBias: t.UseBias != 0, HasActivation: t.Activation != "" && t.Activation != "None", HasAlphaVector: t.UseAlphaVector != 0,
		IsPlain: t.A == a && t.B == b && !t.Grouped && !t.Gradient,
	}
}

// ProblemType returns a text that is the same for kernels that serve the same problems on the same target.
func (k *Kernel) ProblemType() string { return fmt.Sprint(k.Target, k.solutions[0].Type) }

// A Tile is the block of a GEMM that one workgroup computes in one step of its main loop.
type Tile struct {
	M, N, K int
	Waves   int
	// Threads is the workgroup's shape along M, N and K.
	Threads [3]int
	// Instruction is the matrix instruction's M, N, K and number of blocks.
	Instruction [4]int
}

// Tile returns the kernel's tile, as its catalog gives it.
func (k *Kernel) Tile() Tile {
	m := &k.solutions[0].Mapping
	tile := Tile{M: m.MacroTile[0], N: m.MacroTile[1], K: m.DepthU, Waves: m.Waves, Threads: m.WorkGroup}
	copy(tile.Instruction[:], m.MatrixInstruction)
	return tile
}
