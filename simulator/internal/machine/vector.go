package machine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
	"rules_rocm/simulator/internal/simd"
)

// A laneOp computes each lane from the same lane of up to three words.
type laneOp struct {
	// signature is the result's valueType, then each source's.
	signature string
	do        func(d, a, b, c *vec)
	traits    isa.Traits
	// accumulates takes the destination as its last source.
	accumulates bool
	// keepsHalf leaves the other half of a 16-bit destination alone on every target.
	keepsHalf bool
}

func (op laneOp) with(traits isa.Traits) laneOp { op.traits |= traits; return op }
func (op laneOp) accumulating() laneOp          { op.accumulates = true; return op }
func (op laneOp) keepingHalf() laneOp           { op.keepsHalf = true; return op }

func perLane(signature string, f func(a, b, c uint32) uint32) laneOp {
	return laneOp{signature: signature, do: func(d, a, b, c *vec) {
		for i := range d {
			d[i] = f(a[i], b[i], c[i])
		}
	}}
}

// aliases maps other spellings, most of them RDNA's, to the name in the tables.
var aliases = map[string]string{
	"add_nc_u32": "add_u32", "sub_nc_u32": "sub_u32", "subrev_nc_u32": "subrev_u32",
	"add_nc_i32": "add_i32", "sub_nc_i32": "sub_i32",
	"add_nc_u16": "add_u16", "sub_nc_u16": "sub_u16", "add_nc_i16": "add_i16", "sub_nc_i16": "sub_i16",
	"add_co_ci_u32": "addc_co_u32", "sub_co_ci_u32": "subb_co_u32", "subrev_co_ci_u32": "subbrev_co_u32",
	"accvgpr_read_b32": "mov_b32", "accvgpr_write_b32": "mov_b32", "accvgpr_mov_b32": "mov_b32",
	"madmk_f32": "mad_f32", "madak_f32": "mad_f32", "fmamk_f32": "fma_f32", "fmaak_f32": "fma_f32",
	"fmamk_f16": "fma_f16", "fmaak_f16": "fma_f16", "rcp_iflag_f32": "rcp_f32",
}

func (d *decoder) vector() func(*wave) {
	name := strings.TrimPrefix(d.name, "v_")
	if alias, ok := aliases[name]; ok {
		name = alias
	}
	d.Unit = isa.VALU
	if op, ok := findLaneOp(name); ok {
		return d.laneWise(name, op).run
	}
	if op, ok := wideOps[name]; ok {
		return d.wide(op, wholeWideOps[name])
	}
	if op, ok := carryOps[name]; ok {
		return d.carry(op)
	}
	switch verb, rest, _ := strings.Cut(name, "_"); {
	case verb == "nop":
		return func(*wave) {}
	case verb == "mfma":
		return d.matrixMultiply()
	case verb == "wmma":
		return d.waveMatrixMultiply()
	case verb == "s":
		return d.scalarFloat(rest)
	case strings.HasPrefix(rest, "i32_iu"):
		return d.mixedSignDot(verb)
	case verb == "cmp" || verb == "cmpx":
		return d.vectorCompare(rest, verb == "cmpx")
	case verb == "cndmask":
		return d.selectByMask(rest)
	case verb == "pk":
		return d.packed(rest)
	case verb == "fma" && strings.HasPrefix(rest, "mix"):
		return d.mixedFMA(rest)
	case verb == "cvt":
		return d.convertFloat8(rest)
	case strings.HasPrefix(verb, "bitop3"):
		return d.truthTable(rest)
	}
	return d.acrossLanes(name)
}

// findLaneOp prefers the host's vector code to the tables' plain Go.
func findLaneOp(name string) (laneOp, bool) {
	op, ok := integerOps[name]
	if !ok {
		op, ok = floatOps[name]
	}
	if fast := simd.Instructions[name]; fast != nil {
		op.do = fast
	}
	return op, ok
}

// wholeWave returns the function of an instruction, for use as a step of another.
func wholeWave(name string) func(d, a, b, c *vec) {
	op, _ := findLaneOp(name)
	return op.do
}

var addWords, andWords, orWords, xorWords = wholeWave("add_u32"), wholeWave("and_b32"), wholeWave("or_b32"), wholeWave("xor_b32")

