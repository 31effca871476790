package machine

import (
	"errors"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

func (d *decoder) control(name string) func(*wave) {
	if strings.HasPrefix(name, "wait") {
		return d.waitInstruction(name)
	}
	switch name {
	case "nop":
		d.WaitStates = uint8(d.next().Value&15) + 1
		return func(*wave) {}
	case "setprio", "clause", "inst_prefetch", "icache_inv", "delay_alu", "set_inst_prefetch_distance",
		"prefetch_inst", "prefetch_inst_pc_rel", "prefetch_data", "prefetch_data_pc_rel":
		d.Syntax = isa.Syntax{} // These change only timing, whatever their fields.
		return func(*wave) {}
	case "sleep":
		d.next()
		return func(w *wave) { w.state = yielded }
	case "set_gpr_idx_on":
		return d.indexOn()
	case "set_gpr_idx_off":
		return func(w *wave) { w.indexing = false }
	case "endpgm":
		return (*wave).end
	case "barrier":
		d.Traits |= isa.Barrier
		return func(w *wave) { w.state = atBarrier }
	case "barrier_signal":
		return d.splitBarrier((*wave).signalBarrier)
	case "barrier_wait":
		d.Traits |= isa.Barrier
		return d.splitBarrier((*wave).awaitBarrier)
	case "sendmsg":
		return d.sendMessage()
	case "trap":
		d.next()
		return func(w *wave) { w.fail(errors.New("the kernel trapped")) }
	case "getpc_b64":
		dst := d.destination()
		return func(w *wave) { w.setScalar(dst, w.codeBase+w.pc) }
	case "setpc_b64":
		to := d.scalarSource(long)
		return func(w *wave) { w.pc = w.scalar(to) - w.codeBase }
	case "swappc_b64":
		dst, to := d.destination(), d.scalarSource(long)
		return func(w *wave) {
			back := w.codeBase + w.pc
			w.pc = w.scalar(to) - w.codeBase
			w.setScalar(dst, back)
		}
	case "call_b64":
		dst, distance := d.destination(), d.branchDistance()
		return func(w *wave) {
			w.setScalar(dst, w.codeBase+w.pc)
			w.pc += distance
		}
	case "branch":
		distance := d.branchDistance()
		return func(w *wave) { w.pc += distance }
	}
	if condition, ok := strings.CutPrefix(name, "cbranch_"); ok {
		return d.conditionalBranch(condition)
	}
	return nil
}

// sendMessage decodes the one message of a compute kernel, which gives its vector registers back while its last stores finish.
func (d *decoder) sendMessage() func(*wave) {
	if message, _ := d.Take("sendmsg"); message != "MSG_DEALLOC_VGPRS" {
		return nil
	}
	d.Traits |= isa.Releases
	return func(w *wave) {
		if !w.isFinished(w.scratchStore) {
			w.report(MissingWait, "the wave gives its scratch memory back too, before %s covers a store to it", w.neededWait(w.scratchStore))
		}
	}
}

func (d *decoder) branchDistance() uint64 {
	d.Branch = 4 * int32(int16(d.next().Value))
	d.Traits |= isa.Branches
	return uint64(d.Branch)
}

func (d *decoder) conditionalBranch(condition string) func(*wave) {
	var tested scalar
	switch condition {
	case "scc0", "scc1":
		tested.Span = isa.One(isa.SCC)
	case "vccz", "vccnz":
		tested.Span = d.laneMask(isa.VCC)
	case "execz", "execnz":
		tested.Span = d.laneMask(isa.Exec)
	default:
		return nil
	}
	d.reads(tested.Span)
	distance, onZero := d.branchDistance(), condition == "scc0" || !strings.HasSuffix(condition, "nz") && condition != "scc1"
	return func(w *wave) {
		if (w.scalar(tested) == 0) == onZero {
			w.pc += distance
		}
	}
}
