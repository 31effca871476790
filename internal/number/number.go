// Package number converts between float64 and the element types of hipBLASLt's tensors, for references.
// The simulator has conversions of its own, so that a mistake in either shows.
package number

import (
	"encoding/binary"
	"math"
)

// A Type is an element type, by its name in catalogs.
type Type string

// The element types. XFloat32 is stored as Float, and names what the matrix cores keep of it.
const (
	Float       Type = "Float"
	Double      Type = "Double"
	Half        Type = "Half"
	BFloat16    Type = "BFloat16"
	XFloat32    Type = "XFloat32"
	Int32       Type = "Int32"
	Int8        Type = "Int8"
	Float8FNUZ  Type = "Float8_fnuz"
	BFloat8FNUZ Type = "BFloat8_fnuz"
	Float8      Type = "Float8"
	BFloat8     Type = "BFloat8"

	ComplexFloat  Type = "ComplexFloat"
	ComplexDouble Type = "ComplexDouble"
)

// A Format describes how a Type is spelt and stored.
type Format struct {
	// Letter is the type's spelling in helper kernel names, and Code its number in arguments.
	Letter string
	Code   uint32
	// Size is in bytes.
	Size    int
	Integer bool
	// Max is the greatest finite value.
	Max float64

	fractionBits, bias int
	// nan is a pattern that reads as NaN or, for an integer, as an unlikely value.
	nan uint64
}

var formats = map[Type]*Format{
	Float:       {Letter: "S", Code: 0, Size: 4, Max: math.MaxFloat32, fractionBits: 23, bias: 127, nan: 0xffffffff},
	Double:      {Letter: "D", Code: 1, Size: 8, Max: math.MaxFloat64, fractionBits: 52, bias: 1023, nan: math.MaxUint64},
	Half:        {Letter: "H", Code: 4, Size: 2, Max: 65504, fractionBits: 10, bias: 15, nan: 0xffff},
	BFloat16:    {Letter: "B", Code: 7, Size: 2, Max: 0x1.fep127, fractionBits: 7, bias: 127, nan: 0xffff},
	Int32:       {Letter: "I", Code: 6, Size: 4, Max: math.MaxInt32, Integer: true, nan: 0x5b5b5b5b},
	Int8:        {Letter: "I8", Code: 8, Size: 1, Max: 127, Integer: true, nan: 0x5b},
	Float8FNUZ:  {Letter: "F8N", Code: 11, Size: 1, Max: 240, fractionBits: 3, bias: 8, nan: 0x80},
	BFloat8FNUZ: {Letter: "B8N", Code: 12, Size: 1, Max: 57344, fractionBits: 2, bias: 16, nan: 0x80},
	Float8:      {Letter: "F8", Code: 15, Size: 1, Max: 448, fractionBits: 3, bias: 7, nan: 0xff},
	BFloat8:     {Letter: "B8", Code: 16, Size: 1, Max: 57344, fractionBits: 2, bias: 15, nan: 0xff},

	// These give only a spelling and a size. Their values are those of their Part.
	ComplexFloat:  {Letter: "C", Code: 2, Size: 8},
	ComplexDouble: {Letter: "Z", Code: 3, Size: 16},
}

// Part returns the type of a complex number's real and imaginary parts. A real type is its own.
func (t Type) Part() Type {
	switch t {
	case ComplexFloat:
		return Float
	case ComplexDouble:
		return Double
	}
	return t
}

// Parts is 2 for a complex type, and else 1.
func (t Type) Parts() int {
	if t.Part() != t {
		return 2
	}
	return 1
}

// Format returns the type's format, or nil if no tensor can have this type.
func (t Type) Format() *Format { return formats[t] }

// Operands splits a catalog's computeInputType into the types that A and B are multiplied in.
func (t Type) Operands() (a, b Type) {
	switch t {
	case "Float8BFloat8_fnuz":
		return Float8FNUZ, BFloat8FNUZ
	case "BFloat8Float8_fnuz":
		return BFloat8FNUZ, Float8FNUZ
	case "Float8BFloat8":
		return Float8, BFloat8
	case "BFloat8Float8":
		return BFloat8, Float8
	}
	return t, t
}