// A laneInst is a laneOp with its operands and modifiers.
type laneInst struct {
	do      func(d, a, b, c *vec)
	sources []source
	dpp     *dppControl
	result  result
}

// A result says how computed values reach their register.
type result struct {
	reg   isa.Reg
	t     valueType
	clamp bool
	// field is where the value goes. The rest of the register is kept, or else cleared below the
	// field, and cleared or sign-extended above it.
	field      field
	keep, sext bool
}

func (d *decoder) laneWise(name string, op laneOp) *laneInst {
	clamp := d.Flag("clamp")
	if t := valueType(op.signature[0]); clamp && t != single && t != half {
		saturating, ok := integerOps[name+" clamp"]
		if !ok {
			d.refuse(errors.New("the simulator does not support clamp here"))
		}
		op.do, clamp = saturating.do, false
	}
	d.Traits |= op.traits
	dst := d.destination()
	in := &laneInst{do: op.do, result: result{reg: dst.First, t: valueType(op.signature[0]), clamp: clamp}}
	in.sources = make([]source, len(op.signature)-1)
	halves := d.List("op_sel", 0)
	for i := range in.sources {
		t, o := valueType(op.signature[i+1]), isa.Operand{Kind: isa.Register, Span: dst}
		if !op.accumulates || i < len(in.sources)-1 {
			o = d.next()
		}
		in.sources[i] = d.source(o, t, 0)
		d.selectField(&in.sources[i], i, halves)
	}
	if d.Is(isa.Dot) {
		d.Factors, d.Accumulator = [2]isa.Span{in.sources[0].Span, in.sources[1].Span}, in.sources[2].Span
		if halves != [4]uint8{} {
			d.refuse(errUnknown)
		}
	}
	d.placeResult(&in.result, dst.IsHigh() || halves[len(in.sources)] != 0, op.keepsHalf)
	in.dpp = d.dppControl(dst)
	return in
}

// selectField narrows the ith source to what SDWA or op_sel, given as halves, chooses.
func (d *decoder) selectField(s *source, i int, halves [4]uint8) {
	if halves[i] != 0 {
		s.field = highHalf
	} else if d.Suffix == "sdwa" {
		name, _ := d.Take(fmt.Sprintf("src%d_sel", i))
		s.field = sdwaFields[name]
	}
}

func (d *decoder) placeResult(r *result, high, keepsHalf bool) {
	if d.Suffix == "sdwa" {
		name, _ := d.Take("dst_sel")
		unused, _ := d.Take("dst_unused")
		if r.field = sdwaFields[name]; r.field.width != 0 {
			r.keep, r.sext = unused == "UNUSED_PRESERVE", unused == "UNUSED_SEXT"
			d.Traits |= isa.ShiftsResult
		} else if r.t.isNarrow() {
			r.field = lowHalf
		}
	} else if r.t.isNarrow() {
		r.field, r.keep = lowHalf, keepsHalf || d.target.KeepsHalves
		if high {
			r.field, r.keep = highHalf, true
			d.Traits |= isa.ShiftsResult
		}
	}
	if r.keep {
		kept := isa.One(r.reg)
		if d.Writes[len(d.Writes)-1].Skips != 0 {
			kept.Skips = isa.BothHalves // The hardware writes the one half without reading the other.
		}
		d.reads(kept)
	}
}

func (in *laneInst) run(w *wave) {
	lanes, out := w.exec(), &w.tmp[3]
	r := &in.result
	direct := lanes == w.allLanes && in.dpp == nil && r.field.width == 0
	if direct {
		out = w.vector(r.reg)
	}
	lanes = in.compute(w, out, lanes)
	if !direct {
		w.place(r, out, lanes)
	}
}

// compute fills out, and returns which of the lanes are to be written.
func (in *laneInst) compute(w *wave, out *vec, lanes uint64) uint64 {
	var values [3]*vec
	for i := range values {
		if i == 0 && in.dpp != nil {
			values[0], lanes = in.dpp.fetch(w, &in.sources[0], lanes)
		} else if i < len(in.sources) {
			values[i] = w.fetch(&in.sources[i], &w.tmp[i])
		} else {
			values[i] = values[0]
		}
	}
	in.do(out, values[0], values[1], values[2])
	if r := &in.result; r.t == single || r.t == half {
		w.finishFloats(r, out, lanes)
	}
	return lanes
}

