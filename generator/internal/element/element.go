// Package element describes how the elements of a matrix are encoded.
package element

import "fmt"

// Kind is the encoding of one number.
type Kind uint8

// The kinds. The 8-bit floats are named for their exponent and mantissa bits.
const (
	Integer Kind = iota + 1 // signed
	IEEE
	BrainFloat
	TensorFloat
	E4M3FNUZ
	E5M2FNUZ
	E4M3
	E5M2
)

// Format is Components numbers of one Kind, each of Bits bits. A complex number has two components.
type Format struct {
	Kind       Kind
	Bits       int
	Components int
}

// The formats that logic can name.
var (
	I8      = Format{Integer, 8, 1}
	I8x4    = Format{Integer, 8, 4}
	I32     = Format{Integer, 32, 1}
	I64     = Format{Integer, 64, 1}
	F16     = Format{IEEE, 16, 1}
	F32     = Format{IEEE, 32, 1}
	F64     = Format{IEEE, 64, 1}
	C32     = Format{IEEE, 32, 2}
	C64     = Format{IEEE, 64, 2}
	BF16    = Format{BrainFloat, 16, 1}
	XF32    = Format{TensorFloat, 32, 1}
	FP8FNUZ = Format{E4M3FNUZ, 8, 1}
	BF8FNUZ = Format{E5M2FNUZ, 8, 1}
	FP8     = Format{E4M3, 8, 1}
	BF8     = Format{E5M2, 8, 1}
)

// Width is the bits of one element.
func (f Format) Width() int { return f.Bits * f.Components }

// Bytes is the size of count adjacent elements.
func (f Format) Bytes(count int) int { return (count*f.Width() + 7) / 8 }

// Words is how many registers count adjacent elements take.
func (f Format) Words(count int) int { return (count*f.Width() + wordBits - 1) / wordBits }

// Count is how many elements fit in some bytes.
func (f Format) Count(bytes int) int { return 8 * bytes / f.Width() }

const wordBits = 32

// IsNarrow reports whether a register holds several elements.
func (f Format) IsNarrow() bool { return f.Width() < wordBits }

// Widened is the format in which elements of f are summed and computed.
func (f Format) Widened() Format {
	if f.IsInteger() {
		return I32
	}
	return Format{IEEE, max(f.Bits, wordBits), f.Components}
}

var prefixes = [...]string{Integer: "i", IEEE: "f", BrainFloat: "bf", TensorFloat: "xf", E4M3FNUZ: "fp", E5M2FNUZ: "bf", E4M3: "fp", E5M2: "bf"}

// String is the name in instruction mnemonics, such as bf16, which does not tell FNUZ from OCP.
func (f Format) String() string {
	if f.Components > 1 {
		return fmt.Sprintf("%s%dx%d", prefixes[f.Kind], f.Bits, f.Components)
	}
	return fmt.Sprint(prefixes[f.Kind], f.Bits)
}

// IsInteger reports whether f holds whole numbers.
func (f Format) IsInteger() bool { return f.Kind == Integer }

// IsFloat8 reports whether f is an 8-bit float.
func (f Format) IsFloat8() bool { return !f.IsInteger() && f.Bits == 8 }

// IsFNUZ reports whether f is an 8-bit float with no infinity and no negative zero.
func (f Format) IsFNUZ() bool { return f.Kind == E4M3FNUZ || f.Kind == E5M2FNUZ }

// IsComplex reports whether f holds complex numbers.
func (f Format) IsComplex() bool { return !f.IsInteger() && f.Components == 2 }

// Part is the format of a complex number's real and imaginary parts. Any other number is its own only part.
func (f Format) Part() Format {
	if f.IsComplex() {
		f.Components = 1
	}
	return f
}

// Parts is 2 for a complex number, whose real part comes first, and otherwise 1.
func (f Format) Parts() int { return f.Components / f.Part().Components }
