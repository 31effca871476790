package machine

import "math/bits"

// A scalarOp computes a result, and SCC if it sets it. 32-bit sources arrive zero-extended.
type scalarOp struct {
	do  func(a, b, scc uint64) (result uint64, newSCC bool)
	scc sccUse
}

type sccUse uint8

const (
	readsSCC sccUse = 1 << iota
	setsSCC
	// testsResult sets SCC to whether the result is not zero.
	testsResult
)

func plain(f func(a, b uint64) uint64) scalarOp {
	return scalarOp{do: func(a, b, _ uint64) (uint64, bool) { return f(a, b), false }}
}

func tested(f func(a, b uint64) uint64) scalarOp { return scalarOp{plain(f).do, testsResult} }

func carrying(use sccUse, f func(a, b, scc uint64) uint64) scalarOp {
	return scalarOp{func(a, b, scc uint64) (uint64, bool) { r := f(a, b, scc); return r, r>>32 != 0 }, use | setsSCC}
}

func overflowing(f func(a, b int64) int64) scalarOp {
	return scalarOp{func(a, b, _ uint64) (uint64, bool) {
		r := f(int64(int32(a)), int64(int32(b)))
		return uint64(r), r != int64(int32(r))
	}, setsSCC}
}

func choosing(first func(a, b uint64) bool) scalarOp {
	return scalarOp{func(a, b, _ uint64) (uint64, bool) {
		if first(a, b) {
			return a, true
		}
		return b, false
	}, setsSCC}
}

// extract returns width bits of value from offset on, sign-extended if value's type is signed.
func extract[T int64 | uint64](value T, offset, width uint64) uint64 {
	if width == 0 {
		return 0
	}
	unused := 64 - min(width, 64)
	return uint64(value >> offset << unused >> unused)
}

// position is a bit's index as the find instructions give it: -1 when there is none.
func position(index, size int) uint64 {
	if index >= size {
		return 1<<64 - 1
	}
	return uint64(index)
}

var bitwiseOps = map[string]func(a, b uint64) uint64{
	"and":   func(a, b uint64) uint64 { return a & b },
	"or":    func(a, b uint64) uint64 { return a | b },
	"xor":   func(a, b uint64) uint64 { return a ^ b },
	"andn1": func(a, b uint64) uint64 { return ^a & b },
	"andn2": func(a, b uint64) uint64 { return a &^ b },
	"orn1":  func(a, b uint64) uint64 { return ^a | b },
	"orn2":  func(a, b uint64) uint64 { return a | ^b },
	"nand":  func(a, b uint64) uint64 { return ^(a & b) },
	"nor":   func(a, b uint64) uint64 { return ^(a | b) },
	"xnor":  func(a, b uint64) uint64 { return ^(a ^ b) },
}

