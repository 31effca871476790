package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// vectorArgument is a bias or scale with one element for each row or column. Its pointer may be null.
type vectorArgument struct {
	pointer value
	types   []logic.DataType
	typeID  value // picks among several types
	stride  value // between batches; optional
	op      *amdgpu.Op
}

// vectorStage puts off a stage's set-up until each batch, if the kernel cannot keep it.
func (f *finisher) vectorStage(setUp func() func()) func() func() {
	if !f.reopensVectors {
		return setUp
	}
	return func() func() { return func() { setUp()() } }
}

func (f *finisher) scaleVector(a abi.Argument) vectorArgument {
	return vectorArgument{pointer: f.argument(a), types: []logic.DataType{f.problem.ComputeDataType}, op: f.compute().mul}
}

func (f *finisher) scaleByInputVectors() func() {
	a, b := f.scaleVector(abi.ArgScaleA), f.scaleVector(abi.ArgScaleB)
	return inTurn(f.applyVector(a, 0), f.applyVector(b, 1))
}

func (f *finisher) scaleByAlphaVector() func() {
	return f.applyAlong(f.scaleVector(abi.ArgScaleAlphaVec), f.problem.UseScaleAlphaVec)
}

func (e *emitter) biasArgument() vectorArgument {
	v := vectorArgument{pointer: e.argument(abi.ArgBias), types: e.problem.BiasDataTypeList, op: e.compute().add}
	if len(v.types) == 0 {
		v.types = []logic.DataType{e.problem.ComputeDataType}
	}
	if len(v.types) > 1 {
		v.typeID = e.argument(abi.ArgBiasType)
	}
	return v
}

func (f *finisher) addBias() func() {
	v := f.biasArgument()
	v.stride = f.argument(abi.ArgBiasStride)
	if !f.problem.StridedBatched {
		f.selectBatch(v.pointer, f.work.batch, value{}, 0)
		v.stride = value{}
	}
	return f.applyAlong(v, f.problem.UseBias)
}

func inTurn(first, second func()) func() {
	return func() {
		first()
		second()
	}
}

// applyAlong takes a direction as logic files give it: 1 along M, 2 along N, 3 chosen at launch.
func (f *finisher) applyAlong(v vectorArgument, direction int) func() {
	if direction != 3 {
		return f.applyVector(v, direction-1)
	}
	rows, columns := v, v
	rows.pointer = f.Choose(amdgpu.SEqual, f.factorDim, number(0), v.pointer, number(0))
	columns.pointer = f.Value(amdgpu.SSelect64, number(0), v.pointer)
	return inTurn(f.applyVector(rows, 0), f.applyVector(columns, 1))
}

// byType emits code for each of a vector's types, and runs that of the type in use.
func (e *emitter) byType(v vectorArgument, emit func(t logic.DataType)) {
	if len(v.types) == 1 {
		emit(v.types[0])
		return
	}
	t := v.types[0]
	v.types = v.types[1:]
	e.IfElse(amdgpu.SEqual, v.typeID, number(e.ABI.TypeNumber(t)), func() { emit(t) }, func() { e.byType(v, emit) })
}

// openVector makes a descriptor for the tile's part of a vector. Its limit is zero if the pointer is null.
func (e *epilogue) openVector(v vectorArgument, side int) value {
	bytes := number(v.types[0].Bytes())
	for _, t := range v.types[1:] {
		bytes = e.Choose(amdgpu.SEqual, v.typeID, number(e.ABI.TypeNumber(t)), number(t.Bytes()), bytes)
	}
	limit := e.Value(amdgpu.SMul, e.work.inside[side], bytes)
	e.Do(amdgpu.SEqual64, v.pointer, number(0))
	descriptor := e.Descriptor(v.pointer, e.Value(amdgpu.SSelect, number(0), limit))
	first := e.work.origin[side]
	if v.stride.Valid() {
		first = e.Value(amdgpu.SAdd, first, e.Value(amdgpu.SMul, e.work.batch, v.stride))
	}
	e.Add64(amdgpu.DescriptorBase(descriptor), e.Product(first, bytes))
	return descriptor
}

func (f *finisher) applyVector(v vectorArgument, side int) func() {
	math, descriptor := f.compute(), f.openVector(v, side)
	elements := f.Vectors(f.size[side] * math.words)
	f.Declare(elements)
	load := func() {
		f.byType(v, func(t logic.DataType) {
			lane := f.LaneScaleAdd(f.at[side], t.Bytes(), value{})
			var decoders []func()
			math.each(elements, func(i int, x value) {
				at := amdgpu.BufferAddress{Descriptor: descriptor, Lane: lane, Offset: f.offset(side, i) * t.Bytes()}
				decoders = append(decoders, f.loadElements(x, t, at))
			})
			f.decodeAll(decoders)
		})
	}
	return func() {
		f.If(amdgpu.SNotEqual, amdgpu.DescriptorLimit(descriptor), number(0), func() {
			if side == 0 && f.shift[1].Valid() && !f.reopensVectors {
				f.If(amdgpu.SEqual, f.shift[1], number(0), load)
			} else {
				load()
			}
			math.each(f.results, func(i int, x value) {
				index := [2]int{i % f.size[0], i / f.size[0]}[side]
				f.Do(v.op, x, math.element(elements, index), x)
			})
		})
	}
}
