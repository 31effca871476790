package hazard

import (
	"fmt"

	"rules_rocm/simulator/internal/isa"
)

// scalarWrites is RDNA 4's hazard. Once the vector unit has read a pair of scalar registers, the hardware
// may miss that a later write to the pair is still on its way, and an arithmetic instruction gets the old value.
type scalarWrites struct {
	// readPairs has a bit for each pair that the vector unit has read.
	readPairs uint64
	// The registers whose last write, by the one unit or the other, may be on its way.
	byScalarUnit, byVectorUnit registerSet
	// idleLDS counts the ds_nops in a row, of which idleToForget make the hardware forget its reads.
	idleLDS, idleToForget int
}

// A registerSet has a bit for each scalar register below M0.
type registerSet [2]uint64

var vccSet = registerSet{1: 3 << (isa.VCC - 64)}

func setOf(s isa.Span) (set registerSet) {
	for r := s.First; r < min(s.End(), isa.M0); r++ {
		set[r/64] |= 1 << (r % 64)
	}
	return set
}

func (s registerSet) and(t registerSet) registerSet { return registerSet{s[0] & t[0], s[1] & t[1]} }
func (s registerSet) or(t registerSet) registerSet  { return registerSet{s[0] | t[0], s[1] | t[1]} }
func (s registerSet) without(t registerSet) registerSet {
	return registerSet{s[0] &^ t[0], s[1] &^ t[1]}
}
func (s registerSet) meets(t registerSet) bool { return s.and(t) != registerSet{} }

func (s *scalarWrites) issue(in *isa.Inst) (problem string) {
	if in.Name != "ds_nop" {
		s.idleLDS = 0
	} else if s.idleLDS++; s.idleLDS >= s.idleToForget {
		s.readPairs = 0
	}
	switch {
	case in.Unit == isa.SMEM || in.Is(isa.Buffer):
		s.drain(isa.ScalarUnitResults | isa.VectorUnitScalars | isa.VectorUnitVCC)
		return ""
	case in.Unit == isa.VMEM || in.Unit == isa.LDS:
		return ""
	}
	s.drain(in.Drains)
	for _, span := range in.Reads {
		if span.First >= isa.M0 {
			continue
		}
		if missing := s.read(span, isVector(in)); missing != "" {
			problem = fmt.Sprintf("reading %v needs s_wait_alu %s(0): it was written after the vector unit had read its pair", span.First, missing)
		}
	}
	// LLVM lets a function read its return address with no wait.
	if in.Name == "s_swappc_b64" {
		return problem
	}
	for _, span := range in.Writes {
		if span.First < isa.M0 && s.readPairs>>(span.First/2)&1 != 0 {
			s.write(setOf(span), isVector(in))
		}
	}
	return problem
}

// read returns the counter that should have been waited for, or "".
func (s *scalarWrites) read(span isa.Span, byVectorUnit bool) (missing string) {
	set, fromVectorUnit, counter := setOf(span), isa.VectorUnitScalars, "va_sdst"
	if set.meets(vccSet) {
		fromVectorUnit, counter = isa.VectorUnitVCC, "va_vcc"
	}
	if byVectorUnit {
		s.readPairs |= 1 << (span.First / 2)
	} else {
		s.drain(fromVectorUnit) // The scalar unit does wait for these.
	}
	switch {
	case s.byScalarUnit.meets(set):
		s.drain(isa.ScalarUnitResults)
		return "sa_sdst"
	case s.byVectorUnit.meets(set):
		s.drain(fromVectorUnit)
		return counter
	}
	return ""
}

func (s *scalarWrites) write(set registerSet, byVectorUnit bool) {
	// Writes to VCC are kept in order, so only the last one counts.
	if set.meets(vccSet) {
		s.byScalarUnit, s.byVectorUnit = s.byScalarUnit.without(vccSet), s.byVectorUnit.without(vccSet)
	}
	if byVectorUnit {
		s.byVectorUnit = s.byVectorUnit.or(set)
	} else {
		s.byScalarUnit = s.byScalarUnit.or(set)
	}
}

func (s *scalarWrites) drain(results isa.Results) {
	if results&isa.ScalarUnitResults != 0 {
		s.byScalarUnit = registerSet{}
	}
	if results&isa.VectorUnitScalars != 0 {
		s.byVectorUnit = s.byVectorUnit.and(vccSet)
	}
	if results&isa.VectorUnitVCC != 0 {
		s.byVectorUnit = s.byVectorUnit.without(vccSet)
	}
}
