package machine

import (
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/matrix"
	"rules_rocm/simulator/internal/simd"
)

func (d *decoder) matrixMultiply() func(*wave) {
	dst := d.destination()
	op, err := matrix.New(d.target, d.name, int(dst.Count), d.Int("cbsz", 0), d.Int("abid", 0), d.Int("blgp", 0))
	if err != nil {
		d.refuse(err)
		return nil
	}
	d.Unit, d.Traits, d.Passes = isa.MFMA, op.Traits, uint8(op.Passes)
	a, b, c := d.reads(d.next().Span), d.reads(d.next().Span), d.next()
	if int(a.Count) != op.InputRegisters || int(b.Count) != op.InputRegisters || c.Kind == isa.Register && !c.First.IsVector() {
		return nil
	}
	d.Factors, d.Accumulator = [2]isa.Span{a, b}, d.reads(c.Span)
	// A constant C is the same in every element, and an f64 element is two registers.
	word := uint32(constant(c, single))
	constants := [2]uint32{word, word}
	if op.Traits == isa.DGEMM {
		constants = [2]uint32{uint32(constant(c, double)), uint32(constant(c, double) >> 32)}
	}
	return matrixRun(op, dst, a, b, c.Span, constants)
}

// A matrixOp is an MFMA or a WMMA.
type matrixOp interface {
	Multiply(d, a, b, c []vec, s *matrix.Scratch)
	Dependents(lanes []uint64, ofA, ofB uint64)
}

// matrixRun works on all lanes, whatever EXEC holds. Without an addend, the registers of C alternate between the constants.
func matrixRun(op matrixOp, dst, a, b, addend isa.Span, constants [2]uint32) func(*wave) {
	return func(w *wave) {
		sums := w.vectors(addend)
		if addend.Count == 0 {
			sums = w.constantSums[:dst.Count]
			for r := range sums {
				simd.Fill(&sums[r], constants[r%2])
			}
		}
		op.Multiply(w.vectors(dst), w.vectors(a), w.vectors(b), sums, &w.matrixScratch)
		w.mfmas++
		if w.checked {
			w.spreadThroughMatrix(op, dst, a, b, addend)
		}
	}
}

// spreadThroughMatrix marks as undefined the rows, columns and elements that have an undefined input.
func (w *wave) spreadThroughMatrix(op matrixOp, dst, a, b, c isa.Span) {
	ofA, ofB := w.undefinedLanes(a), w.undefinedLanes(b)
	if ofA|ofB|w.undefinedLanes(c) == 0 {
		clear(w.undefined[dst.First:dst.End()])
		return
	}
	masks := &w.matrixMasks
	op.Dependents(masks[:dst.Count], ofA, ofB)
	for i := range isa.Reg(c.Count) {
		masks[i] |= w.undefined[c.First+i]
	}
	for i := range isa.Reg(dst.Count) {
		w.setUndefined(dst.First+i, masks[i])
	}
}
