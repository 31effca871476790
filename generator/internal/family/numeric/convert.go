package numeric

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
)

// Converter moves numbers between the formats in memory and the Widened ones in which they are computed.
type Converter struct {
	B             *amdgpu.Builder
	Stochastic    bool     // conversions to 8-bit floats round at random
	InputRounding Rounding // of Repack to bf16
	noiseSites    int
}

// Converts reports whether elements of a format can be read and written by code that computes in another.
func Converts(stored, compute element.Format) bool {
	if stored.IsComplex() || compute.IsComplex() {
		return stored == compute
	}
	return stored.Widened().Width() == compute.Width() && (stored.IsNarrow() || arithmetics[stored].Add != nil)
}

// ByteSelector tells VPermute which bytes to take, lowest first: 0 to 3 from its second source, 4 to 7 from its first.
func ByteSelector(b0, b1, b2, b3 int) value { return number(b0 | b1<<8 | b2<<16 | b3<<24) }

// JoinHalves packs the two bytes at offset at of low and of high into one word.
func (c *Converter) JoinHalves(to, low, high value, at int) {
	c.B.Do(amdgpu.VPermute, to, high, low, ByteSelector(at, at+1, 4+at, 4+at+1))
}

// byteFloats gives the conversions of each 8-bit float format, and its greatest finite value.
var byteFloats = map[element.Format]struct {
	ops      *amdgpu.ByteFloat
	greatest float32
}{
	element.FP8FNUZ: {&amdgpu.FP8Ops, 240}, element.BF8FNUZ: {&amdgpu.BF8Ops, 57344},
	element.FP8: {&amdgpu.FP8Ops, 448}, element.BF8: {&amdgpu.BF8Ops, 57344},
}

// Widen unpacks elements of type t, which is narrower than a word, into one register each:
// floats as f32 and integers as i32.
func (c *Converter) Widen(to, packed value, t element.Format) {
	for i := range to.Len() {
		offset := t.Bytes(i)
		word, at := packed.At(offset/amdgpu.WordBytes), offset%amdgpu.WordBytes
		ops := byteFloats[t].ops
		switch {
		case !t.IsFloat8():
			c.WidenOne(to.At(i), word, at, t)
		case to.Len() == 1:
			c.B.Do(ops.WidenFirst, to, word)
		case i%2 == 0:
			c.B.Do(ops.WidenPair[at/2], to.Slice(i, 2), word)
		}
	}
}

// WidenOne unpacks the f16, bf16 or i8 that starts at a byte of word.
func (c *Converter) WidenOne(to, word value, at int, t element.Format) {
	switch {
	case t == element.F16:
		c.B.Do(amdgpu.VF32FromF16[at/2], to, word)
	case t == element.I8:
		c.B.Do(amdgpu.VFieldSigned, to, word, number(8*at), number(8))
	case at == 0:
		c.B.Do(amdgpu.VShiftL, to, number(16), word)
	default:
		c.B.Do(amdgpu.VAnd, to, number(0xffff0000), word)
	}
}

// Rounding says how Narrow treats a value that the type cannot hold.
type Rounding int

// The ways to round.
const (
	ToNearest  Rounding = iota
	ToZero              // bf16 only
	TiesToZero          // bf16 only
	exact               // no such value occurs
	stochastic          // 8-bit floats only
	Screened            // ToNearest, of bf16 whose NaNs a Screen finds
)

// Narrow packs f32 or i32 values into type t. Integers and 8-bit floats saturate.
func (c *Converter) Narrow(values value, t element.Format, mode Rounding) value {
	if !t.IsNarrow() {
		return values
	}
	return c.Pack(values.Words(), t, mode)
}

// Pack is Narrow for values that need not be adjacent, and a type that is narrower than a word.
func (c *Converter) Pack(values []value, t element.Format, mode Rounding) value {
	perWord := t.Count(amdgpu.WordBytes)
	packed := c.B.Vectors(t.Words(len(values)))
	for w := range packed.Len() {
		part := values[w*perWord:][:min(perWord, len(values))]
		switch t {
		case element.F16:
			c.packHalves(packed.At(w), part, mode)
		case element.BF16:
			c.packBFloats(packed.At(w), part, mode)
		case element.I8:
			c.packBytes(packed.At(w), part)
		default:
			c.packByteFloats(packed.At(w), part, t, mode)
		}
	}
	return packed
}

func (c *Converter) packHalves(to value, values []value, mode Rounding) {
	switch {
	case len(values) == 1:
		c.B.Do(amdgpu.VF16FromF32, to, values[0])
	case mode == exact:
		c.B.Do(amdgpu.VF16PairFromF32, to, values[0], values[1])
	default:
		c.B.Do(amdgpu.VF16FromF32, to, values[0])
		c.B.Do(amdgpu.VF16HighFromF32, to, values[1])
	}
}

func (c *Converter) packBFloats(to value, values []value, mode Rounding) {
	if c.B.Arch().Has(amdgpu.BF16Conversion) && mode != ToZero && mode != TiesToZero {
		c.B.Do(amdgpu.VBF16PairFromF32, to, values[0], values[len(values)-1])
		return
	}
	if len(values) == 1 {
		c.B.Do(amdgpu.VShiftR, to, number(16), c.roundedForBFloat(values[0], mode))
		return
	}
	c.JoinHalves(to, c.roundedForBFloat(values[0], mode), c.roundedForBFloat(values[1], mode), 2)
}

