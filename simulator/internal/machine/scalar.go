package machine

import (
	"math/bits"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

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

// onDestination maps the instructions whose second source is their destination to their operation.
var onDestination = map[string]string{
	"cmov_b32": "cselect_b32", "cmov_b64": "cselect_b64", "cmovk_i32": "cselect_b32",
	"addk_i32": "add_i32", "mulk_i32": "mul_i32",
	"bitset0_b32": "bitset0_b32", "bitset0_b64": "bitset0_b64", "bitset1_b32": "bitset1_b32", "bitset1_b64": "bitset1_b64",
}

func (d *decoder) scalar() func(*wave) {
	name := strings.TrimPrefix(d.name, "s_")
	if run := d.control(name); run != nil {
		return run
	}
	if run := d.scalarMemory(name); run != nil {
		return run
	}
	d.Unit = isa.SALU
	t := word
	if strings.HasSuffix(name, "i64") {
		t = signed
	} else if strings.HasSuffix(name, "64") {
		t = long
	} else if strings.HasSuffix(name, "f16") {
		t = half
	}
	switch verb, rest, _ := strings.Cut(name, "_"); {
	case verb == "cmp" || verb == "cmpk" || verb == "bitcmp0" || verb == "bitcmp1":
		return d.scalarCompare(verb, rest, t)
	case strings.HasPrefix(rest, "saveexec_") && bitwiseOps[verb] != nil:
		return d.saveExec(bitwiseOps[verb], t)
	case verb == "getreg" || verb == "setreg":
		return d.hardwareRegister(verb)
	case name == "round_mode":
		return d.modeField(0)
	case name == "denorm_mode":
		d.Traits |= isa.SetsDenormals
		return d.modeField(4)
	case strings.Contains(name, "_f32") || strings.Contains(name, "_f16"):
		return d.scalarFloat(name)
	}
	return d.scalarArithmetic(name, t)
}

func (d *decoder) scalarArithmetic(name string, t valueType) func(*wave) {
	dst, a, b := d.destination(), d.scalarSource(t), scalar{}
	if strings.HasSuffix(name, "k_i32") {
		a.value = uint64(uint32(int16(a.value)))
	}
	if base, ok := onDestination[name]; ok {
		name, b.Span = base, d.reads(dst)
	} else if name == "movk_i32" {
		name = "mov_b32"
	} else if len(d.Operands) > 0 {
		b = d.scalarSource(t)
	}
	op, ok := scalarOps[name]
	if !ok {
		return nil
	}
	if op.scc&readsSCC != 0 {
		d.reads(isa.One(isa.SCC))
	}
	if op.scc&(setsSCC|testsResult) != 0 {
		d.writes(isa.One(isa.SCC))
	}
	resultBits := uint64(1)<<(32*dst.Count) - 1
	return func(w *wave) {
		result, scc := op.do(w.scalar(a), w.scalar(b), uint64(w.s[isa.SCC]&1))
		w.setScalar(dst, result)
		if op.scc&(setsSCC|testsResult) != 0 {
			w.s[isa.SCC] = uint32(bit(scc || op.scc&testsResult != 0 && result&resultBits != 0))
		}
	}
}

func (d *decoder) scalarCompare(verb, rest string, t valueType) func(*wave) {
	a, b := d.scalarSource(t), d.scalarSource(t)
	d.writes(isa.One(isa.SCC))
	if strings.HasPrefix(verb, "bitcmp") {
		want, last := bit(verb == "bitcmp1"), 31+32*bit(t.isWide())
		return func(w *wave) { w.s[isa.SCC] = uint32(bit(w.scalar(a)>>(w.scalar(b)&last)&1 == want)) }
	}
	d.Traits |= isa.Compares
	predicate, typeName, _ := strings.Cut(rest, "_")
	if verb == "cmpk" && typeName == "i32" {
		b.value = uint64(uint32(int16(b.value)))
	}
	accepted, order := predicates[predicate], comparisons[typeName].order
	return func(w *wave) { w.s[isa.SCC] = uint32(bit(order(w.scalar(a), w.scalar(b))&accepted != 0)) }
}

func (d *decoder) saveExec(combine func(a, b uint64) uint64, t valueType) func(*wave) {
	dst, a := d.destination(), d.scalarSource(t)
	exec := d.writes(d.laneMask(isa.Exec))
	d.writes(isa.One(isa.SCC))
	return func(w *wave) {
		old := w.exec()
		w.setScalar(exec, combine(w.scalar(a), old))
		w.setScalar(dst, old)
		w.s[isa.SCC] = uint32(bit(w.exec() != 0))
	}
}
