package machine

import (
	"fmt"

	"rules_rocm/simulator/internal/isa"
)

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
