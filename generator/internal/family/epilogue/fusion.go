package epilogue

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
)

// Fusion is a kernel's own work on each element of a tile, in place of the Finisher's.
type Fusion interface {
	// ArgumentBytes is the size of the fusion's own arguments, which follow the kernel's others.
	ArgumentBytes() int
	// SetUp emits what a tile needs ahead of its patches.
	SetUp(p *Patch)
	// Run emits the work on the current patch.
	Run()
}

// Index is the place in the whole matrix of the patch's i-th row (side 0) or column (side 1).
func (p *Patch) Index(side, i int) amdgpu.Operand {
	return p.B.Value(amdgpu.VAdd, p.B.Value(amdgpu.SAdd, p.Work.Origin[side], number(p.offset(side, i))), p.at[side])
}

// Column narrows the patch to one of its columns, which takes fewer registers.
func (p *Patch) Column(j int) *Patch {
	column := *p
	column.Shape.Size[1], column.at[1] = 1, p.B.Value(amdgpu.VAdd, number(p.offset(1, j)), p.at[1])
	if p.Results.Valid() {
		length := p.Results.Len() / p.Shape.Size[1]
		column.Results = p.Results.Slice(j*length, length)
	}
	return &column
}

// View is the tile's part of a tensor.
type View struct {
	window Window
	varies [2]bool
}

// Open finds the tile's part of a tensor, which varies along the rows, the columns, both or neither.
// The argument at offset is its pointer, then in elements the strides of its columns and of its matrices.
func (p *Patch) Open(offset int, format element.Format, varies [2]bool) View {
	m := tiling.Matrix{Pointer: p.Args.Words(offset, 2), Strides: p.Args.Words(offset+2*amdgpu.WordBytes, 2)}
	if varies[0] && varies[1] {
		return View{p.openMatrix(m, format, 0), varies}
	}
	p.Args.SelectBatch(m.Pointer, p.Work.Batch, m.Strides.At(1), format.Bytes(1))
	v := View{Window{format: format}, varies}
	if varies[0] || varies[1] {
		v.window.descriptor = p.openVector(NewVector(m.Pointer, format), v.side())
	} else {
		v.window.descriptor = p.B.Descriptor(m.Pointer, number(format.Bytes(1)))
	}
	return v
}

// side is the one along which a vector varies.
func (v View) side() int {
	if v.varies[0] {
		return 0
	}
	return 1
}

// Load reads the patch's part of each view, with one wait for them all. A view that does not vary
// along a side has one row or column, and one that does not vary at all can be loaded ahead of the patches.
func (p *Patch) Load(views []View) []amdgpu.Operand {
	loaded := make([]value, len(views))
	var decoders []func()
	var matrices []func(width int)
	for i, v := range views {
		format := v.window.format
		size := format.Widened().Words(1)
		switch side := v.side(); {
		case v.varies[0] && v.varies[1]:
			loaded[i] = p.B.Vectors(p.elements() * size)
			each := p.newVisit(v.window)
			matrices = append(matrices, func(width int) {
				width = min(width, p.runWidth(v.window))
				each(runs{width: width}, func(first int, at amdgpu.BufferAddress) {
					decoders = append(decoders, p.loadElements(loaded[i].Slice(first*size, width*size), format, format.Widened(), at))
				})
			})
		case v.varies[side]:
			loaded[i] = p.B.Vectors(p.Shape.Size[side] * size)
			decoders = append(decoders, p.loadVector(loaded[i], v.window.descriptor, side, format, format.Widened())...)
		default:
			loaded[i] = p.B.Vectors(size)
			decoders = append(decoders, p.loadElements(loaded[i], format, format.Widened(), amdgpu.BufferAddress{Descriptor: v.window.descriptor}))
		}
	}
	others := decoders
	if len(matrices) > 0 {
		p.loadByRuns(p.Shape.Width, func(r runs) {
			decoders = nil
			for _, start := range matrices {
				start(r.width)
			}
			p.decodeAll(decoders)
		})
	}
	for _, decode := range others {
		decode()
	}
	return loaded
}

// Store rounds a patch of values to the nearest in a matrix's format, and writes them.
func (p *Patch) Store(v View, values amdgpu.Operand) {
	p.StoreMatrix(v.window, values, func(run value) (value, int) { return p.Convert.Narrow(run, v.window.format, numeric.ToNearest), 0 })
}
