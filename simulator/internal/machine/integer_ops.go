package machine

import (
	"math"
	"math/bits"

	"rules_rocm/simulator/internal/isa"
)

func signed24(x uint32) int64   { return int64(int32(x<<8) >> 8) }
func unsigned24(x uint32) int64 { return int64(x & 0xffffff) }

func saturate(x, low, high int64) uint32 { return uint32(min(max(x, low), high)) }

func median[T int16 | uint16 | int32 | uint32](a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }

// dot sums the products of the size-bit elements of a and b.
func dot[T int64 | uint64](a, b uint32, size uint64) (sum int64) {
	for at := uint64(0); at < 32; at += size {
		sum += int64(extract(T(a), at, size) * extract(T(b), at, size))
	}
	return sum
}

func permuteBytes(a, b, selectors uint32) (r uint32) {
	pool := uint64(a)<<32 | uint64(b)
	for at := 0; at < 32; at += 8 {
		var chosen uint8
		switch selector := uint8(selectors >> at); {
		case selector < 8:
			chosen = uint8(pool >> (8 * selector))
		case selector < 12:
			chosen = -uint8(pool >> (16*(selector-8) + 15) & 1)
		case selector > 12:
			chosen = 0xff
		}
		r |= uint32(chosen) << at
	}
	return r
}

// countBelow is v_mbcnt for the half of the lane mask that starts at first.
func countBelow(first int) laneOp {
	return laneOp{signature: "iii", do: func(d, a, b, _ *vec) {
		for lane := range d {
			d[lane] = b[lane] + uint32(bits.OnesCount32(a[lane]&uint32((uint64(1)<<lane-1)>>first)))
		}
	}}
}

