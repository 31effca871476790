package hazard

import (
	"fmt"
	"slices"

	"rules_rocm/simulator/internal/isa"
)

// A Scoreboard follows one wave through the hazards that no count of wait states ends. They stand until a
// certain kind of instruction has run, however far on that is.
type Scoreboard struct {
	rules []standingRule
	// last is the previous instruction, and lastVector the previous one of the vector unit.
	last, lastVector *isa.Inst
	// execCompare is a v_cmpx that nothing but v_nop has followed in the vector unit.
	execCompare *isa.Inst
	// transcendentals are the last two, newest first.
	transcendentals [2]agedInst
	released        bool
	scalars         scalarWrites
	masks           maskWrites
	forwarding      forwarding
}

// An agedInst is an instruction and how many others the vector unit has run since.
type agedInst struct {
	*isa.Inst
	age int
}

// A standingRule takes note of the next instruction, and returns what is wrong with it, or "".
type standingRule func(*Scoreboard, *isa.Inst) string

var standingRules = [isa.Hazards]standingRule{
	isa.TranscendentalThenVector:   (*Scoreboard).transcendentalThenVector,
	isa.WMMAThenWMMA:               (*Scoreboard).wmmaThenWMMA,
	isa.CompareExecThenLaneSwap:    (*Scoreboard).compareExecThenLaneSwap,
	isa.AnythingThenRelease:        (*Scoreboard).release,
	isa.ScalarWriteAfterVectorRead: func(s *Scoreboard, in *isa.Inst) string { return s.scalars.issue(in) },
	isa.MaskReadThenScalarWrite:    func(s *Scoreboard, in *isa.Inst) string { return s.masks.issue(in) },
	isa.ResultsAcrossExecWrite:     func(s *Scoreboard, in *isa.Inst) string { return s.forwarding.issue(in) },
}

// NewScoreboard returns the state of a wave that has yet to start. It may be copied.
func NewScoreboard(t *isa.Target) (s Scoreboard) {
	s.scalars.idleToForget = t.Lanes / 8
	for _, h := range t.Hazards {
		if rule := standingRules[h]; rule != nil {
			s.rules = append(s.rules, rule)
		}
	}
	return s
}

// IsNeeded reports whether the target has any such hazard.
func (s *Scoreboard) IsNeeded() bool { return len(s.rules) > 0 }

// Issue takes note of the wave's next instruction, and reports each thing that is wrong with it.
func (s *Scoreboard) Issue(in *isa.Inst, report func(problem string)) {
	for _, rule := range s.rules {
		if problem := rule(s, in); problem != "" {
			report(problem)
		}
	}
	s.last = in
	if isVector(in) {
		s.lastVector = in
	}
}

func isVector(in *isa.Inst) bool { return in.Unit == isa.VALU || in.Unit == isa.MFMA }

// settlesVectors reports whether an instruction waits for all the vector unit's results.
func settlesVectors(in *isa.Inst) bool {
	return in.Unit == isa.VMEM || in.Unit == isa.LDS || in.Drains&isa.VectorResults != 0
}

func (s *Scoreboard) transcendentalThenVector(in *isa.Inst) (problem string) {
	const vectorsBetween = 6
	if settlesVectors(in) {
		s.transcendentals = [2]agedInst{}
	}
	if !isVector(in) {
		return ""
	}
	for i := range s.transcendentals {
		t := &s.transcendentals[i]
		if t.Inst != nil && t.age < vectorsBetween && touches(in.Reads, t.Writes[0]) {
			problem = fmt.Sprintf("reading a transcendental result needs va_vdst(0) or %d vector instructions after `%s`, and has %d", vectorsBetween, t.Text, t.age)
		}
		t.age++
	}
	if in.Is(isa.Transcendental) {
		s.transcendentals = [2]agedInst{{Inst: in}, s.transcendentals[0]}
	}
	return problem
}

func (s *Scoreboard) wmmaThenWMMA(in *isa.Inst) string {
	if first := s.lastVector; in.Unit == isa.MFMA && first != nil && first.Unit == isa.MFMA && touches(in.Factors[:], first.Writes[0]) {
		return fmt.Sprintf("multiplying a matrix result needs v_nop or another vector instruction after `%s`", first.Text)
	}
	return ""
}

func (s *Scoreboard) compareExecThenLaneSwap(in *isa.Inst) (problem string) {
	if !isVector(in) || in.Name == "v_nop" {
		return ""
	}
	if s.execCompare != nil && in.Is(isa.SwapsLanes) {
		problem = fmt.Sprintf("swapping lanes needs a vector instruction other than v_nop after `%s`", s.execCompare.Text)
	}
	s.execCompare = nil
	if in.Is(isa.ComparesToExec) {
		s.execCompare = in
	}
	return problem
}

func (s *Scoreboard) release(in *isa.Inst) string {
	if in.Is(isa.Releases) {
		s.released = true
		if s.last == nil || s.last.Name != "s_nop" {
			return "giving the vector registers back needs an s_nop just before"
		}
	}
	inVectorFile := func(span isa.Span) bool { return span.First.IsVector() }
	if s.released && (slices.ContainsFunc(in.Reads, inVectorFile) || slices.ContainsFunc(in.Writes, inVectorFile)) {
		return "the wave has given its vector registers back"
	}
	return ""
}
