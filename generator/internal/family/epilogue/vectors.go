package epilogue

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
	"rules_rocm/generator/internal/logic"
)

// Vector is a bias or scale with one element for each row or column. Its pointer may be null.
type Vector struct {
	Pointer value
	types   []vectorType
	typeID  value // picks among several types
	stride  value // between the matrices of a batch; optional
}

// vectorType is a format that a vector may have, and the number by which a launch names it.
type vectorType struct {
	format element.Format
	id     int
}

// NewVector describes a vector of one format.
func NewVector(pointer value, format element.Format) Vector {
	return Vector{Pointer: pointer, types: []vectorType{{format: format}}}
}

// Bias loads the bias's arguments.
func Bias(args *tiling.Arguments, p *logic.ProblemType) Vector {
	v := NewVector(args.Load(abi.ArgBias), p.ComputeDataType.Format())
	if len(p.BiasDataTypeList) > 0 {
		v.types = nil
	}
	for _, t := range p.BiasDataTypeList {
		v.types = append(v.types, vectorType{t.Format(), args.ABI.TypeNumber(t)})
	}
	if len(v.types) > 1 {
		v.typeID = args.Load(abi.ArgBiasType)
	}
	return v
}

func (f *Finisher) scaleByInputVectors() stage {
	a, b := NewVector(f.args.Load(abi.ArgScaleA), f.math.Format), NewVector(f.args.Load(abi.ArgScaleB), f.math.Format)
	return inTurn(f.applyVector(f.math.Mul, a, 0), f.applyVector(f.math.Mul, b, 1))
}

func (f *Finisher) scaleByAlphaVector() stage {
	return f.applyAlong(f.math.Mul, NewVector(f.args.Load(abi.ArgScaleAlphaVec), f.math.Format), f.problem.UseScaleAlphaVec)
}

func (f *Finisher) addBias() stage {
	v := Bias(f.args, f.problem)
	v.stride = f.args.Load(abi.ArgBiasStride)
	if !f.problem.StridedBatched {
		f.args.SelectBatch(v.Pointer, f.patch.Work.Batch, value{}, 0)
		v.stride = value{}
	}
	return f.applyAlong(f.math.Add, v, f.problem.UseBias)
}

func inTurn(first, second stage) stage {
	return func() {
		first()
		second()
	}
}

// Logic files give a vector's direction as 1 for M, 2 for N, or this for the one that the launch names.
const eitherSide = 3

func (f *Finisher) applyAlong(op *amdgpu.Op, v Vector, direction int) stage {
	if direction != eitherSide {
		return f.applyVector(op, v, direction-1)
	}
	rows, columns := v, v
	alongM := f.b.Flag(amdgpu.SEqual, f.factorDim, number(0))
	rows.Pointer = f.b.Select(alongM, v.Pointer, number(0))
	columns.Pointer = f.b.Select(alongM, number(0), v.Pointer)
	return inTurn(f.applyVector(op, rows, 0), f.applyVector(op, columns, 1))
}

// byType emits code for each of a vector's types, and runs that of the type in use.
func (p *Patch) byType(v Vector, emit func(t element.Format)) {
	if len(v.types) == 1 {
		emit(v.types[0].format)
		return
	}
	t := v.types[0]
	v.types = v.types[1:]
	p.B.IfElse(amdgpu.SEqual, v.typeID, number(t.id), func() { emit(t.format) }, func() { p.byType(v, emit) })
}

// openVector makes a descriptor for the tile's part of a vector. Its limit is zero if the pointer is null.
func (p *Patch) openVector(v Vector, side int) value {
	bytes := number(v.types[0].format.Bytes(1))
	for _, t := range v.types[1:] {
		bytes = p.B.Choose(amdgpu.SEqual, v.typeID, number(t.id), number(t.format.Bytes(1)), bytes)
	}
	limit := p.B.Value(amdgpu.SMul, p.Work.Inside[side], bytes)
	isNull := p.B.Flag(amdgpu.SEqual64, v.Pointer, number(0))
	descriptor := p.B.Descriptor(v.Pointer, p.B.Select(isNull, number(0), limit))
	p.B.Add64(amdgpu.DescriptorBase(descriptor), p.B.Product(p.Work.Origin[side], bytes))
	if v.stride.Valid() { // the batch's index times the element's size fits a word, as the grid does
		p.B.Add64(amdgpu.DescriptorBase(descriptor), p.B.Product(p.B.Value(amdgpu.SMul, p.Work.Batch, bytes), v.stride))
	}
	return descriptor
}

