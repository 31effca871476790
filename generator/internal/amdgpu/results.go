package amdgpu

import "slices"

// RDNA interlocks its registers, but for two cases in which an instruction must wait for an arithmetic result.

// results is a set of the kinds of result that a wave can wait for.
type results int32

const (
	scalarUnitResults results = 1 << iota
	vccResults                // of vector instructions, as are the next two
	scalarResults
	vectorResults
)

func (r results) String() (fields string) {
	for bit, field := range []string{"sa_sdst", "va_vcc", "va_sdst", "va_vdst"} {
		if r&(1<<bit) != 0 {
			fields += " depctr_" + field + "(0)"
		}
	}
	return fields
}

func awaitResults(k *Kernel) error {
	if k.arch.Has(missesTranscendentalResults) {
		rewriteForward(k, lateResults.join, lateResults.step)
	}
	if k.arch.Has(missesScalarResults) {
		rewriteForward(k, scalarWrites.join, scalarWrites.step)
	}
	return nil
}

func appendAwaited(out []instruction, wanted results, in *instruction) []instruction {
	if wanted != 0 {
		out = append(out, instruction{op: opAwaitResults, number: int32(wanted)})
	}
	return append(out, *in)
}

func (op *Op) usesVectorUnit() bool { return op.unit == unitVector || op.unit == unitMatrix }

// lateResult is that of a transcendental instruction, with counts of the instructions since.
type lateResult struct {
	registers                span
	vectors, transcendentals int
}

func (r lateResult) hasArrived() bool { return r.vectors > 5 || r.transcendentals > 1 }

type lateResults []lateResult

func (l lateResults) join(other lateResults) (lateResults, bool) {
	before := len(l)
	for _, r := range other {
		if !slices.Contains(l, r) {
			l = append(l, r)
		}
	}
	return l, len(l) > before
}

func (l lateResults) step(in *instruction, out []instruction) (lateResults, []instruction) {
	if in.op.unit == unitBuffer || in.op.unit == unitLDS {
		return nil, append(out, *in) // these wait for every vector result
	}
	if !in.op.usesVectorUnit() {
		return l, append(out, *in)
	}
	var wanted results
	if slices.ContainsFunc(l, func(r lateResult) bool { return touches(in.reads(), r.registers) }) {
		l, wanted = nil, vectorResults
	}
	for i := range l {
		l[i].vectors++
		if in.op.has(transcendental) {
			l[i].transcendentals++
		}
	}
	if l = slices.DeleteFunc(l, lateResult.hasArrived); in.op.has(transcendental) {
		l = append(l, lateResult{registers: in.operand(roleResult).span()})
	}
	return l, appendAwaited(out, wanted, in)
}

// scalarWrites follows the scalar registers and VCC. Once a vector instruction has read one of an
// aligned pair, a write to either must be waited for.
type scalarWrites struct {
	watched [(vccIndex + 2) / 2]bool
	pending [vccIndex + 2]results
}

func (s scalarWrites) join(other scalarWrites) (scalarWrites, bool) {
	before := s
	for r := range s.pending {
		s.watched[r/2] = s.watched[r/2] || other.watched[r/2]
		s.pending[r] |= other.pending[r]
	}
	return s, s != before
}

func (s scalarWrites) step(in *instruction, out []instruction) (scalarWrites, []instruction) {
	if in.op.unit == unitScalarMemory || in.operand(roleDescriptor).Valid() {
		clear(s.pending[:]) // these wait for every scalar result
	}
	isVector := in.op.usesVectorUnit()
	if !isVector && in.op.unit != unitScalar {
		return s, append(out, *in)
	}
	each := func(operands []Operand, visit func(register int)) {
		for _, o := range operands {
			for r := int(o.value); o.isScalar() && r < min(int(o.value)+o.Len(), len(s.pending)); r++ {
				visit(r)
			}
		}
	}
	var wanted results
	each(in.reads(), func(r int) {
		if isVector {
			s.watched[r/2] = true
		} else {
			s.pending[r] &= scalarUnitResults // the scalar unit waits for the vector unit by itself
		}
		wanted |= s.pending[r]
	})
	for r := 0; wanted != 0 && r < len(s.pending); r++ {
		s.pending[r] &^= wanted
	}
	each(in.writes(), func(r int) {
		switch {
		case !s.watched[r/2]:
		case !isVector:
			s.pending[r] |= scalarUnitResults
		case r >= vccIndex:
			s.pending[r] |= vccResults
		default:
			s.pending[r] |= scalarResults
		}
	})
	return s, appendAwaited(out, wanted, in)
}
