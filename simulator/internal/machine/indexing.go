package machine

import (
	"errors"
	"fmt"

	"rules_rocm/simulator/internal/isa"
)

// In gfx9's index mode, M0's low byte is added to the vector registers that these bits of M0 name.
const indexSource, indexDestination, indexModes = 1 << 12, 8 << 12, 15 << 12

// indexOn decodes s_set_gpr_idx_on.
func (d *decoder) indexOn() func(*wave) {
	d.Take("gpr_idx")
	index, modes := d.scalarSource(word), d.encoding[0]<<4&indexModes
	d.writes(isa.One(isa.M0))
	return func(w *wave) {
		w.s[isa.M0] = w.s[isa.M0]&^(indexModes|0xff) | modes | uint32(w.scalar(index))&0xff
		w.indexing = true
	}
}

// indexed returns what a vector instruction comes to in index mode, so that the checks see the registers that it
// really uses. It returns nil if the wave has failed.
func (w *wave) indexed(in *inst) *slot {
	syntax, m0 := isa.Parse(in.Text), w.s[isa.M0]
	if in.Name != "v_mov_b32" || syntax.Suffix != "e32" || !syntax.Operands[1].First.IsVector() {
		w.fail(errors.New("the simulator supports only a move between vector registers in index mode"))
		return nil
	}
	shifted := func(operand int, mode uint32) isa.Reg {
		return syntax.Operands[operand].First + isa.Reg(m0&0xff*min(1, m0&mode))
	}
	to, from := shifted(0, indexDestination), shifted(1, indexSource)
	if max(to, from) >= isa.A0 {
		w.stop(Descriptor, "index %d leaves the vector registers", m0&0xff)
		return nil
	}
	const move = 0x7e000200
	s := &slot{inst: new(inst)}
	decode(s.inst, w.target, isa.Encoding{move | uint32(to-isa.V0)<<17 | uint32(from)}, fmt.Sprintf("v_mov_b32_e32 %v, %v", to, from))
	return s
}
