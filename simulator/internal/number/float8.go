package number

import "math"

// A Float8 is an 8-bit floating-point format.
type Float8 struct {
	// Values holds the value of each encoding.
	Values [256]float32

	mantissaBits, bias int
	// largest is the encoding of the largest finite value.
	largest uint32
	// fnuz formats have one NaN, in place of negative zero, and no infinity.
	fnuz, hasInfinity bool
}

// The formats of CDNA 3, and the Open Compute ones of CDNA 4 and RDNA 4.
var (
	FP8FNUZ = tabulate(Float8{mantissaBits: 3, bias: 8, largest: 0x7f, fnuz: true})
	BF8FNUZ = tabulate(Float8{mantissaBits: 2, bias: 16, largest: 0x7f, fnuz: true})
	FP8     = tabulate(Float8{mantissaBits: 3, bias: 7, largest: 0x7e})
	BF8     = tabulate(Float8{mantissaBits: 2, bias: 15, largest: 0x7b, hasInfinity: true})
)

// Float8Named returns the format that a mnemonic calls "fp8" or "bf8".
func Float8Named(name string, ocp bool) *Float8 {
	switch {
	case name == "fp8" && ocp:
		return FP8
	case name == "fp8":
		return FP8FNUZ
	case ocp:
		return BF8
	}
	return BF8FNUZ
}

// MantissaBits is the width of the fraction.
func (f *Float8) MantissaBits() int { return f.mantissaBits }

func tabulate(f Float8) *Float8 {
	for code := range uint32(128) {
		exponent, mantissa := int(code>>f.mantissaBits), float64(code&(1<<f.mantissaBits-1))
		if exponent > 0 {
			mantissa += float64(int(1) << f.mantissaBits)
		}
		value := math.Ldexp(mantissa, max(exponent, 1)-f.bias-f.mantissaBits)
		if f.hasInfinity && code == f.largest+1 {
			value = math.Inf(1)
		} else if code > f.largest {
			value = math.NaN()
		}
		f.Values[code], f.Values[code|0x80] = float32(value), -float32(value)
	}
	if f.fnuz {
		f.Values[0x80] = float32(math.NaN())
	}
	return &f
}

// Nearest rounds x to the format, ties to even. With saturate, a finite x that is too large gives
// the largest value, in place of NaN or infinity.
func (f *Float8) Nearest(x float32, saturate bool) uint32 {
	return f.round(x, saturate, math.RoundToEven)
}

// Stochastic adds the high bits of random below the last place kept, and truncates.
func (f *Float8) Stochastic(x float32, random uint32, saturate bool) uint32 {
	dropped := 23 - f.mantissaBits
	fraction := math.Ldexp(float64(random>>(32-dropped)), -dropped)
	return f.round(x, saturate, func(units float64) float64 { return math.Floor(units + fraction) })
}

func (f *Float8) round(x float32, saturate bool, toInteger func(float64) float64) uint32 {
	bits := math.Float32bits(x)
	sign := bits >> 31 << 7
	nan := sign | 0x7f
	if f.fnuz {
		nan = 0x80
	}
	overflow := nan
	if f.hasInfinity {
		overflow = sign | (f.largest + 1)
	}
	magnitude := math.Abs(float64(x))
	switch {
	case x != x:
		return nan
	case math.IsInf(magnitude, 0):
		return overflow
	}
	exponent := max(int(bits>>23&0xff)-127, 1-f.bias)
	units := toInteger(math.Ldexp(magnitude, f.mantissaBits-exponent))
	code := uint32(exponent+f.bias-1)<<f.mantissaBits + uint32(units)
	switch {
	case code > f.largest && saturate:
		return sign | f.largest
	case code > f.largest:
		return overflow
	case code == 0 && f.fnuz:
		return 0
	}
	return sign | code
}
