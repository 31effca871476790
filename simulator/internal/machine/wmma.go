package machine

import (
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/matrix"
)

func (d *decoder) waveMatrixMultiply() func(*wave) {
	var options matrix.WMMAOptions
	if strings.HasSuffix(d.name, "_iu8") {
		signed := d.List("neg_lo", 0)
		options.Signed, options.Clamp = [2]bool{signed[0] != 0, signed[1] != 0}, d.Flag("clamp")
	}
	options.High = d.List("op_sel", 0)[2] != 0
	op, err := matrix.NewWMMA(d.target, d.name, options)
	if err != nil {
		d.refuse(err)
		return nil
	}
	d.Unit = isa.MFMA
	dst, a, b, c := d.destination(), d.reads(d.next().Span), d.reads(d.next().Span), d.next()
	if int(dst.Count) != op.OutputRegisters || int(a.Count) != op.InputRegisters || c.Kind == isa.Register && !c.First.IsVector() {
		return nil
	}
	d.Factors, d.Accumulator = [2]isa.Span{a, b}, d.reads(c.Span)
	word := uint32(constant(c, single))
	if strings.HasPrefix(d.name, "v_wmma_f16") {
		word = uint32(constant(c, half)) & 0xffff * 0x10001
	} else if strings.HasPrefix(d.name, "v_wmma_bf16") {
		word = word >> 16 * 0x10001
	}
	multiply := matrixRun(op, dst, a, b, c.Span, [2]uint32{word, word})
	if !d.target.RepeatsFactors {
		return multiply
	}
	return func(w *wave) {
		if w.checked {
			w.requireRepeated(a)
			w.requireRepeated(b)
		}
		multiply(w)
	}
}

// requireRepeated checks that both halves of the wave hold the same values. An undefined one is
// no finding here, since it makes its row or column of the result undefined.
func (w *wave) requireRepeated(factor isa.Span) {
	const half = 16
	undefined := w.undefinedLanes(factor)
	for r := factor.First; r < factor.End(); r++ {
		v := w.vector(r)
		if [half]uint32(v[:]) == [half]uint32(v[half:]) {
			continue
		}
		for lane := range half {
			if v[lane] != v[lane+half] && (undefined|undefined>>half)>>lane&1 == 0 {
				w.report(WholeWave, "both halves of the wave must hold the same factors, and lanes %d and %d of %v differ", lane, lane+half, r)
				return
			}
		}
	}
}