var scalarOps = func() map[string]scalarOp {
	ops := map[string]scalarOp{
		"add_u32":         carrying(0, func(a, b, _ uint64) uint64 { return a + b }),
		"sub_u32":         carrying(0, func(a, b, _ uint64) uint64 { return a - b }),
		"addc_u32":        carrying(readsSCC, func(a, b, c uint64) uint64 { return a + b + c }),
		"subb_u32":        carrying(readsSCC, func(a, b, c uint64) uint64 { return a - b - c }),
		"lshl1_add_u32":   carrying(0, func(a, b, _ uint64) uint64 { return a<<1 + b }),
		"lshl2_add_u32":   carrying(0, func(a, b, _ uint64) uint64 { return a<<2 + b }),
		"lshl3_add_u32":   carrying(0, func(a, b, _ uint64) uint64 { return a<<3 + b }),
		"lshl4_add_u32":   carrying(0, func(a, b, _ uint64) uint64 { return a<<4 + b }),
		"add_i32":         overflowing(func(a, b int64) int64 { return a + b }),
		"sub_i32":         overflowing(func(a, b int64) int64 { return a - b }),
		"min_u32":         choosing(func(a, b uint64) bool { return a < b }),
		"max_u32":         choosing(func(a, b uint64) bool { return a > b }),
		"min_i32":         choosing(func(a, b uint64) bool { return int32(a) < int32(b) }),
		"max_i32":         choosing(func(a, b uint64) bool { return int32(a) > int32(b) }),
		"mul_i32":         plain(func(a, b uint64) uint64 { return a * b }),
		"mul_hi_u32":      plain(func(a, b uint64) uint64 { return a * b >> 32 }),
		"mul_hi_i32":      plain(func(a, b uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b)) >> 32) }),
		"abs_i32":         tested(func(a, _ uint64) uint64 { return uint64(max(int32(a), -int32(a))) }),
		"absdiff_i32":     tested(func(a, b uint64) uint64 { return uint64(max(int32(a-b), int32(b-a))) }),
		"ashr_i32":        tested(func(a, b uint64) uint64 { return uint64(int32(a) >> (b & 31)) }),
		"ashr_i64":        tested(func(a, b uint64) uint64 { return uint64(int64(a) >> (b & 63)) }),
		"bfe_u32":         tested(func(a, b uint64) uint64 { return extract(a, b&31, b>>16&127) }),
		"bfe_u64":         tested(func(a, b uint64) uint64 { return extract(a, b&63, b>>16&127) }),
		"bfe_i32":         tested(func(a, b uint64) uint64 { return extract(int64(int32(a)), b&31, b>>16&127) }),
		"bfe_i64":         tested(func(a, b uint64) uint64 { return extract(int64(a), b&63, b>>16&127) }),
		"sext_i32_i8":     plain(func(a, _ uint64) uint64 { return uint64(int8(a)) }),
		"sext_i32_i16":    plain(func(a, _ uint64) uint64 { return uint64(int16(a)) }),
		"flbit_i32":       plain(func(a, _ uint64) uint64 { return position(bits.LeadingZeros32(uint32(int32(a)^int32(a)>>31)), 32) }),
		"flbit_i32_i64":   plain(func(a, _ uint64) uint64 { return position(bits.LeadingZeros64(a^uint64(int64(a)>>63)), 64) }),
		"pack_ll_b32_b16": plain(func(a, b uint64) uint64 { return a&0xffff | b<<16 }),
		"pack_lh_b32_b16": plain(func(a, b uint64) uint64 { return a&0xffff | b&^0xffff }),
		"pack_hl_b32_b16": plain(func(a, b uint64) uint64 { return a>>16 | b<<16 }),
		"add_nc_u64":      plain(func(a, b uint64) uint64 { return a + b }),
		"sub_nc_u64":      plain(func(a, b uint64) uint64 { return a - b }),
		"mul_u64":         plain(func(a, b uint64) uint64 { return a * b }),
		"pack_hh_b32_b16": plain(func(a, b uint64) uint64 { return a>>16 | b&^0xffff }),
	}
	for suffix, size := range map[string]int{"_b32": 32, "_b64": 64} {
		last := uint64(size - 1)
		for name, f := range bitwiseOps {
			ops[name+suffix] = tested(f)
		}
		ops["mov"+suffix] = plain(func(a, _ uint64) uint64 { return a })
		ops["not"+suffix] = tested(func(a, _ uint64) uint64 { return ^a })
		ops["lshl"+suffix] = tested(func(a, b uint64) uint64 { return a << (b & last) })
		ops["lshr"+suffix] = tested(func(a, b uint64) uint64 { return a >> (b & last) })
		ops["bfm"+suffix] = plain(func(a, b uint64) uint64 { return (1<<(a&last) - 1) << (b & last) })
		ops["brev"+suffix] = plain(func(a, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - size) })
		ops["bcnt0_i32"+suffix] = tested(func(a, _ uint64) uint64 { return uint64(size - bits.OnesCount64(a)) })
		ops["bcnt1_i32"+suffix] = tested(func(a, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) })
		ops["ff0_i32"+suffix] = plain(func(a, _ uint64) uint64 { return position(bits.TrailingZeros64(^a), size) })
		ops["ff1_i32"+suffix] = plain(func(a, _ uint64) uint64 { return position(bits.TrailingZeros64(a), size) })
		ops["flbit_i32"+suffix] = plain(func(a, _ uint64) uint64 { return position(size-bits.Len64(a), size) })
		ops["bitset0"+suffix] = plain(func(a, old uint64) uint64 { return old &^ (1 << (a & last)) })
		ops["bitset1"+suffix] = plain(func(a, old uint64) uint64 { return old | 1<<(a&last) })
		ops["cselect"+suffix] = scalarOp{func(a, b, scc uint64) (uint64, bool) { return a&-scc | b&^-scc, false }, readsSCC}
	}
	return ops
}()
