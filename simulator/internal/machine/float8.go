package machine

import (
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// convertFloat8 decodes the conversions between f32 and the 8-bit floats.
func (d *decoder) convertFloat8(name string) func(*wave) {
	formatName := "fp8"
	if strings.Contains(name, "bf8") {
		formatName = "bf8"
	}
	format := number.Float8Named(formatName, d.target.OCP)
	widen := func(shift int) laneOp {
		return perLane("fi", func(a, _, _ uint32) uint32 { return b32(format.Values[uint8(a>>shift)]) })
	}
	switch strings.Replace(name, formatName, "8", 1) {
	case "f32_8":
		if d.Suffix == "e32" {
			d.Traits |= isa.WidensFloat8Plainly
		}
		return d.laneWise(name, widen(8*d.Int("byte_sel", 0))).run
	case "pk_f32_8":
		first, second := d.laneWise(name, widen(0)), widen(8).do
		return func(w *wave) {
			lanes, a := w.exec(), w.fetch(&first.sources[0], &w.tmp[0])
			first.do(&w.tmp[3], a, a, a)
			second(&w.tmp[4], a, a, a)
			w.setLanes(first.result.reg, &w.tmp[3], lanes)
			w.setLanes(first.result.reg+1, &w.tmp[4], lanes)
		}
	case "pk_8_f32":
		place := field{16 * d.List("op_sel", 0)[2], 16}
		return d.narrowToFloat8(single, place, func(a, b uint32, saturate bool) uint32 {
			return format.Nearest(f32(a), saturate) | format.Nearest(f32(b), saturate)<<8
		})
	case "sr_8_f32":
		selects := d.List("op_sel", 0)
		return d.narrowToFloat8(word, field{8*selects[2] + 16*selects[3] + 8*uint8(d.Int("byte_sel", 0)), 8}, func(a, random uint32, saturate bool) uint32 {
			return format.Stochastic(f32(a), random, saturate)
		})
	}
	return nil
}

func (d *decoder) narrowToFloat8(second valueType, place field, convert func(a, b uint32, saturate bool) uint32) func(*wave) {
	out := result{reg: d.reads(d.destination()).First, field: place, keep: true}
	a, b := d.source(d.next(), single, 0), d.source(d.next(), second, 0)
	if place.shift != 0 {
		d.Traits |= isa.ShiftsResult
	}
	return func(w *wave) {
		x, y, codes := w.fetch(&a, &w.tmp[0]), w.fetch(&b, &w.tmp[1]), &w.tmp[3]
		for lane := range each(w.exec()) {
			codes[lane] = convert(x[lane], y[lane], w.mode&modeSaturate != 0)
		}
		w.place(&out, codes, w.exec())
	}
}
