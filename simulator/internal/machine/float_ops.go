package machine

import (
	"maps"
	"math"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/matrix"
	"rules_rocm/simulator/internal/number"
)

func f32(bits uint32) float32 { return math.Float32frombits(bits) }
func b32(f float32) uint32    { return math.Float32bits(f) }
func f64(bits uint64) float64 { return math.Float64frombits(bits) }
func b64(f float64) uint64    { return math.Float64bits(f) }
func f16(bits uint32) float64 { return float64(number.FromHalf(bits)) }

// minimum and maximum ignore a NaN operand.
func minimum[T float32 | float64](a, b T) T {
	if a != a {
		return b
	} else if b != b {
		return a
	}
	return min(a, b)
}

func maximum[T float32 | float64](a, b T) T { return -minimum(-a, -b) }

// truncate converts to an integer as the hardware does: saturating, with 0 for NaN.
func truncate(f, low, high float64) uint32 {
	if f != f {
		return 0
	}
	return uint32(int64(min(max(f, low), high)))
}

func fraction(a float64) float64 { return a - math.Floor(a) }

func exponentOf(a float64) uint32 {
	_, exponent := math.Frexp(a)
	return uint32(exponent)
}

// A realOp is an operation on real numbers that exists for f16, f32 and f64 alike. Computing it
// in float64 and rounding again gives the narrower types' correctly rounded results.
type realOp struct {
	sources int
	do      func(a, b, c float64) float64
	traits  isa.Traits
}

func unary(f func(float64) float64, traits isa.Traits) realOp {
	return realOp{1, func(a, _, _ float64) float64 { return f(a) }, traits}
}

var realOps = map[string]realOp{
	"add":    {2, func(a, b, _ float64) float64 { return a + b }, 0},
	"sub":    {2, func(a, b, _ float64) float64 { return a - b }, 0},
	"subrev": {2, func(a, b, _ float64) float64 { return b - a }, 0},
	"mul":    {2, func(a, b, _ float64) float64 { return a * b }, 0},
	"fma":    {3, math.FMA, 0},
	"min":    {2, func(a, b, _ float64) float64 { return minimum(a, b) }, 0},
	"max":    {2, func(a, b, _ float64) float64 { return maximum(a, b) }, 0},
	"min3":   {3, func(a, b, c float64) float64 { return minimum(minimum(a, b), c) }, 0},
	"max3":   {3, func(a, b, c float64) float64 { return maximum(maximum(a, b), c) }, 0},
	"med3": {3, func(a, b, c float64) float64 {
		if a != a || b != b || c != c {
			return minimum(minimum(a, b), c)
		}
		return max(min(a, b), min(max(a, b), c))
	}, 0},
	"maxmin":         {3, func(a, b, c float64) float64 { return minimum(maximum(a, b), c) }, 0},
	"minmax":         {3, func(a, b, c float64) float64 { return maximum(minimum(a, b), c) }, 0},
	"minimum":        {2, func(a, b, _ float64) float64 { return min(a, b) }, 0},
	"maximum":        {2, func(a, b, _ float64) float64 { return max(a, b) }, 0},
	"maximumminimum": {3, func(a, b, c float64) float64 { return min(max(a, b), c) }, 0},
	"minimummaximum": {3, func(a, b, c float64) float64 { return max(min(a, b), c) }, 0},
	"minimum3":       {3, func(a, b, c float64) float64 { return min(a, b, c) }, 0},
	"maximum3":       {3, func(a, b, c float64) float64 { return max(a, b, c) }, 0},
	"div_fixup":      {3, fixUpQuotient, 0},
	"trunc":          unary(math.Trunc, 0),
	"ceil":           unary(math.Ceil, 0),
	"floor":          unary(math.Floor, 0),
	"rndne":          unary(math.RoundToEven, 0),
	"frexp_mant":     unary(func(a float64) float64 { mantissa, _ := math.Frexp(a); return mantissa }, 0),
	"rcp":            unary(func(a float64) float64 { return 1 / a }, isa.Transcendental),
	"rsq":            unary(func(a float64) float64 { return 1 / math.Sqrt(a) }, isa.Transcendental),
	"sqrt":           unary(math.Sqrt, isa.Transcendental),
	"exp":            unary(math.Exp2, isa.Transcendental),
	"log":            unary(math.Log2, isa.Transcendental),
	"sin":            unary(func(a float64) float64 { return math.Sin(2 * math.Pi * fraction(a)) }, isa.Transcendental),
	"cos":            unary(func(a float64) float64 { return math.Cos(2 * math.Pi * fraction(a)) }, isa.Transcendental),
}

