// Package number converts between float32 and the narrow floating-point formats.
package number

import (
	"math"

	"github.com/x448/float16"
)

// FromHalf widens the IEEE half in the low 16 bits.
func FromHalf(bits uint32) float32 {
	if exponent := bits & 0x7c00; exponent != 0 && exponent != 0x7c00 {
		return math.Float32frombits(bits&0x8000<<16 | (bits&0x7fff<<13 + (127-15)<<23))
	}
	return float16.Frombits(uint16(bits)).Float32()
}

// ToHalf rounds to the nearest IEEE half, ties to even.
func ToHalf(f float32) uint32 { return uint32(float16.Fromfloat32(f).Bits()) }

// ToHalfTowardZero truncates to an IEEE half.
func ToHalfTowardZero(f float32) uint32 {
	bits := ToHalf(f)
	if math.Abs(float64(FromHalf(bits))) > math.Abs(float64(f)) {
		bits--
	}
	return bits
}

// DoubleToHalf rounds once to the nearest IEEE half.
func DoubleToHalf(d float64) uint32 {
	// Rounding to odd on the way keeps the second rounding from seeing a false tie.
	f := float32(d)
	if bits := math.Float32bits(f); float64(f) != d && bits&1 == 0 && !math.IsInf(float64(f), 0) && d == d {
		if math.Abs(float64(f)) > math.Abs(d) {
			bits--
		} else {
			bits++
		}
		f = math.Float32frombits(bits)
	}
	return ToHalf(f)
}

// FromBFloat widens the bfloat16 in the low 16 bits.
func FromBFloat(bits uint32) float32 { return math.Float32frombits(bits << 16) }

// ToBFloat rounds to the nearest bfloat16, ties to even.
func ToBFloat(f float32) uint32 {
	bits := math.Float32bits(f)
	if f != f {
		return bits>>16 | 0x40
	}
	return (bits + 0x7fff + bits>>16&1) >> 16
}

// FMA returns a*b+c, rounded once.
func FMA(a, b, c float32) float32 {
	product := float64(a) * float64(b) // exact
	sum := product + float64(c)
	bits := math.Float64bits(sum)
	if bits&(1<<28-1) != 0 || math.IsInf(sum, 0) {
		return float32(sum)
	}
	// The sum may lie on a tie between two float32s only because it was rounded.
	part := sum - product
	if lost := (product - (sum - part)) + (float64(c) - part); lost > 0 || lost < 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}