// integerOps also holds, under "name clamp", the saturating form of an operation.
var integerOps = func() map[string]laneOp {
	ops := map[string]laneOp{
		"mov_b32":          {signature: "ii", do: func(d, a, _, _ *vec) { *d = *a }},
		"add_u32":          perLane("iii", func(a, b, _ uint32) uint32 { return a + b }),
		"add_i32":          perLane("iii", func(a, b, _ uint32) uint32 { return a + b }),
		"sub_u32":          perLane("iii", func(a, b, _ uint32) uint32 { return a - b }),
		"sub_i32":          perLane("iii", func(a, b, _ uint32) uint32 { return a - b }),
		"subrev_u32":       perLane("iii", func(a, b, _ uint32) uint32 { return b - a }),
		"add_u32 clamp":    perLane("iii", func(a, b, _ uint32) uint32 { return a + min(b, ^a) }),
		"sub_u32 clamp":    perLane("iii", func(a, b, _ uint32) uint32 { return a - min(a, b) }),
		"subrev_u32 clamp": perLane("iii", func(a, b, _ uint32) uint32 { return b - min(a, b) }),
		"add_i32 clamp": perLane("iii", func(a, b, _ uint32) uint32 {
			return saturate(int64(int32(a))+int64(int32(b)), math.MinInt32, math.MaxInt32)
		}),
		"sub_i32 clamp": perLane("iii", func(a, b, _ uint32) uint32 {
			return saturate(int64(int32(a))-int64(int32(b)), math.MinInt32, math.MaxInt32)
		}),
		"add3_u32":       perLane("iiii", func(a, b, c uint32) uint32 { return a + b + c }),
		"xad_u32":        perLane("iiii", func(a, b, c uint32) uint32 { return a ^ b + c }),
		"add_lshl_u32":   perLane("iiii", func(a, b, c uint32) uint32 { return (a + b) << (c & 31) }),
		"lshl_add_u32":   perLane("iiii", func(a, b, c uint32) uint32 { return a<<(b&31) + c }),
		"mul_lo_u32":     perLane("iii", func(a, b, _ uint32) uint32 { return a * b }),
		"mul_hi_u32":     perLane("iii", func(a, b, _ uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) }),
		"mul_hi_i32":     perLane("iii", func(a, b, _ uint32) uint32 { return uint32(int64(int32(a)) * int64(int32(b)) >> 32) }),
		"mul_u32_u24":    perLane("iii", func(a, b, _ uint32) uint32 { return uint32(unsigned24(a) * unsigned24(b)) }),
		"mul_i32_i24":    perLane("iii", func(a, b, _ uint32) uint32 { return uint32(signed24(a) * signed24(b)) }),
		"mul_hi_u32_u24": perLane("iii", func(a, b, _ uint32) uint32 { return uint32(unsigned24(a) * unsigned24(b) >> 32) }),
		"mul_hi_i32_i24": perLane("iii", func(a, b, _ uint32) uint32 { return uint32(signed24(a) * signed24(b) >> 32) }),
		"mad_u32_u24":    perLane("iiii", func(a, b, c uint32) uint32 { return uint32(unsigned24(a)*unsigned24(b)) + c }),
		"mad_i32_i24":    perLane("iiii", func(a, b, c uint32) uint32 { return uint32(signed24(a)*signed24(b)) + c }),
		"mad_u32_u16":    perLane("issi", func(a, b, c uint32) uint32 { return a&0xffff*(b&0xffff) + c }),
		"mad_i32_i16":    perLane("issi", func(a, b, c uint32) uint32 { return uint32(int16(a))*uint32(int16(b)) + c }),
		"sad_u32":        perLane("iiii", func(a, b, c uint32) uint32 { return max(a, b) - min(a, b) + c }),

		"not_b32":       perLane("ii", func(a, _, _ uint32) uint32 { return ^a }),
		"and_b32":       perLane("iii", func(a, b, _ uint32) uint32 { return a & b }),
		"or_b32":        perLane("iii", func(a, b, _ uint32) uint32 { return a | b }),
		"xor_b32":       perLane("iii", func(a, b, _ uint32) uint32 { return a ^ b }),
		"xnor_b32":      perLane("iii", func(a, b, _ uint32) uint32 { return ^(a ^ b) }),
		"or3_b32":       perLane("iiii", func(a, b, c uint32) uint32 { return a | b | c }),
		"xor3_b32":      perLane("iiii", func(a, b, c uint32) uint32 { return a ^ b ^ c }),
		"and_or_b32":    perLane("iiii", func(a, b, c uint32) uint32 { return a&b | c }),
		"lshl_or_b32":   perLane("iiii", func(a, b, c uint32) uint32 { return a<<(b&31) | c }),
		"lshlrev_b32":   perLane("iii", func(a, b, _ uint32) uint32 { return b << (a & 31) }),
		"lshrrev_b32":   perLane("iii", func(a, b, _ uint32) uint32 { return b >> (a & 31) }),
		"ashrrev_i32":   perLane("iii", func(a, b, _ uint32) uint32 { return uint32(int32(b) >> (a & 31)) }),
		"bfe_u32":       perLane("iiii", func(a, b, c uint32) uint32 { return a >> (b & 31) & (1<<(c&31) - 1) }),
		"bfe_i32":       perLane("iiii", func(a, b, c uint32) uint32 { return uint32(extract(int64(int32(a)), uint64(b&31), uint64(c&31))) }),
		"bfi_b32":       perLane("iiii", func(a, b, c uint32) uint32 { return a&b | c&^a }),
		"bfm_b32":       perLane("iii", func(a, b, _ uint32) uint32 { return (1<<(a&31) - 1) << (b & 31) }),
		"bfrev_b32":     perLane("ii", func(a, _, _ uint32) uint32 { return bits.Reverse32(a) }),
		"bcnt_u32_b32":  perLane("iii", func(a, b, _ uint32) uint32 { return uint32(bits.OnesCount32(a)) + b }),
		"ffbh_u32":      perLane("ii", func(a, _, _ uint32) uint32 { return uint32(position(bits.LeadingZeros32(a), 32)) }),
		"ffbh_i32":      perLane("ii", func(a, _, _ uint32) uint32 { return uint32(position(bits.LeadingZeros32(a^uint32(int32(a)>>31)), 32)) }),
		"ffbl_b32":      perLane("ii", func(a, _, _ uint32) uint32 { return uint32(position(bits.TrailingZeros32(a), 32)) }),
		"alignbit_b32":  perLane("iiii", func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c & 31)) }),
		"alignbyte_b32": perLane("iiii", func(a, b, c uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) >> (c & 3 * 8)) }),
		"perm_b32":      perLane("iiii", permuteBytes),

		"mbcnt_lo_u32_b32": countBelow(0),
		"mbcnt_hi_u32_b32": countBelow(32),

		"add_u16":       perLane("sss", func(a, b, _ uint32) uint32 { return a + b }),
		"sub_u16":       perLane("sss", func(a, b, _ uint32) uint32 { return a - b }),
		"subrev_u16":    perLane("sss", func(a, b, _ uint32) uint32 { return b - a }),
		"add_u16 clamp": perLane("sss", func(a, b, _ uint32) uint32 { return min(a&0xffff+b&0xffff, 0xffff) }),
		"sub_u16 clamp": perLane("sss", func(a, b, _ uint32) uint32 { return a - min(a&0xffff, b&0xffff) }),
		"add_i16 clamp": perLane("sss", func(a, b, _ uint32) uint32 {
			return saturate(int64(int16(a))+int64(int16(b)), math.MinInt16, math.MaxInt16)
		}),
		"sub_i16 clamp": perLane("sss", func(a, b, _ uint32) uint32 {
			return saturate(int64(int16(a))-int64(int16(b)), math.MinInt16, math.MaxInt16)
		}),
		"mov_b16":        perLane("ss", func(a, _, _ uint32) uint32 { return a }),
		"not_b16":        perLane("ss", func(a, _, _ uint32) uint32 { return ^a }),
		"and_b16":        perLane("sss", func(a, b, _ uint32) uint32 { return a & b }),
		"or_b16":         perLane("sss", func(a, b, _ uint32) uint32 { return a | b }),
		"xor_b16":        perLane("sss", func(a, b, _ uint32) uint32 { return a ^ b }),
		"cvt_u32_u16":    perLane("is", func(a, _, _ uint32) uint32 { return a & 0xffff }),
		"cvt_i32_i16":    perLane("is", func(a, _, _ uint32) uint32 { return uint32(int16(a)) }),
		"mul_lo_u16":     perLane("sss", func(a, b, _ uint32) uint32 { return a * b }),
		"mad_legacy_u16": perLane("ssss", func(a, b, c uint32) uint32 { return a*b + c }),
		"lshlrev_b16":    perLane("sss", func(a, b, _ uint32) uint32 { return b << (a & 15) }),
		"lshrrev_b16":    perLane("sss", func(a, b, _ uint32) uint32 { return b & 0xffff >> (a & 15) }),
		"ashrrev_i16":    perLane("sss", func(a, b, _ uint32) uint32 { return uint32(int16(b) >> (a & 15)) }),
		"cvt_pk_u16_u32": perLane("iii", func(a, b, _ uint32) uint32 { return min(a, 0xffff) | min(b, 0xffff)<<16 }),
		"cvt_pk_i16_i32": perLane("iii", func(a, b, _ uint32) uint32 {
			return saturate(int64(int32(a)), math.MinInt16, math.MaxInt16)&0xffff | saturate(int64(int32(b)), math.MinInt16, math.MaxInt16)<<16
		}),
	}
	ops["add_i16"], ops["sub_i16"] = ops["add_u16"].keepingHalf(), ops["sub_u16"].keepingHalf()
	ops["mad_legacy_i16"] = ops["mad_legacy_u16"]
	ops["mad_u16"], ops["mad_i16"] = ops["mad_legacy_u16"].keepingHalf(), ops["mad_legacy_u16"].keepingHalf()
	addOrderOps[uint32](ops, "u32", "iiii")
	addOrderOps[int32](ops, "i32", "iiii")
	addOrderOps[uint16](ops, "u16", "ssss")
	addOrderOps[int16](ops, "i16", "ssss")
	addDotOps(ops, "2", "16", 16)
	addDotOps(ops, "4", "8", 8)
	addDotOps(ops, "8", "4", 4)
	return ops
}()

