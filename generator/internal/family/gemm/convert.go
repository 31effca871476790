package gemm

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// byteSelector tells VPermute which bytes to take, lowest first: 0 to 3 from its second source, 4 to 7 from its first.
func byteSelector(b0, b1, b2, b3 int) value { return number(b0 | b1<<8 | b2<<16 | b3<<24) }

// joinHalves packs the two bytes at offset at of low and of high into one word.
func (e *emitter) joinHalves(to, low, high value, at int) {
	e.Do(amdgpu.VPermute, to, high, low, byteSelector(at, at+1, 4+at, 4+at+1))
}

// byteFloat gives the conversions of an 8-bit float type, and its greatest finite value.
func byteFloat(t logic.DataType) (*amdgpu.ByteFloat, float32) {
	switch t {
	case logic.Float8FNUZ:
		return &amdgpu.FP8Ops, 240
	case logic.Float8:
		return &amdgpu.FP8Ops, 448
	}
	return &amdgpu.BF8Ops, 57344
}

// widen unpacks elements of type t, which is narrower than a word, into one register each:
// floats as Float and integers as Int32.
func (e *emitter) widen(to, packed value, t logic.DataType) {
	for i := range to.Len() {
		offset := i * t.Bytes()
		word, at := packed.At(offset/wordBytes), offset%wordBytes
		ops, _ := byteFloat(t)
		switch {
		case !t.IsFloat8():
			e.widenOne(to.At(i), word, at, t)
		case to.Len() == 1:
			e.Do(ops.WidenFirst, to, word)
		case i%2 == 0:
			e.Do(ops.WidenPair[at/2], to.Slice(i, 2), word)
		}
	}
}

// widenOne unpacks the Half, BFloat16 or Int8 that starts at a byte of word.
func (e *emitter) widenOne(to, word value, at int, t logic.DataType) {
	switch {
	case t == logic.Half:
		e.Do(amdgpu.VF32FromF16[at/2], to, word)
	case t == logic.Int8:
		e.Do(amdgpu.VFieldSigned, to, word, number(8*at), number(8))
	case at == 0:
		e.Do(amdgpu.VShiftL, to, number(16), word)
	default:
		e.Do(amdgpu.VAnd, to, number(0xffff0000), word)
	}
}

// rounding says how narrow treats a value that the type cannot hold.
type rounding int

const (
	toNearest  rounding = iota
	exact               // no such value occurs
	stochastic          // 8-bit floats only
)

// narrow packs Float or Int32 values into type t. Integers and 8-bit floats saturate.
func (e *emitter) narrow(values value, t logic.DataType, mode rounding) value {
	if t.Bytes() >= wordBytes {
		return values
	}
	perWord := wordBytes / t.Bytes()
	packed := e.Vectors(ceilDiv(values.Len(), perWord))
	for w := range packed.Len() {
		part := values.Slice(w*perWord, min(perWord, values.Len()))
		switch t {
		case logic.Half:
			e.packHalves(packed.At(w), part, mode)
		case logic.BFloat16:
			e.packBFloats(packed.At(w), part, mode)
		case logic.Int8:
			e.packBytes(packed.At(w), part)
		default:
			e.packByteFloats(packed.At(w), part, t, mode)
		}
	}
	return packed
}

func (e *emitter) packHalves(to, values value, mode rounding) {
	switch {
	case values.Len() == 1:
		e.Do(amdgpu.VF16FromF32, to, values)
	case mode == exact:
		e.Do(amdgpu.VF16PairFromF32, to, values.At(0), values.At(1))
	default:
		e.joinHalves(to, e.Value(amdgpu.VF16FromF32, values.At(0)), e.Value(amdgpu.VF16FromF32, values.At(1)), 0)
	}
}

func (e *emitter) packBFloats(to, values value, mode rounding) {
	if e.arch.Has(amdgpu.BF16Conversion) {
		e.Do(amdgpu.VBF16PairFromF32, to, values.At(0), values.At(values.Len()-1))
		return
	}
	rounded := func(x value) value {
		if mode == exact {
			return x
		}
		// Adding just under half a unit, plus the lowest kept bit, rounds to even. A NaN could carry into infinity.
		e.Do(amdgpu.VUnorderedF32, amdgpu.VCC, x, x)
		sum := e.Value(amdgpu.VAdd3, x, e.Value(amdgpu.VField, x, number(16), number(1)), number(0x7fff))
		return e.Value(amdgpu.VSelect, sum, number(-1), amdgpu.VCC)
	}
	if values.Len() == 1 {
		e.Do(amdgpu.VShiftR, to, number(16), rounded(values))
		return
	}
	e.joinHalves(to, rounded(values.At(0)), rounded(values.At(1)), 2)
}

