package logic

import (
	"fmt"

	"rules_rocm/generator/internal/element"
)

// DataType is an element type. Its values are TensileLite's numbers.
type DataType int

// The element types. A mixed 8-bit type gives A's format and then B's.
const (
	Float             DataType = 0
	Double            DataType = 1
	ComplexFloat      DataType = 2
	ComplexDouble     DataType = 3
	Half              DataType = 4
	Int8x4            DataType = 5
	Int32             DataType = 6
	BFloat16          DataType = 7
	Int8              DataType = 8
	Int64             DataType = 9
	XFloat32          DataType = 10
	Float8FNUZ        DataType = 11
	BFloat8FNUZ       DataType = 12
	Float8BFloat8FNUZ DataType = 13
	BFloat8Float8FNUZ DataType = 14
	Float8            DataType = 15
	BFloat8           DataType = 16
	Float8BFloat8     DataType = 17
	BFloat8Float8     DataType = 18
)

var dataTypes = [...]struct {
	name, letter string
	format       element.Format
}{
	Float:             {"Float", "S", element.F32},
	Double:            {"Double", "D", element.F64},
	ComplexFloat:      {"ComplexFloat", "C", element.C32},
	ComplexDouble:     {"ComplexDouble", "Z", element.C64},
	Half:              {"Half", "H", element.F16},
	Int8x4:            {"Int8x4", "4xi8", element.I8x4},
	Int32:             {"Int32", "I", element.I32},
	BFloat16:          {"BFloat16", "B", element.BF16},
	Int8:              {"Int8", "I8", element.I8},
	Int64:             {"Int64", "I64", element.I64},
	XFloat32:          {"XFloat32", "X", element.XF32},
	Float8FNUZ:        {"Float8_fnuz", "F8N", element.FP8FNUZ},
	BFloat8FNUZ:       {"BFloat8_fnuz", "B8N", element.BF8FNUZ},
	Float8BFloat8FNUZ: {"Float8BFloat8_fnuz", "F8B8N", element.FP8FNUZ},
	BFloat8Float8FNUZ: {"BFloat8Float8_fnuz", "B8F8N", element.BF8FNUZ},
	Float8:            {"Float8", "F8", element.FP8},
	BFloat8:           {"BFloat8", "B8", element.BF8},
	Float8BFloat8:     {"Float8BFloat8", "F8B8", element.FP8},
	BFloat8Float8:     {"BFloat8Float8", "B8F8", element.BF8},
}

// Format is how the type is encoded; that of a mixed type is A's.
func (t DataType) Format() element.Format { return dataTypes[t].format }

// Bytes is the size of one element.
func (t DataType) Bytes() int { return t.Format().Bytes(1) }

// Letter is the abbreviation used in kernel names, such as H or F8N.
func (t DataType) Letter() string { return dataTypes[t].letter }

// String is the name used in catalogs, such as Half or Float8_fnuz.
func (t DataType) String() string {
	if t < 0 || int(t) >= len(dataTypes) {
		return fmt.Sprintf("DataType(%d)", int(t))
	}
	return dataTypes[t].name
}

// Split returns the formats of A and B. They differ only for a mixed 8-bit type.
func (t DataType) Split() (a, b DataType) {
	switch t {
	case Float8BFloat8FNUZ:
		return Float8FNUZ, BFloat8FNUZ
	case BFloat8Float8FNUZ:
		return BFloat8FNUZ, Float8FNUZ
	case Float8BFloat8:
		return Float8, BFloat8
	case BFloat8Float8:
		return BFloat8, Float8
	}
	return t, t
}

// Join is the inverse of DataType.Split.
func Join(a, b DataType) (DataType, bool) {
	for t := range DataType(len(dataTypes)) {
		if x, y := t.Split(); x == a && y == b {
			return t, true
		}
	}
	return 0, false
}

// OtherFloat8 is the FNUZ twin of an OCP 8-bit float, and the reverse. Any other type is its own twin.
func (t DataType) OtherFloat8() DataType {
	switch {
	case !t.IsFloat8():
		return t
	case t >= Float8:
		return t - Float8 + Float8FNUZ
	}
	return t - Float8FNUZ + Float8
}

// IsInteger reports whether t holds whole numbers.
func (t DataType) IsInteger() bool { return t.Format().IsInteger() }

// IsFloat8 reports whether t is one of the 8-bit floating-point types, mixed ones included.
func (t DataType) IsFloat8() bool { return t.Format().IsFloat8() }

// IsComplex reports whether t holds complex numbers.
func (t DataType) IsComplex() bool { return t.Format().IsComplex() }

// blockTypes names, by their numbers and letters, the types narrower than a byte, which come with a scale for each block.
var blockTypes = map[string]string{"19": "Float6", "f6": "Float6", "20": "BFloat6", "b6": "BFloat6", "21": "Float4", "f4": "Float4"}
