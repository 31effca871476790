// Package hazard knows how many wait states software must put between two instructions, where
// the hardware does not interlock. The figures are those of the CDNA instruction set manuals as
// LLVM's hazard recognizer applies them.
package hazard

import (
	"fmt"

	"rules_rocm/simulator/internal/isa"
)

// Window is the most wait states that any rule asks for.
const Window = 20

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
	if t.CDNA == 0 || next.Unit == isa.Control && len(next.Reads) == 0 {
		return ""
	}
	doubleBetween := false
	for back, elapsed := uint(1), 0; back <= h.count && elapsed < Window; back++ {
		earlier := h.recent[(h.count-back)%uint(len(h.recent))]
		if elapsed < shortWindow || earlier.Unit == isa.MFMA {
			p := pair{t: t, first: earlier, second: next, doubleBetween: doubleBetween}
			if p.apply(); p.needed > elapsed {
				return fmt.Sprintf("%s needs %d wait states after `%s`, and has %d", p.reason, p.needed, earlier.Text, elapsed)
			}
		}
		elapsed += int(earlier.WaitStates)
		doubleBetween = doubleBetween || earlier.Is(isa.DGEMM)
	}
	return ""
}

// CheckReplay is for devices with XNACK, which replay a whole run of adjacent memory instructions
// after a page fault. It returns what is wrong with ending the run with next, or "".
func (h *History) CheckReplay(next *isa.Inst) string {
	if next.Unit != isa.SMEM && next.Unit != isa.VMEM {
		return ""
	}
	for back := uint(1); back <= min(h.count, Window); back++ {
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

	needed int
	reason string
}

func (p *pair) need(applies bool, waitStates int, reason string) {
	if applies && waitStates > p.needed {
		p.needed, p.reason = waitStates, reason
	}
}

func (p *pair) apply() {
	switch p.first.Unit {
	case isa.SALU:
		p.afterScalar()
	case isa.VALU:
		p.afterVector()
	case isa.MFMA:
		p.afterMatrix()
	case isa.VMEM:
		overwrites := (p.second.Unit == isa.VALU || p.second.Unit == isa.MFMA) && touches(p.second.Writes, p.first.LateData)
		p.need(overwrites, min(p.t.CDNA-1, 2), "overwriting the data of a store wider than 64 bits")
	}
}

func (p *pair) afterScalar() {
	first, second := p.first, p.second
	p.need(first.Is(isa.SetsMode) && second.Is(isa.GetsMode|isa.SetsMode), 2, "using a hardware register")
	p.need(second.Is(isa.ReadsM0Early) && touches(first.Writes, isa.One(isa.M0)), 1, "reading M0")
}

func (p *pair) afterVector() {
	first, second := p.first, p.second
	var readsScalar, readsVector, rewritesVector bool
	for _, written := range first.Writes {
		if written.First.IsVector() {
			readsVector = readsVector || touches(second.Reads, written)
			rewritesVector = rewritesVector || touches(second.Writes, written)
		} else {
			// The manual exempts a carry-in, though LLVM pads it. AMD's kernels treat v_cndmask's condition as one.
			readsScalar = readsScalar || touches(second.Reads, written) && !second.LaneMask.Overlaps(written)
		}
	}
	wroteExec := touches(first.Writes, isa.Span{First: isa.Exec, Count: 2})

	if first.Is(isa.Dot) && second.Unit != isa.MFMA {
		if first.Name == second.Name {
			p.need(touches(second.Factors[:], first.Writes[0]), 3, "multiplying a dot product's result")
		} else {
			p.need(readsVector || rewritesVector, 3, "using a dot product's destination")
		}
	}
	switch second.Unit {
	case isa.VMEM, isa.LDS:
		p.need(second.Unit == isa.VMEM && (readsScalar || wroteExec), 5, "a memory instruction that reads a scalar register written by the vector unit")
		p.need(p.t.CDNA == 2 && p.doubleBetween && readsVector, 2, "a memory instruction that reads a vector result across an f64 matrix instruction")
		return
	case isa.MFMA:
		p.need(readsVector && !first.Is(isa.Dot), 2, "a matrix instruction that reads a vector result")
		p.need(wroteExec, 4, "a matrix instruction after a vector write of EXEC")
	case isa.VALU:
		p.need(second.Is(isa.DPP) && readsVector, 2, "DPP on a vector result")
		p.need(second.Is(isa.DPP) && wroteExec, 5, "DPP after a vector write of EXEC")
		p.need(second.Is(isa.DivFMAS) && touches(first.Writes, isa.Span{First: isa.VCC, Count: 2}), 4, "v_div_fmas after a vector write of VCC")
		p.need(touches(first.Writes, second.LaneSelect), 4, "selecting a lane with a register written by the vector unit")
		p.need(second.Is(isa.SwapsLanes) && readsVector, 2, "swapping the lanes of a vector result")
		p.need(second.Is(isa.SwapsLanes) && wroteExec, 4, "swapping lanes after a vector write of EXEC")
	default:
		return
	}
	if p.t.CDNA >= 3 {
		p.need(first.Is(isa.Transcendental) && !second.Is(isa.Transcendental) && readsVector, 1, "reading a transcendental result")
		p.need(first.Is(isa.ShiftsResult) && (readsVector || rewritesVector), 1, "using a register of which part was written")
		p.need(readsScalar, 2, "a vector instruction that reads a scalar register written by the vector unit")
		p.need(second.Is(isa.ReadsLane) && readsVector, 1, "reading a lane of a vector result")
		p.need(second.Is(isa.ReadsLane|isa.WritesLane) && wroteExec, 4, "reading or writing a lane after a vector write of EXEC")
	}
}

func touches(spans []isa.Span, s isa.Span) bool {
	for _, t := range spans {
		if t.Overlaps(s) {
			return true
		}
	}
	return false
}