func (e *emitter) packBytes(to, values value) {
	for i := range values.Len() {
		clamped := e.Value(amdgpu.VMaxSigned, number(-128), values.At(i))
		if i == 0 {
			e.Do(amdgpu.VMinSigned, to, number(127), clamped)
			continue
		}
		selector := [4]int{0, 1, 2, 3}
		selector[i] = 4
		e.Do(amdgpu.VPermute, to, e.Value(amdgpu.VMinSigned, number(127), clamped), to, byteSelector(selector[0], selector[1], selector[2], selector[3]))
	}
}

func (e *emitter) packByteFloats(to, values value, t logic.DataType, mode rounding) {
	ops, _ := byteFloat(t)
	for i := range values.Len() {
		switch {
		case mode == stochastic:
			e.Do(ops.Stochastic[i], to, e.saturate(values.At(i), t), e.noise(values.At(i)))
		case values.Len() == 1:
			e.Do(ops.NarrowPair[0], to, e.saturate(values, t), number(0))
		case i%2 == 0:
			e.Do(ops.NarrowPair[i/2], to, e.saturate(values.At(i), t), e.saturate(values.At(i+1), t))
		}
	}
}

// saturate limits x to the range of an 8-bit float type. Adding x times zero brings back a NaN, which the median drops.
func (e *emitter) saturate(x value, t logic.DataType) value {
	_, greatest := byteFloat(t)
	limit := amdgpu.Float(greatest)
	return e.Value(amdgpu.VFmaF32, x, number(0), e.Value(amdgpu.VMedianF32, x, limit.Neg(), limit))
}

// noise hashes a value with its thread and its place in the code. The host passes no seed.
func (e *emitter) noise(x value) value {
	const goldenRatio = 0x9e3779b1
	e.noiseSites++
	mixed := e.Value(amdgpu.VMul, e.Value(amdgpu.VAdd3, x, e.entry.Thread, number(e.noiseSites%64)), number(goldenRatio))
	return e.Value(amdgpu.VXor, mixed, e.Value(amdgpu.VShiftR, number(15), mixed))
}

// roundingTo is the mode for a conversion that may lose digits.
func (e *emitter) roundingTo(t logic.DataType) rounding {
	if e.problem.StochasticRounding && t.IsFloat8() {
		return stochastic
	}
	return toNearest
}

// convertInput changes count packed elements of A or B to another float type, scaling them if scale is given.
func (e *emitter) convertInput(packed value, count int, from, to logic.DataType, scale value) value {
	values := packed
	if from.Bytes() < wordBytes {
		values = e.Vectors(count)
		e.widen(values, packed, from)
	}
	if scale.Valid() {
		scaled := e.Vectors(count)
		for i := range count {
			e.Do(amdgpu.VMulF32, scaled.At(i), scale, values.At(i))
		}
		values = scaled
	}
	if from.Bytes() < to.Bytes() {
		return e.narrow(values, to, exact)
	}
	return e.narrow(values, to, e.roundingTo(to))
}

// changeKind converts, in place, between the Float and Int32 forms of types from and to.
func (e *emitter) changeKind(values value, from, to logic.DataType) {
	for i := range values.Len() {
		switch x := values.At(i); {
		case from.IsInteger() && !to.IsInteger():
			e.Do(amdgpu.VF32FromI32, x, x)
		case !from.IsInteger() && to.IsInteger():
			e.Do(amdgpu.VRoundF32, x, x)
			e.Do(amdgpu.VI32FromF32, x, x)
		}
	}
}

// encode turns values of the compute type into packed elements of type t, leaving them as they are.
func (e *emitter) encode(values value, t logic.DataType, mode rounding) value {
	if compute := e.problem.ComputeDataType; t.IsInteger() != compute.IsInteger() {
		original := values
		values = e.Vectors(original.Len())
		e.Copy(values, original)
		e.changeKind(values, compute, t)
	}
	return e.narrow(values, t, mode)
}

// loadElements starts a load of elements of type t, and returns what finishes turning them into the compute type in to.
func (e *emitter) loadElements(to value, t logic.DataType, at amdgpu.BufferAddress) (decode func()) {
	bytes := to.Len() / words(t.Bytes()) * t.Bytes()
	packed := to
	if t.Bytes() < wordBytes {
		packed = e.Vectors(words(bytes))
	}
	e.Load(bytes, packed, at)
	return func() {
		if packed != to {
			e.widen(to, packed, t)
		}
		e.changeKind(to, t, e.problem.ComputeDataType)
	}
}

// decodeAll finishes loads after one wait. That keeps the wait in the branch that loads, where it holds up no other path.
func (e *emitter) decodeAll(decoders []func()) {
	e.Drain()
	for _, decode := range decoders {
		decode()
	}
}
