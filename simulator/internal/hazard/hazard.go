// Package hazard knows what software must put between two instructions where the hardware does not
// interlock, and which instructions a target gets wrong. The figures are those of the instruction set
// manuals as LLVM's hazard recognizer applies them.
package hazard

import (
	"fmt"
	"slices"

	"rules_rocm/simulator/internal/isa"
)

// window is the most wait states that any rule asks for.
const window = 20

// shortWindow is the most that any rule asks for after anything but a matrix instruction.
const shortWindow = 5

// A History is the instructions that a wave issued last.
type History struct {
	recent [32]*isa.Inst
	count  uint
}

// Add records an issued instruction.
func (h *History) Add(in *isa.Inst) {
	h.recent[h.count%uint(len(h.recent))] = in
	h.count++
}

// Check returns what is wrong with issuing next now, or "".
func (h *History) Check(t *isa.Target, next *isa.Inst) string {
	if next.Unit == isa.Control && len(next.Reads) == 0 {
		return ""
	}
	p := pair{t: t, second: next}
	for back, elapsed := uint(1), 0; back <= h.count && elapsed < window; back++ {
		earlier := h.recent[(h.count-back)%uint(len(h.recent))]
		if elapsed < shortWindow || earlier.Unit == isa.MFMA {
			p.first, p.needed = earlier, 0
			if p.apply(); p.needed > elapsed {
				return fmt.Sprintf("%s needs %d wait states after `%s`, and has %d", p.reason, p.needed, earlier.Text, elapsed)
			}
		}
		elapsed += int(earlier.WaitStates)
		p.doubleBetween = p.doubleBetween || earlier.Is(isa.DGEMM)
		p.settledBetween = p.settledBetween || earlier.Unit == isa.VALU || earlier.Is(isa.Waits)
	}
	return ""
}

// CheckReplay is for devices with XNACK, which replay a whole run of adjacent memory instructions
// after a page fault. It returns what is wrong with ending the run with next, or "".
func (h *History) CheckReplay(next *isa.Inst) string {
	if next.Unit != isa.SMEM && next.Unit != isa.VMEM {
		return ""
	}
	for back := uint(1); back <= min(h.count, window); back++ {
		earlier := h.recent[(h.count-back)%uint(len(h.recent))]
		if earlier.Unit != next.Unit {
			break
		}
		for _, written := range next.Writes {
			if touches(earlier.Reads, written) || touches(next.Reads, written) && len(earlier.Writes) > 0 {
				return fmt.Sprintf("it overwrites an operand of the clause that it forms with `%s`, which XNACK may replay", earlier.Text)
			}
		}
	}
	return ""
}

// A pair collects the strictest rule between two instructions.
type pair struct {
	t             *isa.Target
	first, second *isa.Inst
	// doubleBetween says that an f64 matrix instruction was issued between them.
	doubleBetween bool
	// settledBetween says that a vector instruction or a wait was.
	settledBetween bool

	needed int
	reason string
}

func (p *pair) need(applies bool, waitStates int, reason string) {
	if applies && waitStates > p.needed {
		p.needed, p.reason = waitStates, reason
	}
}

func (p *pair) apply() {
	for _, h := range p.t.Hazards {
		if r := &rules[h]; r.after == p.first.Unit && r.apply != nil {
			r.apply(p)
		}
	}
}

func (p *pair) secondIsVector() bool { return p.second.Unit == isa.VALU || p.second.Unit == isa.MFMA }

func (p *pair) overwritesStore() bool {
	return p.secondIsVector() && touches(p.second.Writes, p.first.LateData)
}

func (p *pair) wroteExec() bool { return touches(p.first.Writes, isa.Span{First: isa.Exec, Count: 2}) }

// readsVector and rewritesVector report whether the second instruction uses a vector register that the first wrote.
func (p *pair) readsVector() bool    { return p.wroteVectorOf(p.second.Reads) }
func (p *pair) rewritesVector() bool { return p.wroteVectorOf(p.second.Writes) }

func (p *pair) wroteVectorOf(spans []isa.Span) bool {
	return slices.ContainsFunc(p.first.Writes, func(written isa.Span) bool { return written.First.IsVector() && touches(spans, written) })
}

// readsScalar reports whether the second instruction reads a scalar register that the first wrote.
// The manual exempts a carry-in, though LLVM pads it. AMD's kernels treat v_cndmask's condition as one.
func (p *pair) readsScalar() bool {
	return slices.ContainsFunc(p.first.Writes, func(written isa.Span) bool {
		return !written.First.IsVector() && touches(p.second.Reads, written) && !p.second.LaneMask.Overlaps(written)
	})
}

func touches(spans []isa.Span, s isa.Span) bool {
	for _, t := range spans {
		if t.Overlaps(s) {
			return true
		}
	}
	return false
}
