package machine

import (
	"math"
	"math/bits"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/simd"
)

// A wideOp has a 64-bit operand, or a lane mask beside its result.
type wideOp struct {
	signature string
	do        func(a, b, c uint64) uint64
	// flagged takes do's place for an operation that reads a bit of VCC, or writes a lane mask.
	flagged               func(a, b, c uint64, vcc bool) (uint64, bool)
	traits                isa.Traits
	accumulates, setsMask bool
	// shifts means that the first source is the amount of a shift.
	shifts bool
}

var wideOps = func() map[string]wideOp {
	op := func(signature string, do func(a, b, c uint64) uint64) wideOp {
		return wideOp{signature: signature, do: do}
	}
	shift := func(signature string, do func(a, b, c uint64) uint64) wideOp {
		return wideOp{signature: signature, do: do, shifts: true}
	}
	ops := map[string]wideOp{
		"mov_b64":           op("qq", func(a, _, _ uint64) uint64 { return a }),
		"lshlrev_b64":       shift("qiq", func(a, b, _ uint64) uint64 { return b << (a & 63) }),
		"lshrrev_b64":       shift("qiq", func(a, b, _ uint64) uint64 { return b >> (a & 63) }),
		"ashrrev_i64":       shift("qil", func(a, b, _ uint64) uint64 { return uint64(int64(b) >> (a & 63)) }),
		"lshl_add_u64":      op("qqiq", func(a, b, c uint64) uint64 { return a<<(b&7) + c }),
		"cvt_f64_f32":       op("df", func(a, _, _ uint64) uint64 { return b64(float64(f32(uint32(a)))) }),
		"cvt_f32_f64":       op("fd", func(a, _, _ uint64) uint64 { return uint64(b32(float32(f64(a)))) }),
		"cvt_f64_i32":       op("di", func(a, _, _ uint64) uint64 { return b64(float64(int32(a))) }),
		"cvt_f64_u32":       op("di", func(a, _, _ uint64) uint64 { return b64(float64(uint32(a))) }),
		"cvt_i32_f64":       op("id", func(a, _, _ uint64) uint64 { return uint64(truncate(f64(a), math.MinInt32, math.MaxInt32)) }),
		"cvt_u32_f64":       op("id", func(a, _, _ uint64) uint64 { return uint64(truncate(f64(a), 0, math.MaxUint32)) }),
		"fract_f64":         op("dd", func(a, _, _ uint64) uint64 { return b64(min(fraction(f64(a)), 1-0x1p-53)) }),
		"ldexp_f64":         op("ddi", func(a, b, _ uint64) uint64 { return b64(math.Ldexp(f64(a), int(int32(b)))) }),
		"frexp_exp_i32_f64": op("id", func(a, _, _ uint64) uint64 { return uint64(exponentOf(f64(a))) }),
		"trig_preop_f64":    op("ddi", segmentOfTwoOverPi),
		"mad_u64_u32": {signature: "qiiq", setsMask: true, traits: isa.WideMultiplyAdd, flagged: func(a, b, c uint64, _ bool) (uint64, bool) {
			sum, carry := bits.Add64(a*b, c, 0)
			return sum, carry != 0
		}},
		"mad_i64_i32": {signature: "qiil", setsMask: true, traits: isa.WideMultiplyAdd, flagged: func(a, b, c uint64, _ bool) (uint64, bool) {
			product := uint64(int64(int32(a)) * int64(int32(b)))
			sum, carry := bits.Add64(product, c, 0)
			return sum, product>>63^c>>63^carry != 0
		}},
		"div_scale_f32": {signature: "ffff", setsMask: true, flagged: singleDivision.scale},
		"div_scale_f64": {signature: "dddd", setsMask: true, flagged: doubleDivision.scale},
		"div_fmas_f32":  {signature: "ffff", traits: isa.DivFMAS, flagged: singleDivision.finish},
		"div_fmas_f64":  {signature: "dddd", traits: isa.DivFMAS, flagged: doubleDivision.finish},
	}
	for name, op := range realOps {
		ops[name+"_f64"] = wideOp{signature: "dddd"[:op.sources+1], traits: op.traits, do: func(a, b, c uint64) uint64 {
			return b64(op.do(f64(a), f64(b), f64(c)))
		}}
	}
	fma := ops["fma_f64"]
	fma.traits |= isa.DoubleFMA
	ops["fma_f64"] = fma
	fma.accumulates = true
	ops["fmac_f64"] = fma
	return ops
}()

