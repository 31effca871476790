package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// Fusion replaces the stages that turn a tile's complete sums into D.
type Fusion interface {
	// ArgumentBytes is the size of the fusion's own arguments, which follow the kernel's others.
	ArgumentBytes() int
	// SetUp emits what a tile needs once, and returns what emits the work on each batch of its elements.
	SetUp(t Tile) (batch func())
}

// BuildFused generates the kernel with another epilogue, under the given name.
func (s Spec) BuildFused(name string, fusion Fusion) (*amdgpu.Kernel, error) {
	return s.build(name, fusion)
}

// Tile is a Fusion's view of the epilogue. In registers, elements have the type that Widened gives,
// and those of a batch lie column by column.
type Tile struct{ f *finisher }

// Widened is the type in which elements of type t are computed: Float, Double or Int32.
func Widened(t logic.DataType) logic.DataType {
	return accumulatorType(&logic.ProblemType{DataType: t})
}

// Builder takes the fusion's instructions.
func (t Tile) Builder() *amdgpu.Builder { return t.f.Builder }

// Shape gives the rows and columns of a thread's batch.
func (t Tile) Shape() [2]int { return t.f.size }

// Sums holds the current batch of the product.
func (t Tile) Sums() amdgpu.Operand { return t.f.results }

// Argument loads words of the kernel's arguments into new registers.
func (t Tile) Argument(offset, words int) amdgpu.Operand {
	to := t.f.Scalars(words)
	t.f.ScalarLoad(to, t.f.entry.Arguments, number(offset))
	return to
}

// Index is the place in the whole matrix of the batch's i-th row (side 0) or column (side 1).
func (t Tile) Index(side, i int) amdgpu.Operand {
	f := t.f
	return f.Value(amdgpu.VAdd, f.Value(amdgpu.SAdd, f.work.origin[side], number(f.offset(side, i))), f.at[side])
}

// Matrix is the number of the matrix that the tile belongs to.
func (t Tile) Matrix() amdgpu.Operand { return t.f.work.batch }

// Column narrows the current batch to one of its columns, which takes fewer registers.
func (t Tile) Column(j int) Tile {
	e := *t.f.epilogue
	e.size[1], e.at[1] = 1, e.Value(amdgpu.VAdd, number(e.offset(1, j)), e.at[1])
	if e.results.Valid() {
		length := e.size[0] * e.sumWords()
		e.results = e.results.Slice(j*length, length)
	}
	return Tile{&finisher{epilogue: &e}}
}

// as returns the epilogue as it would be if it computed elements of the given type, and had these results.
func (t Tile) as(element logic.DataType, results value) *epilogue {
	ep, em, l, spec := *t.f.epilogue, *t.f.emitter, *t.f.layout, *t.f.Spec
	spec.Problem.DataType, spec.Problem.ComputeDataType = Widened(element), Widened(element)
	l.Spec, em.layout, em.problem, ep.emitter, ep.results = &spec, &l, &spec.Problem, &em, results
	return &ep
}

// View is the tile's part of a tensor.
type View struct {
	window
	varies [2]bool
}

// Open finds the tile's part of a tensor, which varies along the rows, the columns, both or neither.
// The argument at offset is its pointer, then in elements the strides of its columns and of its matrices.
func (t Tile) Open(offset int, element logic.DataType, varies [2]bool) View {
	f, m := t.f, matrixArguments{t.Argument(offset, 2), t.Argument(offset+2*wordBytes, 2)}
	if varies[0] && varies[1] {
		return View{f.openMatrix(m, element, 0), varies}
	}
	f.selectBatch(m.pointer, f.work.batch, m.strides.At(1), element.Bytes())
	v := View{window{element: element}, varies}
	if varies[0] || varies[1] {
		v.descriptor = f.openVector(vectorArgument{pointer: m.pointer, types: []logic.DataType{element}}, v.side())
	} else {
		v.descriptor = f.Descriptor(m.pointer, number(element.Bytes()))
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

// Load reads the batch's part of each view, with one wait for them all. A view that does not vary
// along a side has one row or column, and one that does not vary at all can be loaded ahead of the batches.
func (t Tile) Load(views []View) []amdgpu.Operand {
	f := t.f
	loaded := make([]value, len(views))
	var decoders []func()
	var matrices []func(width int)
	for i, v := range views {
		e := t.as(v.element, value{})
		size := e.sumWords()
		start := func(first, count int, at amdgpu.BufferAddress) {
			decoders = append(decoders, e.loadElements(loaded[i].Slice(first*size, count*size), v.element, at))
		}
		switch side := v.side(); {
		case v.varies[0] && v.varies[1]:
			loaded[i] = f.Vectors(f.elements() * size)
			each := f.newVisit(v.window)
			matrices = append(matrices, func(width int) {
				width = min(width, f.runWidth(v.window))
				each(width, func(first int, at amdgpu.BufferAddress) { start(first, width, at) })
			})
		case v.varies[side]:
			loaded[i] = f.Vectors(f.size[side] * size)
			lane := f.LaneScaleAdd(f.at[side], v.element.Bytes(), value{})
			for n := range f.size[side] {
				start(n, 1, amdgpu.BufferAddress{Descriptor: v.descriptor, Lane: lane, Offset: f.offset(side, n) * v.element.Bytes()})
			}
		default:
			loaded[i] = f.Vectors(size)
			start(0, 1, amdgpu.BufferAddress{Descriptor: v.descriptor})
		}
	}
	others := decoders
	if len(matrices) > 0 {
		f.byRuns(f.width, func(width int) {
			decoders = nil
			for _, start := range matrices {
				start(width)
			}
			f.decodeAll(decoders)
		})
	}
	for _, decode := range others {
		decode()
	}
	return loaded
}

// Store rounds a batch to the nearest values of a matrix's type, and writes it.
func (t Tile) Store(v View, batch amdgpu.Operand) {
	e := t.as(v.element, batch)
	e.storeBatch(v.window, func(run value) value { return e.narrow(run, v.element, toNearest) })
}

// Round gives to the value of a type narrower than a word that is nearest to x, a vector register.
func (t Tile) Round(to, x amdgpu.Operand, element logic.DataType) {
	t.f.widen(to, t.f.narrow(x, element, toNearest), element)
}

// RoundAtRandom gives to one of the 8-bit floats on either side of x, as the random bits decide.
func (t Tile) RoundAtRandom(to, x, bits amdgpu.Operand, element logic.DataType) {
	ops, _ := byteFloat(element)
	t.f.widen(to, t.f.Value(ops.Stochastic[0], t.f.saturate(x, element), bits), element)
}