// roundedForBFloat gives a word whose upper half is x as a bf16.
func (c *Converter) roundedForBFloat(x value, mode Rounding) value {
	if mode == exact || mode == ToZero {
		return x
	}
	// Adding just under half a unit, plus the lowest kept bit, rounds to even.
	add := func() value {
		if mode == TiesToZero {
			return c.B.Value(amdgpu.VAdd, number(0x7fff), x)
		}
		return c.B.Value(amdgpu.VAdd3, x, c.B.Value(amdgpu.VField, x, number(16), number(1)), number(0x7fff))
	}
	if mode == Screened {
		return add()
	}
	// The addition could turn a NaN into a number.
	c.B.Do(amdgpu.VUnorderedF32, amdgpu.VCC, x, x)
	return c.B.Value(amdgpu.VSelect, add(), number(-1), amdgpu.VCC)
}

func (c *Converter) packBytes(to value, values []value) {
	for i := range values {
		clamped := c.B.Value(amdgpu.VMaxSigned, number(-128), values[i])
		if i == 0 {
			c.B.Do(amdgpu.VMinSigned, to, number(127), clamped)
			continue
		}
		selector := [4]int{0, 1, 2, 3}
		selector[i] = 4
		c.B.Do(amdgpu.VPermute, to, c.B.Value(amdgpu.VMinSigned, number(127), clamped), to, ByteSelector(selector[0], selector[1], selector[2], selector[3]))
	}
}

func (c *Converter) packByteFloats(to value, values []value, t element.Format, mode Rounding) {
	ops := byteFloats[t].ops
	for i := range values {
		switch {
		case mode == stochastic:
			c.B.Do(ops.Stochastic[i], to, c.saturate(values[i], t), c.noise(values[i]))
		case len(values) == 1:
			c.B.Do(ops.NarrowPair[0], to, c.saturate(values[0], t), number(0))
		case i%2 == 0:
			c.B.Do(ops.NarrowPair[i/2], to, c.saturate(values[i], t), c.saturate(values[i+1], t))
		}
	}
}

// saturate limits x to the range of an 8-bit float type. Adding x times zero brings back a NaN, which the median drops.
func (c *Converter) saturate(x value, t element.Format) value {
	limit := amdgpu.Float(byteFloats[t].greatest)
	return c.B.Value(amdgpu.VFmaF32, x, number(0), c.B.Value(amdgpu.VMedianF32, x, limit.Neg(), limit))
}

// NarrowAtRandom gives one of the 8-bit floats on either side of x, as the random bits decide.
func (c *Converter) NarrowAtRandom(x, bits value, t element.Format) value {
	return c.B.Value(byteFloats[t].ops.Stochastic[0], c.saturate(x, t), bits)
}

// noise hashes a value with its thread and its place in the code. A launch passes no seed.
func (c *Converter) noise(x value) value {
	const goldenRatio = 0x9e3779b1
	c.noiseSites++
	mixed := c.B.Value(amdgpu.VMul, c.B.Value(amdgpu.VAdd3, x, c.B.Entry.Thread, number(c.noiseSites%64)), number(goldenRatio))
	return c.B.Value(amdgpu.VXor, mixed, c.B.Value(amdgpu.VShiftR, number(15), mixed))
}

// RoundingTo is the mode for a conversion that may lose digits.
func (c *Converter) RoundingTo(t element.Format) Rounding {
	if c.Stochastic && t.IsFloat8() {
		return stochastic
	}
	return ToNearest
}

// Repack changes count packed elements to another float format, scaling them if scale is given.
func (c *Converter) Repack(packed value, count int, from, to element.Format, scale value) value {
	values := packed
	if from.IsNarrow() {
		values = c.B.Vectors(count)
		c.Widen(values, packed, from)
	}
	if scale.Valid() {
		scaled := c.B.Vectors(count)
		for i := range count {
			c.B.Do(amdgpu.VMulF32, scaled.At(i), scale, values.At(i))
		}
		values = scaled
	}
	switch {
	case from.Width() < to.Width():
		return c.Narrow(values, to, exact)
	case to == element.BF16:
		return c.Narrow(values, to, c.InputRounding)
	}
	return c.Narrow(values, to, c.RoundingTo(to))
}

// ChangeKind converts, in place, between the f32 and i32 forms of types from and to.
func (c *Converter) ChangeKind(values value, from, to element.Format) {
	for i := range values.Len() {
		switch x := values.At(i); {
		case from.IsInteger() && !to.IsInteger():
			c.B.Do(amdgpu.VF32FromI32, x, x)
		case !from.IsInteger() && to.IsInteger():
			c.B.Do(amdgpu.VRoundF32, x, x)
			c.B.Do(amdgpu.VI32FromF32, x, x)
		}
	}
}

// Encode turns values of the compute type into packed elements of type t, leaving them as they are.
func (c *Converter) Encode(values value, compute, t element.Format, mode Rounding) value {
	if t.IsInteger() != compute.IsInteger() {
		original := values
		values = c.B.Vectors(original.Len())
		c.B.Copy(values, original)
		c.ChangeKind(values, compute, t)
	}
	return c.Narrow(values, t, mode)
}

// EncodeToStore is Encode, but leaves a single screened bf16 in the upper half of its register, from where a store can take it.
// It also returns the byte at which the elements start.
func (c *Converter) EncodeToStore(values value, compute, t element.Format, mode Rounding) (packed value, start int) {
	if mode == Screened && values.Len() == 1 {
		return c.roundedForBFloat(values, mode), t.Bytes(1)
	}
	return c.Encode(values, compute, t, mode), 0
}
