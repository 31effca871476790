package machine

import (
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// packed decodes v_pk_*, which apply an operation to two halves of a register or of a pair.
func (d *decoder) packed(name string) func(*wave) {
	dst := d.destination()
	if name == "fmac_f16" {
		name, d.Operands = "fma_f16", append(d.Operands, isa.Operand{Kind: isa.Register, Span: dst})
	}
	op, ok := findLaneOp(name)
	if !ok {
		return nil
	}
	t := valueType(op.signature[0])
	clamp := d.Flag("clamp")
	if clamp && t == short {
		if op, ok = integerOps[name+" clamp"]; !ok {
			return nil
		}
	}
	selects := [2][4]uint8{d.List("op_sel", 0), d.List("op_sel_hi", 1)}
	negates := [2][4]uint8{d.List("neg_lo", 0), d.List("neg_hi", 0)}
	var parts [2]laneInst
	for p := range parts {
		parts[p] = laneInst{do: op.do, result: result{t: t, clamp: clamp}}
		for i, o := range d.Operands {
			if name == "mov_b32" && i != p {
				continue // Each half of v_pk_mov_b32 has its own source, chosen by op_sel.
			}
			chosen := selects[p][i]
			if name == "mov_b32" {
				chosen = selects[0][i]
			}
			o.Neg = negates[p][i] != 0
			parts[p].sources = append(parts[p].sources, d.packedSource(o, t, int(chosen)))
		}
	}
	d.Operands = nil
	return func(w *wave) {
		lanes, low, high := w.exec(), &w.tmp[3], &w.tmp[4]
		parts[0].compute(w, low, lanes)
		parts[1].compute(w, high, lanes)
		if t.isNarrow() {
			for i := range low {
				low[i] = low[i]&0xffff | high[i]<<16
			}
		} else {
			w.setLanes(dst.First+1, high, lanes)
		}
		w.setLanes(dst.First, low, lanes)
	}
}

func (d *decoder) packedSource(o isa.Operand, t valueType, part int) source {
	if !t.isNarrow() {
		return d.source(o, t, part)
	}
	s := d.source(o, t, 0)
	if part == 1 {
		s.field = highHalf
	}
	return s
}

// mixedFMA decodes v_fma_mix*, whose sources are each an f32 or one half of a register.
func (d *decoder) mixedFMA(name string) func(*wave) {
	in := &laneInst{do: floatOps["fma_f32"].do, result: result{reg: d.destination().First, t: single, clamp: d.Flag("clamp")}}
	high, narrow := d.List("op_sel", 0), d.List("op_sel_hi", 0)
	for i := range 3 {
		o := d.next()
		s := d.source(o, single, 0)
		if narrow[i] != 0 {
			s.field, s.widen, s.flushes, s.value = field{16 * high[i], 16}, true, false, uint32(constant(o, half))
		}
		in.sources = append(in.sources, s)
	}
	if name != "mix_f32" {
		in.do = perLane("", func(a, b, c uint32) uint32 { return number.ToHalf(number.FMA(f32(a), f32(b), f32(c))) }).do
		in.result.t = half
		d.placeResult(&in.result, name == "mixhi_f16", true)
	}
	return in.run
}