func addOrderOps[T int16 | uint16 | int32 | uint32](ops map[string]laneOp, typeName, signature string) {
	ops["min_"+typeName] = perLane(signature[:3], func(a, b, _ uint32) uint32 { return uint32(min(T(a), T(b))) })
	ops["max_"+typeName] = perLane(signature[:3], func(a, b, _ uint32) uint32 { return uint32(max(T(a), T(b))) })
	ops["min3_"+typeName] = perLane(signature, func(a, b, c uint32) uint32 { return uint32(min(T(a), T(b), T(c))) }).keepingHalf()
	ops["max3_"+typeName] = perLane(signature, func(a, b, c uint32) uint32 { return uint32(max(T(a), T(b), T(c))) }).keepingHalf()
	ops["maxmin_"+typeName] = perLane(signature, func(a, b, c uint32) uint32 { return uint32(min(max(T(a), T(b)), T(c))) })
	ops["minmax_"+typeName] = perLane(signature, func(a, b, c uint32) uint32 { return uint32(max(min(T(a), T(b)), T(c))) })
	ops["med3_"+typeName] = perLane(signature, func(a, b, c uint32) uint32 { return uint32(median(T(a), T(b), T(c))) }).keepingHalf()
}

func addDotOps(ops map[string]laneOp, count, sizeName string, size uint64) {
	signed, unsigned := "dot"+count+"_i32_i"+sizeName, "dot"+count+"_u32_u"+sizeName
	ops[signed] = perLane("iiii", func(a, b, c uint32) uint32 { return uint32(dot[int64](a, b, size)) + c }).with(isa.Dot)
	ops[unsigned] = perLane("iiii", func(a, b, c uint32) uint32 { return uint32(dot[uint64](a, b, size)) + c }).with(isa.Dot)
	ops[signed+" clamp"] = perLane("iiii", func(a, b, c uint32) uint32 {
		return saturate(dot[int64](a, b, size)+int64(int32(c)), math.MinInt32, math.MaxInt32)
	})
	ops[unsigned+" clamp"] = perLane("iiii", func(a, b, c uint32) uint32 { return saturate(dot[uint64](a, b, size)+int64(c), 0, math.MaxUint32) })
	ops["dot"+count+"c_i32_i"+sizeName] = ops[signed].accumulating()
}
