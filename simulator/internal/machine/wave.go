package machine

import (
	"errors"
	"fmt"

	"rules_rocm/simulator/internal/coherence"
	"rules_rocm/simulator/internal/hazard"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/lds"
)

type waveState uint8

const (
	running waveState = iota
	// yielded lets other waves and workgroups run first.
	yielded
	atBarrier
	ended
)

// A wave is the registers of up to 64 work-items, and what the checks remember about them.
type wave struct {
	*launch
	group *group
	index int
	state waveState

	// pc is the next instruction and site the current one, as offsets in the code object.
	pc, site uint64
	code     *routine
	// executed counts all instructions, and mfmas the matrix ones.
	executed, mfmas int64
	mode            uint32
	s               [isa.SCC + 1]uint32
	v               [isa.Regs - isa.V0]vec
	private         lds.Memory
	// indexing is set from s_set_gpr_idx_on to s_set_gpr_idx_off.
	indexing bool

	waitCounters
	undefinedValues
	history    hazard.History
	scoreboard hazard.Scoreboard
	// expert is nil in the normal scheduling mode.
	expert *expertState
	signal signal
	// path is a hash of the last 32 instructions.
	path    uint64
	order   *coherence.Wave
	poll    poll
	guesses []guess
}

func (w *wave) exec() uint64 { return w.pair(isa.Exec) & w.allLanes }

// vector spells r - V0 in a way that needs no bounds check.
func (w *wave) vector(r isa.Reg) *vec { return &w.v[r%isa.A0^isa.V0] }

func (w *wave) vectors(s isa.Span) []vec {
	if s.Count == 0 {
		return nil
	}
	return w.v[s.First-isa.V0 : s.End()-isa.V0]
}

// timeSlice is how many instructions a wave may run before the others get a turn.
const timeSlice = 1 << 16

// run executes the wave until it ends, reaches a barrier or yields.
func (w *wave) run() {
	w.state = running
	for limit := w.executed + timeSlice; w.state == running && !w.stopped; w.executed++ {
		if w.executed == limit {
			w.state = yielded
			break
		}
		s := w.code.at(w.pc)
		if s == nil {
			if s = w.leaveRoutine(); s == nil {
				return
			}
		}
		w.site, w.pc = w.pc, w.pc+uint64(s.inst.Size)
		if w.Measure {
			w.counters.Executed[int(w.site-w.kernel.Code.Start)]++
		}
		if w.indexing && s.inst.Unit == isa.VALU {
			if s = w.indexed(s.inst); s == nil {
				return
			}
		}
		if w.checked {
			w.stepChecked(s)
		} else {
			s.inst.run(w)
		}
	}
	if w.executed > w.MaxInstructions {
		w.stop(Deadlock, "the wave has run %d instructions without ending", w.executed)
	}
}

func (w *wave) leaveRoutine() *slot {
	code, err := w.program.routine(w.kernel, w.pc)
	if errors.Is(err, errOutsideCode) {
		w.stop(OutOfBounds, "%v", err)
		return nil
	} else if err != nil {
		w.fail(err)
		return nil
	}
	w.code = code
	return code.at(w.pc)
}

func (w *wave) stepChecked(s *slot) {
	in := s.inst
	// What depends only on the path to an instruction is checked once for each path.
	w.path = w.path<<2 ^ in.salt
	if key := w.path + bit(w.XNACK); s.passed.Load() != key && w.checkStatically(in) {
		s.passed.Store(key)
	}
	w.history.Add(&in.Inst)
	w.checkWaits(in)
	if w.scoreboard.IsNeeded() {
		w.checkDependencies(in)
	}
	switch in.Unit {
	case isa.SALU, isa.VALU:
		w.runTracked(in)
	case isa.Control:
		for _, span := range in.Reads {
			w.requireDefined(span, 0, "the choice of the next instruction")
		}
		in.run(w)
		w.define(in.Writes, 0)
	default:
		in.run(w)
	}
}

// checkDependencies applies the rules that need more of the wave's past than its last few instructions.
func (w *wave) checkDependencies(in *inst) {
	w.scoreboard.Issue(&in.Inst, func(problem string) { w.reportProblem(WaitStates, problem) })
	if w.expert != nil {
		w.checkExpert(in)
	}
	if r, spoiled := hazard.Spoiled(w.target, &in.Inst); spoiled {
		w.setUndefined(r, w.undefined[r]|w.exec())
	}
}

func (w *wave) checkStatically(in *inst) bool {
	problem := w.history.Check(w.target, &in.Inst)
	if problem == "" && w.XNACK {
		problem = w.history.CheckReplay(&in.Inst)
	}
	if problem != "" {
		w.reportProblem(WaitStates, problem)
	}
	if bug := hazard.CheckBugs(w.target, &in.Inst, w.registers.vector); bug != "" {
		problem = bug
		w.reportProblem(HardwareBug, bug)
	}
	for _, spans := range [][]isa.Span{in.Reads, in.Writes} {
		for _, span := range spans {
			if last := span.End() - 1; !w.isAllocated(last) {
				problem = fmt.Sprintf("%v is beyond the %d scalar, %d vector and %d accumulation registers of the kernel descriptor",
					last, w.registers.scalar, w.registers.vector, w.registers.accumulation)
				w.reportProblem(Descriptor, problem)
			}
		}
	}
	return problem == ""
}

func (w *wave) isAllocated(r isa.Reg) bool {
	switch {
	case r >= isa.A0:
		return int(r-isa.A0) < w.registers.accumulation
	case r >= isa.V0:
		return int(r-isa.V0) < w.registers.vector
	}
	return int(r) < w.registers.scalar || r >= isa.FlatScratch
}
