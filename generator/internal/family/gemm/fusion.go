package gemm

import "rules_rocm/generator/internal/amdgpu"

// Fusion replaces the stages that turn a tile's complete sums into D.
type Fusion interface {
	// ArgumentBytes is the size of the fusion's own arguments, which follow the GEMM's.
	ArgumentBytes() int
	// SetUp emits what a tile needs once, and returns what emits the work on each batch of its sums.
	SetUp(t Tile) (batch func())
}

// Tile is a Fusion's view of the epilogue.
type Tile struct{ f *finisher }

// Builder takes the fusion's instructions.
func (t Tile) Builder() *amdgpu.Builder { return t.f.Builder }

// Sums holds the current batch.
func (t Tile) Sums() amdgpu.Operand { return t.f.results }

// BuildFused generates the kernel with another epilogue, under the given name.
func (s Spec) BuildFused(name string, fusion Fusion) (*amdgpu.Kernel, error) {
	return s.build(name, fusion)
}
