// Package epilogue emits what a tiled kernel does with a tile's elements: GEMM's own way from sums to D,
// or a Fusion's. All but the Shortcut works on a patch at a time, so that its code does not grow with the tile.
package epilogue

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
)

// value is a register, a run of registers or a constant.
type value = amdgpu.Operand

func number(n int) value { return amdgpu.Int(n) }

// The limits of a patch.
const (
	MaxPatchWords = 16
	MaxPatchRows  = 8
)

// Shape is the rows and columns of a thread's patch.
type Shape struct {
	Size        [2]int
	Offsets     [2][]int // of each row and column from the first
	Width       int      // adjacent rows that are stored together
	EdgeWidth   int      // those stored together by a wave at the matrix's edge, if they are more
	RowMultiple int      // divides the number of rows in the matrix
}

// Patch is the rectangle of a tile's elements that each thread works on at one time.
// In registers they lie column by column, in the Widened form of their format.
type Patch struct {
	B            *amdgpu.Builder
	Args         *tiling.Arguments
	Convert      *numeric.Converter
	Work         *tiling.Work
	Shape        Shape
	Results      value // the sums of a product, if there is one
	HasIdleLanes bool  // some lanes are given rows past the tile, even if it is whole

	at   [2]value // each lane's first row and column
	span value    // how many rows and columns of the tile exist, together
}

// NewPatch emits what all the patches of a tile share.
func NewPatch(args *tiling.Arguments, convert *numeric.Converter, w *tiling.Work, shape Shape) *Patch {
	return &Patch{B: convert.B, Args: args, Convert: convert, Work: w, Shape: shape, span: convert.B.Value(amdgpu.SAdd, w.Inside[0], w.Inside[1])}
}

// wholeSpan is the span of a tile that lies wholly within the matrix.
func (p *Patch) wholeSpan() value { return number(p.Work.Extent[0] + p.Work.Extent[1]) }

// MoveTo gives each lane's first row and column within the tile. Tensors can be opened before that, but not reached.
func (p *Patch) MoveTo(at [2]value) { p.at = at }

// left is how many of the matrix's rows or columns there are from each lane's first on.
func (p *Patch) left(side int) value { return p.B.Value(amdgpu.VSub, p.Work.Inside[side], p.at[side]) }

// lastOffset is that of the patch's last row or column.
func (p *Patch) lastOffset(side int) int { return p.offset(side, p.Shape.Size[side]-1) }

func (p *Patch) elements() int          { return p.Shape.Size[0] * p.Shape.Size[1] }
func (p *Patch) offset(side, i int) int { return p.Shape.Offsets[side][i] }

// loadElements starts a load of stored elements, and returns what finishes turning them into the compute format in to.
func (p *Patch) loadElements(to value, stored, compute element.Format, at amdgpu.BufferAddress) (decode func()) {
	return p.loadThrough(p.landing(to, stored, compute), to, stored, compute, at)
}

// landing is the registers in which the stored elements for to arrive.
func (p *Patch) landing(to value, stored, compute element.Format) value {
	if !stored.IsNarrow() {
		return to
	}
	return p.B.Vectors(stored.Words(to.Len() / compute.Words(1)))
}

func (p *Patch) loadThrough(packed, to value, stored, compute element.Format, at amdgpu.BufferAddress) (decode func()) {
	p.B.Load(stored.Bytes(to.Len()/compute.Words(1)), packed, at)
	return func() {
		if packed != to {
			p.Convert.Widen(to, packed, stored)
		}
		p.Convert.ChangeKind(to, stored, compute)
	}
}

// loadVector starts the loads of the patch's part of a vector along one side.
func (p *Patch) loadVector(to, descriptor value, side int, stored, compute element.Format) (decoders []func()) {
	lane, size := p.B.LaneScaleAdd(p.at[side], stored.Bytes(1), value{}), compute.Words(1)
	for i := range p.Shape.Size[side] {
		at := amdgpu.BufferAddress{Descriptor: descriptor, Lane: lane, Offset: stored.Bytes(p.offset(side, i))}
		decoders = append(decoders, p.loadElements(to.Slice(i*size, size), stored, compute, at))
	}
	return decoders
}

// decodeAll finishes loads after one wait. That keeps the wait in the branch that loads, where it holds up no other path.
func (p *Patch) decodeAll(decoders []func()) {
	p.B.AwaitLoads()
	for _, decode := range decoders {
		decode()
	}
}