var floatOps = func() map[string]laneOp {
	ops := map[string]laneOp{}
	for name, op := range realOps {
		ops[name+"_f32"] = perLane("ffff"[:op.sources+1], func(a, b, c uint32) uint32 {
			return b32(float32(op.do(float64(f32(a)), float64(f32(b)), float64(f32(c)))))
		})
		if op.traits == isa.Transcendental {
			// These have no f32 denormals, whatever the mode.
			ops[name+"_f32"] = perLane("ff", func(a, _, _ uint32) uint32 {
				return flushed(b32(float32(op.do(float64(f32(flushed(a))), 0, 0))))
			}).with(op.traits)
		}
		forHalves := perLane("hhhh"[:op.sources+1], func(a, b, c uint32) uint32 { return number.DoubleToHalf(op.do(f16(a), f16(b), f16(c))) })
		forHalves.traits, forHalves.keepsHalf = op.traits, op.sources == 3
		ops[name+"_f16"] = forHalves
	}
	maps.Copy(ops, singleOps)
	maps.Copy(ops, conversionOps)
	ops["fmac_f32"], ops["mac_f32"] = ops["fma_f32"].accumulating(), ops["mad_f32"].accumulating()
	ops["fmac_f16"] = ops["fma_f16"].accumulating()
	ops["dot2c_f32_f16"], ops["dot2c_f32_bf16"] = ops["dot2_f32_f16"].accumulating(), ops["dot2_f32_bf16"].accumulating()
	return ops
}()

// singleOps are the f32 operations that need their own rounding, or are worth their own loop.
var singleOps = map[string]laneOp{
	"add_f32": {signature: "fff", do: func(d, a, b, _ *vec) {
		for i := range d {
			d[i] = b32(f32(a[i]) + f32(b[i]))
		}
	}},
	"mul_f32": {signature: "fff", do: func(d, a, b, _ *vec) {
		for i := range d {
			d[i] = b32(f32(a[i]) * f32(b[i]))
		}
	}},
	"fma_f32": {signature: "ffff", do: matrix.FusedMultiplyAdd},
	"min_f32": perLane("fff", func(a, b, _ uint32) uint32 { return b32(minimum(f32(a), f32(b))) }),
	"max_f32": perLane("fff", func(a, b, _ uint32) uint32 { return b32(maximum(f32(a), f32(b))) }),
	"mad_f32": perLane("ffff", func(a, b, c uint32) uint32 {
		product := flushed(b32(f32(flushed(a)) * f32(flushed(b))))
		return flushed(b32(f32(product) + f32(flushed(c))))
	}),
	"mul_legacy_f32": perLane("fff", func(a, b, _ uint32) uint32 {
		if f32(a) == 0 || f32(b) == 0 {
			return 0
		}
		return b32(f32(a) * f32(b))
	}),
	"fract_f32":         perLane("ff", func(a, _, _ uint32) uint32 { return b32(min(float32(fraction(float64(f32(a)))), 1-0x1p-24)) }),
	"ldexp_f32":         perLane("ffi", func(a, b, _ uint32) uint32 { return b32(float32(math.Ldexp(float64(f32(a)), int(int32(b))))) }),
	"frexp_exp_i32_f32": perLane("if", func(a, _, _ uint32) uint32 { return exponentOf(float64(f32(a))) }),
	"dot2_f32_f16": perLane("fiif", func(a, b, c uint32) uint32 {
		return b32(float32(f16(a)*f16(b) + f16(a>>16)*f16(b>>16) + float64(f32(c))))
	}).with(isa.Dot),
	"dot2_f32_bf16": perLane("fiif", func(a, b, c uint32) uint32 {
		product := func(a, b uint32) float64 { return float64(number.FromBFloat(a)) * float64(number.FromBFloat(b)) }
		return b32(float32(product(a, b) + product(a>>16, b>>16) + float64(f32(c))))
	}).with(isa.Dot),
}

