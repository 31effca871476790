package epilogue

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
)

// Elementwise describes a kernel that is an epilogue alone: it has tiles and patches, and no product.
// Its arguments are the header, a GEMM's sizes, and from ArgumentBytes on the fusion's.
type Elementwise struct {
	Arch    string
	ABI     *abi.Layout
	Tile    [2]int // rows and columns
	Threads [2]int // along each; they divide the tile
}

// ArgumentBytes is the size of the header and the sizes.
func (s Elementwise) ArgumentBytes() int {
	return s.ABI.Header.Bytes + tiling.SizeWords*amdgpu.WordBytes
}

// Build generates the kernel.
func (s Elementwise) Build(name string, fusion Fusion) (*amdgpu.Kernel, error) {
	arch, err := amdgpu.LookupArch(s.Arch)
	if err != nil {
		return nil, err
	}
	b := amdgpu.NewBuilder(arch, s.Threads[0]*s.Threads[1], min(arch.PreloadWords, s.ArgumentBytes()/amdgpu.WordBytes))
	args := tiling.NewArguments(b, s.ABI, abi.Record{}, true)
	tiler := tiling.Tiler{B: b, Args: args, Extent: s.Tile, Depth: 1}
	patch := NewPatch(args, &numeric.Converter{B: b}, tiler.Assign(), s.shape())
	b.Pooled(func() { s.sweep(patch, fusion) })
	b.End()
	return b.Finish(amdgpu.Launch{Name: name, ArgumentBytes: s.ArgumentBytes() + fusion.ArgumentBytes()})
}

// shape gives each thread a solid rectangle at a time.
func (s Elementwise) shape() Shape {
	rows := amdgpu.PowerOfTwoIn(s.Tile[0]/s.Threads[0], MaxPatchRows)
	shape := Shape{Size: [2]int{rows, amdgpu.PowerOfTwoIn(s.Tile[1]/s.Threads[1], MaxPatchWords/rows)}, Width: rows, RowMultiple: 1}
	for side, size := range shape.Size {
		for offset := range size {
			shape.Offsets[side] = append(shape.Offsets[side], offset)
		}
	}
	return shape
}

// sweep lays the threads' patches side by side, and moves them over the part of the tile that exists.
func (s Elementwise) sweep(p *Patch, fusion Fusion) {
	b := p.B
	fusion.SetUp(p)
	along := func(side, threadUnit int, body func(at value)) {
		first := b.OrZero(b.Weighted(b.ThreadDigit(threadUnit, s.Threads[side]), p.Shape.Size[side], value{}))
		step := s.Threads[side] * p.Shape.Size[side]
		if step == s.Tile[side] {
			body(first)
			return
		}
		shift := b.Value(amdgpu.SMov, number(0))
		again := b.Here()
		body(b.Value(amdgpu.VAdd, shift, first))
		b.Do(amdgpu.SAdd, shift, shift, number(step))
		b.JumpIf(amdgpu.SLess, shift, p.Work.Inside[side], again)
	}
	along(1, s.Threads[0], func(column value) {
		along(0, 1, func(row value) {
			p.MoveTo([2]value{row, column})
			fusion.Run()
		})
	})
}
