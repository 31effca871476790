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
	return p.openMatrixOf(m, t, cache, p.Work.Inside)
}

// openMatrixOf is openMatrix for a tile of which the given rows and columns exist.
func (p *Patch) openMatrixOf(m tiling.Matrix, t element.Format, cache amdgpu.Cache, inside [2]value) Window {
	corner := p.Args.Element(m, p.Work.Batch, p.tileOffset(m.Strides.At(0)), t.Bytes(1))
	return p.open(corner, m.Strides.At(0), t, cache, inside)
}

// OpenPacked opens the index-th of a run of gapless M x N matrices.
func (p *Patch) OpenPacked(pointer, index value, t element.Format) Window {
	rows, columns := p.Work.Grid.Sizes[0], p.Work.Grid.Sizes[1]
	p.B.Advance(pointer, p.B.Product(index, p.B.Value(amdgpu.SMul, rows, columns)), t.Bytes(1))
	p.B.Advance(pointer, p.tileOffset(rows), t.Bytes(1))
	return p.open(pointer, rows, t, 0, p.Work.Inside)
}

// tileOffset counts the elements from a matrix's first to the tile's, in a new scalar pair.
func (p *Patch) tileOffset(leading value) value {
	offset := p.B.Product(p.Work.Origin[1], leading)
	p.B.Add64(offset, p.Work.Origin[0])
	return offset
}

// openUnbounded opens a matrix with 64-bit addresses, since its tile may span more than 4 GiB.
func (p *Patch) openUnbounded(pointer, leading value, t element.Format, cache amdgpu.Cache) Window {
	p.B.Advance(pointer, p.tileOffset(leading), t.Bytes(1))
	return Window{corner: pointer, leading: leading, format: t, cache: cache}
}

func (p *Patch) open(corner, leading value, t element.Format, cache amdgpu.Cache, inside [2]value) Window {
	stride := p.B.Value(amdgpu.SMul, leading, number(t.Bytes(1)))
	before := p.B.Value(amdgpu.SMul, p.B.Value(amdgpu.SSub, inside[1], number(1)), stride)
	limit := p.B.Value(amdgpu.SAdd, before, p.B.Scale(inside[0], t.Bytes(1)))
	return Window{descriptor: p.B.Descriptor(corner, limit), columnStride: stride, format: t, cache: cache}
}

// runWidth is how many rows one access to the window can take.
func (p *Patch) runWidth(w Window) int {
	return min(p.Shape.Width, w.format.Count(amdgpu.MaxAccessBytes))
}

// edgeRunWidth is runWidth for the stores of a wave at the matrix's edge.
func (p *Patch) edgeRunWidth(w Window) int {
	return min(max(p.Shape.Width, p.Shape.EdgeWidth), w.format.Count(amdgpu.MaxAccessBytes))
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
	width, edgeWidth := p.runWidth(w), p.edgeRunWidth(w)
	pack := func(width int) storer { return p.packRuns(w, values, encode, width) }
	if width == edgeWidth { // One copy of the encoding then serves both paths.
		shared := pack(width)
		pack = func(int) storer { return shared }
	}
	p.storeByRuns(p.newVisit(w), width, edgeWidth, pack)
}

// packRuns encodes a patch of values in runs of a width, and returns what stores a run, or some rows of one.
func (p *Patch) packRuns(w Window, values value, encode Encoder, width int) storer {
	size := values.Len() / p.elements()
	packed, start := make([]value, p.elements()/width), 0
	for i := range packed {
		if packed[i] = values.Slice(i*width*size, width*size); encode != nil {
			packed[i], start = encode(packed[i])
		}
	}
	return func(first, rows int, at amdgpu.BufferAddress) {
		p.storePart(packed[first/width], start+w.format.Bytes(first%width), w.format.Bytes(rows), at)
	}
}

// storePart stores some bytes from an offset in a run of registers.
func (p *Patch) storePart(packed value, offset, bytes int, at amdgpu.BufferAddress) {
	data := packed.Slice(offset/amdgpu.WordBytes, max(1, bytes/amdgpu.WordBytes))
	if offset%2 != 0 {
		data = p.B.Value(amdgpu.VShiftR, number(8), data)
	}
	if offset%amdgpu.WordBytes >= 2 {
		p.B.StoreHigh(bytes, data, at)
	} else {
		p.B.Store(bytes, data, at)
	}
}

var atomicAdds = map[element.Format]*amdgpu.Op{element.F32: amdgpu.AtomicAddF32, element.F64: amdgpu.AtomicAddF64, element.I32: amdgpu.AtomicAdd}

// AddToMatrix adds the results to a matrix of their own format, atomically.
func (p *Patch) AddToMatrix(w Window) {
	size := w.format.Words(1)
	p.newVisit(w)(runs{width: 1}, func(first int, at amdgpu.BufferAddress) {
		p.B.Atomic(atomicAdds[w.format], p.Results.Slice(first*size, size), at)
	})
}
