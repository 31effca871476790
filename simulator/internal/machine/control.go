package machine

import (
	"errors"
	"fmt"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

func (d *decoder) control(name string) func(*wave) {
	if counter, ok := strings.CutPrefix(name, "waitcnt"); ok {
		return d.waitCount(counter)
	}
	switch name {
	case "nop":
		d.WaitStates = uint8(d.next().Value&15) + 1
		return func(*wave) {}
	case "setprio", "clause", "inst_prefetch", "icache_inv":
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
		return func(w *wave) { w.state = atBarrier }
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

// waitCount decodes s_waitcnt, and its forms whose suffix names one counter.
func (d *decoder) waitCount(suffix string) func(*wave) {
	d.Traits |= isa.Waits
	maxVM, maxLGKM := d.target.MaxVM, d.target.MaxLGKM
	switch suffix {
	case "":
		vm, lgkm := d.Int("vmcnt", maxVM), d.Int("lgkmcnt", maxLGKM)
		d.Take("expcnt") // Compute kernels export nothing.
		return func(w *wave) { w.wait(vm, lgkm, maxVM) }
	case "_depctr":
		if !d.target.Interlocked {
			d.refuse(fmt.Errorf("the simulator does not model the dependency counters of %s", d.target.Name))
		}
		d.Syntax = isa.Syntax{} // Whatever its fields name, the hardware has waited for already.
		return func(*wave) {}
	}
	register, immediate := d.scalarSource(word), int(d.next().Value)
	count := func(w *wave) int { return immediate + int(w.scalar(register)) }
	switch suffix {
	case "_vmcnt":
		return func(w *wave) { w.wait(count(w), maxLGKM, maxVM) }
	case "_lgkmcnt":
		return func(w *wave) { w.wait(maxVM, count(w), maxVM) }
	case "_vscnt":
		return func(w *wave) { w.wait(maxVM, maxLGKM, count(w)) }
	case "_expcnt":
		return func(*wave) {}
	}
	d.refuse(errUnknown)
	return nil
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
	const modeRegister, flatScratchLow, flatScratchHigh = 1, 20, 21
	d.Take("hwreg")
	field := d.encoding[0] & 0xffff
	id, offset := field&63, field>>6&31
	mask := uint32(1<<(field>>11+1)-1) << offset
	if verb == "setreg" && d.target.Generation == 10 && (id == flatScratchLow || id == flatScratchHigh) {
		d.scalarSource(word) // Scratch memory is found by the lane, not by this base.
		return func(*wave) {}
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