// A wholeWideOp computes all lanes of a wideOp into d, which is none of the sources, and returns its lane mask.
type wholeWideOp func(d, a, b, c simd.Pair) uint64

// wholeWideOps are faster forms of the operations that compute addresses.
var wholeWideOps = func() map[string]wholeWideOp {
	multiplyLow, multiplyHigh := wholeWave("mul_lo_u32"), wholeWave("mul_hi_u32")
	addTo := func(d, c simd.Pair) uint64 {
		return simd.Add(d.High, d.High, c.High, simd.Add(d.Low, d.Low, c.Low, 0, 0), 0)
	}
	return map[string]wholeWideOp{
		"mov_b64":     func(d, a, _, _ simd.Pair) uint64 { *d.Low, *d.High = *a.Low, *a.High; return 0 },
		"lshlrev_b64": func(d, a, b, _ simd.Pair) uint64 { simd.ShiftLeft(d, b, a.Low); return 0 },
		"lshrrev_b64": func(d, a, b, _ simd.Pair) uint64 { simd.ShiftRight(d, b, a.Low); return 0 },
		"lshl_add_u64": func(d, a, b, c simd.Pair) uint64 {
			simd.Fill(d.Low, 7)
			andWords(d.Low, d.Low, b.Low, &zeros)
			simd.ShiftLeft(d, a, d.Low)
			addTo(d, c)
			return 0
		},
		"mad_u64_u32": func(d, a, b, c simd.Pair) uint64 {
			multiplyLow(d.Low, a.Low, b.Low, &zeros)
			multiplyHigh(d.High, a.Low, b.Low, &zeros)
			return addTo(d, c)
		},
	}
}()

// byLane computes the given lanes of d, and returns the lane mask.
func (op *wideOp) byLane(d, a, b, c simd.Pair, lanes, vcc uint64) (mask uint64) {
	for lane := range each(lanes) {
		if op.do != nil {
			d.Set(lane, op.do(a.At(lane), b.At(lane), c.At(lane)))
			continue
		}
		r, flag := op.flagged(a.At(lane), b.At(lane), c.At(lane), vcc>>lane&1 != 0)
		d.Set(lane, r)
		mask |= bit(flag) << lane
	}
	return mask
}

func (d *decoder) wide(op wideOp, whole wholeWideOp) func(*wave) {
	d.Traits |= op.traits
	dst := d.destination()
	var maskOut isa.Span
	var maskIn scalar
	if op.setsMask {
		maskOut = d.destination()
	}
	if op.traits&isa.DivFMAS != 0 {
		maskIn.Span = d.reads(d.laneMask(isa.VCC))
	}
	if op.accumulates {
		d.Operands = append(d.Operands, isa.Operand{Kind: isa.Register, Span: dst})
	}
	if op.shifts && len(d.Operands) > 0 {
		d.ShiftAmount = d.Operands[0].Span
	}
	if d.Is(isa.WideMultiplyAdd) && len(d.Operands) == 3 && d.Operands[2].First.IsVector() {
		d.Accumulator = d.Operands[2].Span
	}
	sources := make([]wideSource, len(op.signature)-1)
	for i := range sources {
		sources[i] = d.wideSource(valueType(op.signature[i+1]))
	}
	return func(w *wave) {
		none := simd.Pair{Low: &zeros, High: &zeros}
		in, lanes := [3]simd.Pair{none, none, none}, w.exec()
		for i := range sources {
			in[i] = w.fetchWide(&sources[i], &w.wideTmp[i])
		}
		if whole == nil {
			out := simd.Pair{Low: w.vector(dst.First), High: w.vector(dst.End() - 1)}
			w.setScalar(maskOut, op.byLane(out, in[0], in[1], in[2], lanes, w.scalar(maskIn)))
			return
		}
		out := simd.Pair{Low: &w.wideTmp[3][0], High: &w.wideTmp[3][1]}
		w.setScalar(maskOut, whole(out, in[0], in[1], in[2])&lanes)
		w.setLanes(dst.End()-1, out.High, lanes)
		w.setLanes(dst.First, out.Low, lanes)
	}
}