// Unit returns the greatest relative error of one rounding to nearest. Integers have none.
func (f *Format) Unit() float64 {
	if f.Integer {
		return 0
	}
	return pow2(-f.fractionBits - 1)
}

// Round returns the value of the format nearest to x, with ties to even.
// Integers and 8-bit floats saturate; wider floats overflow to infinity.
func (f *Format) Round(x float64) float64 {
	switch {
	case f.Integer:
		return max(-f.Max-1, min(math.RoundToEven(x), f.Max))
	case f.Size == 8:
		return x
	}
	// The sum's last bit is worth one step of the format, so the addition does the rounding.
	shifter := 1.5 * pow2(f.exponent(x)-f.fractionBits+52)
	x = x + shifter - shifter
	if math.Abs(x) > f.Max {
		if f.Size == 1 {
			return math.Copysign(f.Max, x)
		}
		return math.Copysign(math.Inf(1), x)
	}
	return x
}

// Neighbours returns the values of a float format just below and above x, or x twice if it is one.
func (f *Format) Neighbours(x float64) (below, above float64) {
	step := pow2(f.exponent(x) - f.fractionBits)
	return f.Round(math.Floor(x/step) * step), f.Round(math.Ceil(x/step) * step)
}

// exponent returns the power of two of x's leading bit, kept near the format's normal range.
func (f *Format) exponent(x float64) int {
	return max(1-f.bias, min(int(math.Float64bits(x)>>52&0x7ff)-1023, f.bias+2))
}

// Put stores x, rounded, at the start of p. For an integer, NaN gives an unlikely value.
func (f *Format) Put(p []byte, x float64) {
	bits := f.encode(f.Round(x))
	for i := range f.Size {
		p[i] = byte(bits >> (8 * i))
	}
}

func (f *Format) encode(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return f.nan
	case f.Integer:
		return uint64(int64(x))
	case f.Size == 8:
		return math.Float64bits(x)
	}
	var sign uint64
	if x < 0 {
		sign, x = 1<<(8*f.Size-1), -x
	}
	if x > f.Max {
		return sign | uint64(2*f.bias+1)<<f.fractionBits
	}
	// A normal number's leading bit carries into the exponent field.
	e := f.exponent(x)
	return sign | (uint64(e+f.bias-1)<<f.fractionBits + uint64(x*pow2(f.fractionBits-e)))
}

// Get returns the element at the start of p.
func (f *Format) Get(p []byte) float64 {
	switch {
	case f.Integer && f.Size == 1:
		return float64(int8(p[0]))
	case f.Integer:
		return float64(int32(binary.LittleEndian.Uint32(p)))
	case f.Size == 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(p))
	case f.Size == 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(p)))
	case f.Size == 2:
		return f.decode(uint64(binary.LittleEndian.Uint16(p)))
	}
	return f.decode(uint64(p[0]))
}

func (f *Format) decode(bits uint64) float64 {
	sign, one := uint64(1)<<(8*f.Size-1), uint64(1)<<f.fractionBits
	field, fraction := int(bits&^sign>>f.fractionBits), bits&(one-1)
	significand := fraction
	if field > 0 {
		significand |= one
	}
	x := float64(significand) * pow2(max(field, 1)-f.bias-f.fractionBits)
	switch {
	case bits == f.nan, x > f.Max && fraction != 0:
		return math.NaN()
	case x > f.Max:
		x = math.Inf(1)
	}
	if bits&sign != 0 {
		return -x
	}
	return x
}

// TruncateXFloat32 drops the 13 low fraction bits of a Float, as the xf32 matrix instructions do.
func TruncateXFloat32(x float64) float64 {
	return float64(math.Float32frombits(math.Float32bits(float32(x)) &^ 0x1fff))
}

// CutToBFloat16 keeps the upper half of a Float, as kernels with Fp16AltImpl do to their inputs. With round it
// first adds just under half of the last place that is kept, so that ties go towards zero.
func CutToBFloat16(x float64, round bool) float64 {
	bits := math.Float32bits(float32(x))
	if round {
		bits += 0x7fff
	}
	return float64(math.Float32frombits(bits &^ 0xffff))
}

func pow2(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }
