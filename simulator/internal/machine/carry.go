package machine

import "rules_rocm/simulator/internal/simd"

// A carryOp adds or subtracts 32-bit integers, and writes the carries to a lane mask.
type carryOp struct{ subtracts, reversed, carriesIn bool }

var carryOps = map[string]carryOp{
	"add_co_u32":     {},
	"sub_co_u32":     {subtracts: true},
	"subrev_co_u32":  {subtracts: true, reversed: true},
	"addc_co_u32":    {carriesIn: true},
	"subb_co_u32":    {subtracts: true, carriesIn: true},
	"subbrev_co_u32": {subtracts: true, reversed: true, carriesIn: true},
}

func (d *decoder) carry(op carryOp) func(*wave) {
	out, carryOut := result{reg: d.destination().First}, d.destination()
	d.placeResult(&out, false, false)
	var sources [2]source
	for i := range sources {
		sources[i] = d.source(d.next(), word, 0)
		d.selectField(&sources[i], i, [4]uint8{})
	}
	if op.reversed {
		sources[0], sources[1] = sources[1], sources[0]
	}
	var carryIn scalar
	if op.carriesIn {
		carryIn = d.laneMaskSource()
	}
	// To subtract is to add the complement, with a borrow as the complement of a carry.
	flip := -bit(op.subtracts)
	return func(w *wave) {
		a, b, sums := w.fetch(&sources[0], &w.tmp[0]), w.fetch(&sources[1], &w.tmp[1]), &w.tmp[3]
		lanes, carries := w.exec(), simd.Add(sums, a, b, w.scalar(carryIn)^flip, uint32(flip))^flip
		w.place(&out, sums, lanes)
		w.setScalar(carryOut, carries&lanes)
	}
}