var conversionOps = map[string]laneOp{
	"cvt_f32_i32": perLane("fi", func(a, _, _ uint32) uint32 { return b32(float32(int32(a))) }),
	"cvt_f32_u32": perLane("fi", func(a, _, _ uint32) uint32 { return b32(float32(a)) }),
	"cvt_i32_f32": perLane("if", func(a, _, _ uint32) uint32 { return truncate(float64(f32(a)), math.MinInt32, math.MaxInt32) }),
	"cvt_u32_f32": perLane("if", func(a, _, _ uint32) uint32 { return truncate(float64(f32(a)), 0, math.MaxUint32) }),
	"cvt_flr_i32_f32": perLane("if", func(a, _, _ uint32) uint32 {
		return truncate(math.Floor(float64(f32(a))), math.MinInt32, math.MaxInt32)
	}),
	"cvt_rpi_i32_f32": perLane("if", func(a, _, _ uint32) uint32 {
		return truncate(math.Floor(float64(f32(a))+0.5), math.MinInt32, math.MaxInt32)
	}),
	"cvt_f32_ubyte0":  perLane("fi", func(a, _, _ uint32) uint32 { return b32(float32(uint8(a))) }),
	"cvt_f32_ubyte1":  perLane("fi", func(a, _, _ uint32) uint32 { return b32(float32(uint8(a >> 8))) }),
	"cvt_f32_ubyte2":  perLane("fi", func(a, _, _ uint32) uint32 { return b32(float32(uint8(a >> 16))) }),
	"cvt_f32_ubyte3":  perLane("fi", func(a, _, _ uint32) uint32 { return b32(float32(a >> 24)) }),
	"cvt_f32_f16":     perLane("fh", func(a, _, _ uint32) uint32 { return b32(number.FromHalf(a)) }),
	"cvt_f16_f32":     perLane("hf", func(a, _, _ uint32) uint32 { return number.ToHalf(f32(a)) }),
	"cvt_f32_bf16":    perLane("fs", func(a, _, _ uint32) uint32 { return a << 16 }),
	"cvt_f16_i16":     perLane("hs", func(a, _, _ uint32) uint32 { return number.ToHalf(float32(int16(a))) }),
	"cvt_f16_u16":     perLane("hs", func(a, _, _ uint32) uint32 { return number.ToHalf(float32(uint16(a))) }),
	"cvt_i16_f16":     perLane("sh", func(a, _, _ uint32) uint32 { return truncate(f16(a), math.MinInt16, math.MaxInt16) }),
	"cvt_u16_f16":     perLane("sh", func(a, _, _ uint32) uint32 { return truncate(f16(a), 0, math.MaxUint16) }),
	"ldexp_f16":       perLane("hhs", func(a, b, _ uint32) uint32 { return number.DoubleToHalf(math.Ldexp(f16(a), int(int16(b)))) }),
	"pack_b32_f16":    perLane("ihh", func(a, b, _ uint32) uint32 { return a&0xffff | b<<16 }),
	"cvt_pk_f16_f32":  perLane("iff", func(a, b, _ uint32) uint32 { return number.ToHalf(f32(a)) | number.ToHalf(f32(b))<<16 }),
	"cvt_pk_bf16_f32": perLane("iff", func(a, b, _ uint32) uint32 { return number.ToBFloat(f32(a)) | number.ToBFloat(f32(b))<<16 }),
	"cvt_pkrtz_f16_f32": perLane("iff", func(a, b, _ uint32) uint32 {
		return number.ToHalfTowardZero(f32(a)) | number.ToHalfTowardZero(f32(b))<<16
	}),
}
