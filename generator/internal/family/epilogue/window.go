package epilogue

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/tiling"
)

// Window is the tile's part of an M x N matrix in memory.
type Window struct {
	descriptor   value
	columnStride value   // bytes
	columns      []value // the offset of each of a patch's columns, if they are kept from patch to patch
	format       element.Format
	cache        amdgpu.Cache

	// A matrix whose leading dimension no predicate can bound has these in place of the descriptor and the stride.
	corner, leading value
}

func (p *Patch) openMatrix(m tiling.Matrix, t element.Format, cache amdgpu.Cache) Window {
	p.Args.SelectMatrix(m, p.Work.Batch, t.Bytes(1))
	return p.open(m.Pointer, m.Strides.At(0), t, cache)
}

// OpenPacked opens the index-th of a run of gapless M x N matrices.
func (p *Patch) OpenPacked(pointer, index value, t element.Format) Window {
	rows, columns := p.Work.Grid.Sizes[0], p.Work.Grid.Sizes[1]
	p.B.Advance(pointer, p.B.Product(index, p.B.Value(amdgpu.SMul, rows, columns)), t.Bytes(1))
	return p.open(pointer, rows, t, 0)
}

// moveToTile moves a pointer from a matrix's first element to the tile's.
func (p *Patch) moveToTile(pointer, leading value, t element.Format) {
	offset := p.B.Product(p.Work.Origin[1], leading)
	p.B.Add64(offset, p.Work.Origin[0])
	p.B.Advance(pointer, offset, t.Bytes(1))
}

// openUnbounded opens a matrix with 64-bit addresses, since its tile may span more than 4 GiB.
func (p *Patch) openUnbounded(pointer, leading value, t element.Format, cache amdgpu.Cache) Window {
	p.moveToTile(pointer, leading, t)
	return Window{corner: pointer, leading: leading, format: t, cache: cache}
}

func (p *Patch) open(pointer, leading value, t element.Format, cache amdgpu.Cache) Window {
	w := p.Work
	p.moveToTile(pointer, leading, t)
	stride := p.B.Value(amdgpu.SMul, leading, number(t.Bytes(1)))
	before := p.B.Value(amdgpu.SMul, p.B.Value(amdgpu.SSub, w.Inside[1], number(1)), stride)
	limit := p.B.Value(amdgpu.SAdd, before, p.B.Scale(w.Inside[0], t.Bytes(1)))
	return Window{descriptor: p.B.Descriptor(pointer, limit), columnStride: stride, format: t, cache: cache}
}

// runWidth is how many rows one access to the window can take.
func (p *Patch) runWidth(w Window) int {
	return min(p.Shape.Width, w.format.Count(amdgpu.MaxAccessBytes))
}

// loadMatrix reads the patch's part of a matrix, as the compute type. Elements past the matrix are zero if clears is set, and otherwise undefined.
func (p *Patch) loadMatrix(w Window, compute element.Format, clears bool) value {
	size := compute.Words(1)
	values, each := p.B.Vectors(p.elements()*size), p.newVisit(w)
	p.loadByRuns(p.runWidth(w), func(r runs) {
		run := func(first int) value { return values.Slice(first*size, r.width*size) }
		landings := make([]value, p.elements()/r.width)
		for i := range landings {
			if landings[i] = p.landing(run(i*r.width), w.format, compute); clears {
				p.B.Copy(landings[i], number(0))
			}
		}
		var decoders []func()
		each(r, func(first int, at amdgpu.BufferAddress) {
			decoders = append(decoders, p.loadThrough(landings[first/r.width], run(first), w.format, compute, at))
		})
		p.decodeAll(decoders)
	})
	return values
}

// Encoder packs a run of values into a matrix's type. It also returns the byte at which they start in their first register.
type Encoder func(run value) (packed value, start int)

// StoreMatrix writes a patch of values to a matrix, through encode if they are not yet of its type.
func (p *Patch) StoreMatrix(w Window, values value, encode Encoder) {
	run, size := p.runWidth(w), values.Len()/p.elements()
	packed, start := make([]value, p.elements()/run), 0
	for i := range packed {
		if packed[i] = values.Slice(i*run*size, run*size); encode != nil {
			packed[i], start = encode(packed[i])
		}
	}
	each := p.newVisit(w)
	p.storeByRuns(run, func(r runs) {
		width := r.width
		each(r, func(first int, at amdgpu.BufferAddress) {
			offset := start + w.format.Bytes(first%run)
			data := packed[first/run].Slice(offset/amdgpu.WordBytes, w.format.Words(width))
			if offset%2 != 0 {
				data = p.B.Value(amdgpu.VShiftR, number(8), data)
			}
			if offset%amdgpu.WordBytes >= 2 {
				p.B.StoreHigh(w.format.Bytes(width), data, at)
			} else {
				p.B.Store(w.format.Bytes(width), data, at)
			}
		})
	})
}

var atomicAdds = map[element.Format]*amdgpu.Op{element.F32: amdgpu.AtomicAddF32, element.F64: amdgpu.AtomicAddF64, element.I32: amdgpu.AtomicAdd}

// AddToMatrix adds the results to a matrix of their own format, atomically.
func (p *Patch) AddToMatrix(w Window) {
	size := w.format.Words(1)
	p.newVisit(w)(runs{width: 1}, func(first int, at amdgpu.BufferAddress) {
		p.B.Atomic(atomicAdds[w.format], p.Results.Slice(first*size, size), at)
	})
}