// finishFloats applies the clamp modifier and the MODE register.
func (w *wave) finishFloats(r *result, values *vec, lanes uint64) {
	unit := func(f float32) float32 { return minimum(maximum(f, 0), 1) }
	switch {
	case r.clamp && r.t == half:
		for i, x := range values {
			values[i] = number.ToHalf(unit(number.FromHalf(x)))
		}
	case r.clamp:
		for i, x := range values {
			values[i] = math.Float32bits(unit(math.Float32frombits(x)))
		}
	case r.t == half && w.mode&modeSaturate != 0:
		for lane := range each(lanes) {
			if values[lane]&0x7fff == 0x7c00 {
				w.fail(errors.New("the simulator does not support an infinite f16 result while MODE.FP16_OVFL is set"))
			}
		}
	}
	if r.t == single && w.flushesSingles() {
		for i, x := range values {
			values[i] = flushed(x)
		}
	}
}

func (w *wave) place(r *result, values *vec, lanes uint64) {
	if r.field.width != 0 {
		old, mask, above := w.vector(r.reg), r.field.mask(), 32-r.field.width-r.field.shift
		for i, x := range values {
			x = x << r.field.shift & mask
			if r.keep {
				x |= old[i] &^ mask
			} else if r.sext {
				x = uint32(int32(x<<above) >> above)
			}
			values[i] = x
		}
	}
	w.setLanes(r.reg, values, lanes)
}

func (d *decoder) laneMaskSource() scalar {
	others := d.Reads
	mask := d.scalarSource(long)
	if !slices.ContainsFunc(others, mask.Overlaps) {
		d.LaneMask = mask.Span
	}
	return mask
}

func (d *decoder) selectByMask(typeName string) func(*wave) {
	op := laneOp{signature: "iii"}
	if typeName == "b16" {
		op.signature = "sss"
	}
	in := d.laneWise("", op)
	mask := d.laneMaskSource()
	return func(w *wave) {
		lanes, out := w.exec(), &w.tmp[3]
		a, b := (*vec)(nil), w.fetch(&in.sources[1], &w.tmp[1])
		if in.dpp != nil {
			a, lanes = in.dpp.fetch(w, &in.sources[0], lanes)
		} else {
			a = w.fetch(&in.sources[0], &w.tmp[0])
		}
		simd.Select(out, a, b, w.scalar(mask))
		w.place(&in.result, out, lanes)
	}
}

// truthTable is v_bitop3, which computes any function of three bits.
func (d *decoder) truthTable(typeName string) func(*wave) {
	table, signature := d.Int("bitop3", 0), "iiii"
	if typeName == "b16" {
		signature = "ssss"
	}
	return d.laneWise("", perLane(signature, func(a, b, c uint32) (r uint32) {
		for row := range 8 {
			// Each source counts as it is where the row has its bit, and inverted where not.
			r |= (a ^ uint32(row>>2&1-1)) & (b ^ uint32(row>>1&1-1)) & (c ^ uint32(row&1-1)) & -uint32(table>>row&1)
		}
		return r
	}).keepingHalf()).run
}

// mixedSignDot decodes v_dot4_i32_iu8 and v_dot8_i32_iu4, whose neg_lo says which factors are signed.
func (d *decoder) mixedSignDot(verb string) func(*wave) {
	size, signed, clamp := map[string]uint64{"dot4": 8, "dot8": 4}[verb], d.List("neg_lo", 0), d.Flag("clamp")
	element := func(factor int, x uint32, at uint64) int64 {
		if signed[factor] != 0 {
			return int64(extract(int64(x), at, size))
		}
		return int64(extract(uint64(x), at, size))
	}
	return d.laneWise("", perLane("iiii", func(a, b, c uint32) uint32 {
		sum := int64(int32(c))
		for at := uint64(0); at < 32; at += size {
			sum += element(0, a, at) * element(1, b, at)
		}
		if clamp {
			return saturate(sum, math.MinInt32, math.MaxInt32)
		}
		return uint32(sum)
	}).with(isa.Dot)).run
}