// vectorDirections gives the direction of each vector that a Finisher applies, or 0 if the problem type has none.
func vectorDirections(p *logic.ProblemType) (inputScales, alpha, bias int) {
	if p.UseScaleAB == logic.ScaleVector {
		inputScales = eitherSide
	}
	if !p.Gradient {
		bias = p.UseBias
	}
	return inputScales, p.UseScaleAlphaVec, bias
}

// VectorBytes is how much LDS, from its start, a Finisher needs for a tile's part of the bias and the scales.
func VectorBytes(p *logic.ProblemType, extent [2]int) int {
	along := [...]int{0, extent[0], extent[1], eitherSide: extent[0] + extent[1]}
	inputScales, alpha, bias := vectorDirections(p)
	return amdgpu.RoundUp(p.ComputeDataType.Format().Bytes(along[inputScales]+along[alpha]+along[bias]), amdgpu.MaxAccessBytes)
}

// applyVector has the workgroup bring the tile's part of a vector into LDS, from where each patch reads its own.
func (f *Finisher) applyVector(op *amdgpu.Op, v Vector, side int) stage {
	math, p, start := f.math, f.patch, f.vectorBytes
	f.vectorBytes += math.Format.Bytes(p.Work.Extent[side])
	given := f.b.Value(amdgpu.SOr, v.Pointer.At(0), v.Pointer.At(1))
	f.b.If(amdgpu.SNotEqual, given, number(0), func() { f.shareVector(v, side, start) })
	return func() {
		f.b.If(amdgpu.SNotEqual, given, number(0), func() {
			first := p.at[side]
			if p.HasIdleLanes {
				first = f.b.Value(amdgpu.VMinSigned, number(p.Work.Extent[side]-1-p.lastOffset(side)), first)
			}
			address, elements := f.b.LaneScaleAdd(first, math.Format.Bytes(1), value{}), f.b.Vectors(p.Shape.Size[side]*math.Words())
			math.Each(elements, func(i int, x value) {
				f.b.ReadLDS(math.Format.Bytes(1), x, address, start+math.Format.Bytes(p.offset(side, i)))
			})
			f.b.Await(elements)
			math.Each(p.Results, func(i int, x value) {
				index := [2]int{i % p.Shape.Size[0], i / p.Shape.Size[0]}[side]
				f.b.Do(op, x, math.Element(elements, index), x)
			})
		})
	}
}

// shareVector has each thread load its elements of the tile's part, and write them to LDS in the compute type.
func (f *Finisher) shareVector(v Vector, side, start int) {
	p, compute, thread, threads := f.patch, f.math.Format, f.b.Entry.Thread, f.b.Threads()
	extent, descriptor := p.Work.Extent[side], p.openVector(v, side)
	elements := f.b.Vectors(amdgpu.RoundUp(extent, threads) / threads * f.math.Words())
	f.b.Declare(elements)
	p.byType(v, func(t element.Format) {
		var decoders []func()
		lane := f.b.LaneScaleAdd(thread, t.Bytes(1), value{})
		f.math.Each(elements, func(i int, x value) {
			decoders = append(decoders, p.loadElements(x, t, compute, amdgpu.BufferAddress{Descriptor: descriptor, Lane: lane, Offset: t.Bytes(i * threads)}))
		})
		p.decodeAll(decoders)
	})
	f.b.Sync()
	address := f.b.LaneScaleAdd(thread, compute.Bytes(1), value{})
	f.math.Each(elements, func(i int, x value) {
		if left := extent - i*threads; left < threads {
			f.b.KeepLanes(thread, number(left))
			defer f.b.AllLanes()
		}
		f.b.WriteLDS(compute.Bytes(1), x, address, start+compute.Bytes(i*threads))
	})
	f.b.Sync()
}

// StoreVector writes f32 values to the tile's part of a vector. The i-th goes offset(i) after each lane's first.
func (p *Patch) StoreVector(v Vector, side int, values, first value, offset func(i int) int) {
	descriptor := p.openVector(v, side)
	p.byType(v, func(t element.Format) {
		lane := p.B.LaneScaleAdd(first, t.Bytes(1), value{})
		for i := range values.Len() {
			at := amdgpu.BufferAddress{Descriptor: descriptor, Lane: lane, Offset: t.Bytes(offset(i))}
			p.B.Store(t.Bytes(1), p.Convert.Encode(values.At(i), element.F32, t, numeric.ToNearest), at)
		}
	})
}
