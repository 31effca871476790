package machine

import (
	"cmp"

	"rules_rocm/simulator/internal/isa"
)

// scalarFloat decodes floating-point arithmetic on scalar registers, which is the vector operation in one lane.
func (d *decoder) scalarFloat(name string) func(*wave) {
	readsHigh := name == "cvt_hi_f32_f16"
	if readsHigh {
		name = "cvt_f32_f16"
	}
	op, ok := floatOps[cmp.Or(aliases[name], name)]
	if !ok {
		return nil
	}
	d.Traits |= op.traits
	dst := d.destination()
	if op.accumulates {
		d.Operands = append(d.Operands, isa.Operand{Kind: isa.Register, Span: dst})
	}
	in := &laneInst{do: op.do, result: result{t: valueType(op.signature[0]), clamp: d.Flag("clamp")}}
	for _, t := range op.signature[1:] {
		in.sources = append(in.sources, d.source(d.next(), valueType(t), 0))
	}
	if readsHigh {
		in.sources[0].field = highHalf
	}
	mask := uint32(1<<32 - 1)
	if in.result.t.isNarrow() {
		mask = lowHalf.mask()
	}
	return func(w *wave) {
		in.compute(w, &w.tmp[3], 1)
		w.setScalar(dst, uint64(w.tmp[3][0]&mask))
	}
}
