package machine

import (
	"errors"
	"fmt"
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

// Fields of the MODE register.
const (
	modeRounding        = 0xf
	modeSingleDenormals = 3 << 4
	modeOtherDenormals  = 3 << 6
	modeSaturate        = 1 << 23 // FP16_OVFL
)

func checkMode(mode uint32) error {
	single := mode & modeSingleDenormals
	if mode&modeRounding != 0 || mode&modeOtherDenormals != modeOtherDenormals || single != 0 && single != modeSingleDenormals {
		return fmt.Errorf("the simulator does not support floating-point mode %#x: it rounds to nearest, and can flush only f32 denormals", mode&0xff)
	}
	return nil
}

func (d *decoder) hardwareRegister(verb string) func(*wave) {
	const modeRegister, flatScratchLow, flatScratchHigh, schedulingRegister = 1, 20, 21, 26
	d.Take("hwreg")
	field := d.encoding[0] & 0xffff
	id, offset := field&63, field>>6&31
	mask := uint32(1<<(field>>11+1)-1) << offset
	if verb == "setreg" && d.target.Generation == 10 && (id == flatScratchLow || id == flatScratchHigh) {
		d.scalarSource(word) // Scratch memory is found by the lane, not by this base.
		return func(*wave) {}
	}
	if verb == "setreg" && d.target.Generation == 12 && id == schedulingRegister {
		return d.schedulingMode(mask, offset)
	}
	if id != modeRegister {
		return nil
	}
	if verb == "getreg" {
		d.Traits |= isa.GetsMode
		dst := d.destination()
		return func(w *wave) { w.setScalar(dst, uint64(w.mode&mask>>offset)) }
	}
	d.Traits |= isa.SetsMode
	value := d.scalarSource(word)
	return func(w *wave) { w.setMode(mask, uint32(w.scalar(value))<<offset) }
}

// modeField decodes s_round_mode and s_denorm_mode, which set four bits of MODE.
func (d *decoder) modeField(offset int) func(*wave) {
	value := uint32(d.next().Value)
	return func(w *wave) { w.setMode(0xf<<offset, value<<offset) }
}

func (w *wave) setMode(mask, bits uint32) {
	w.mode = w.mode&^mask | bits&mask
	if err := checkMode(w.mode); err != nil {
		w.fail(err)
	}
}
