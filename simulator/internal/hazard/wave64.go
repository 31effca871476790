package hazard

import (
	"fmt"
	"slices"

	"rules_rocm/simulator/internal/isa"
)

// maskWrites is a hazard of RDNA 3's waves of 64. If the scalar unit writes the registers that the vector
// unit has just read as a lane mask, it may then read their old value.
type maskWrites struct {
	// mask is the last one read, until the vector unit uses another scalar value.
	mask    isa.Span
	written registerSet
}

func (m *maskWrites) issue(in *isa.Inst) (problem string) {
	switch {
	case in.Drains&isa.ScalarUnitResults != 0:
		*m = maskWrites{}
	case isVector(in):
		isScalar := func(s isa.Span) bool { return s.First < isa.Exec }
		if in.LaneMask.Count > 0 || in.Is(isa.HasLiteral) || slices.ContainsFunc(in.Reads, isScalar) || slices.ContainsFunc(in.Writes, isScalar) {
			m.mask = in.LaneMask
		}
	case in.Unit == isa.SALU:
		for _, span := range in.Reads {
			if m.written.meets(setOf(span)) {
				problem = fmt.Sprintf("reading %v needs sa_sdst(0): it was written after the vector unit had read it as a lane mask", span.First)
				m.written = registerSet{}
			}
		}
		for _, span := range in.Writes {
			m.written = m.written.or(setOf(span).and(setOf(m.mask)))
		}
	}
	return problem
}

// forwarding is another hazard of those waves. An instruction may get a wrong value if it reads two fresh results, between
// which the scalar unit wrote EXEC.
type forwarding struct {
	// recent is the vector unit's last instructions, newest first, as far back as the hazard reaches.
	recent [8]struct {
		*isa.Inst
		// execWrites is how many had come before it.
		execWrites int
	}
	execWrites int
}

func (f *forwarding) issue(in *isa.Inst) (problem string) {
	switch {
	case settlesVectors(in):
		*f = forwarding{}
	case in.Unit == isa.SALU && touches(in.Writes, isa.Span{First: isa.Exec, Count: 2}):
		f.execWrites++
	case isVector(in):
		problem = f.check(in)
		copy(f.recent[1:], f.recent[:])
		f.recent[0].Inst, f.recent[0].execWrites = in, f.execWrites
	}
	return problem
}

func (f *forwarding) check(in *isa.Inst) string {
	const mostAfter, mostBetween = 4, 2
	if oldest := f.recent[len(f.recent)-1]; oldest.execWrites == f.execWrites {
		return ""
	}
	var ages []int
	for _, source := range in.Reads {
		for age, earlier := range f.recent {
			if earlier.Inst != nil && source.First.IsVector() && touches(earlier.Writes, source) {
				ages = append(ages, age)
				break
			}
		}
	}
	slices.Sort(ages)
	for _, age := range ages {
		if newer, older := f.recent[ages[0]], f.recent[age]; older.execWrites != newer.execWrites {
			if ages[0] > mostAfter || age-ages[0]-1 > mostBetween {
				break
			}
			return fmt.Sprintf("reading the results of `%s` and `%s`, with a write of EXEC between them, needs va_vdst(0)", older.Text, newer.Text)
		}
	}
	return ""
}
