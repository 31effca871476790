package machine

import (
	"math/bits"
	"slices"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/simd"
)

// undefinedValues tracks which parts of the registers come from something never written.
// Computing with them is allowed: kernels do so for padding whose results they drop.
type undefinedValues struct {
	// undefined holds lanes for a vector register, and bits for a scalar one.
	undefined [isa.Regs]uint64
	// definedBytes has a bit for each byte that is defined after all, in a lane that undefined lists.
	definedBytes [isa.Regs - isa.V0][64]uint8
}

const allBytes = 0xf

func (u *undefinedValues) undefinedLanes(s isa.Span) (lanes uint64) {
	for _, l := range u.undefined[s.First:s.End()] {
		lanes |= l
	}
	return lanes
}

// setUndefined makes exactly the given lanes of a vector register wholly undefined.
func (u *undefinedValues) setUndefined(r isa.Reg, lanes uint64) {
	u.undefined[r], u.definedBytes[r-isa.V0] = lanes, [64]uint8{}
}

func (u *undefinedValues) undefinedBytes(r isa.Reg, lane int) uint32 {
	if u.undefined[r]>>lane&1 == 0 {
		return 0
	}
	return uint32(u.definedBytes[r-isa.V0][lane] ^ allBytes)
}

func (u *undefinedValues) setUndefinedBytes(r isa.Reg, lane int, bytes uint32) {
	u.undefined[r] = u.undefined[r]&^(1<<lane) | bit(bytes != 0)<<lane
	u.definedBytes[r-isa.V0][lane] = uint8(bytes) ^ allBytes
}

// undefinedIn returns what is undefined in a register: the given lanes, or any bit of a scalar one.
func (u *undefinedValues) undefinedIn(r isa.Reg, lanes uint64) uint64 {
	if r.IsVector() {
		return u.undefined[r] & lanes
	}
	return u.undefined[r]
}

// partOf returns the mask that picks the given lanes of a span's registers, or all bits of scalar ones.
func partOf(s isa.Span, lanes uint64) uint64 { return lanes | -bit(!s.First.IsVector()) }

func (u *undefinedValues) anyUndefined(spans []isa.Span, lanes uint64) bool {
	var found uint64
	for _, s := range spans {
		found |= u.undefinedLanes(s) & partOf(s, lanes)
	}
	return found != 0
}

func (u *undefinedValues) define(spans []isa.Span, lanes uint64) {
	for _, s := range spans {
		registers, part := u.undefined[s.First:s.End()], partOf(s, lanes)
		for i := range registers {
			registers[i] &^= part
		}
	}
}

func (w *wave) requireDefined(s isa.Span, lanes uint64, use string) {
	for r := s.First; r < s.End(); r++ {
		if where := w.undefinedIn(r, lanes); where != 0 && r.IsVector() {
			w.report(Uninitialized, "an uninitialized value in lane %d of %v reaches %s", bits.TrailingZeros64(where), r, use)
		} else if where != 0 {
			w.report(Uninitialized, "an uninitialized value in %v reaches %s", r, use)
		}
	}
}

// runTracked runs an arithmetic instruction and works out what it leaves undefined.
func (w *wave) runTracked(in *inst) {
	read := w.exec()
	written := read
	if in.Is(isa.DPP | isa.ReadsLane | isa.WritesLane | isa.SwapsLanes) {
		read = w.allLanes
	}
	if in.Is(isa.WritesLane) {
		written = w.allLanes
	}
	if !w.anyUndefined(in.Reads, read) {
		in.run(w)
		w.define(in.Writes, written)
		return
	}
	if in.Is(isa.Compares) {
		w.runUndefinedCompare(in, written)
	} else {
		w.probe(in, written)
	}
	exec := isa.Span{First: isa.Exec, Count: 2}
	w.requireDefined(exec, 0, "the choice of active lanes")
	w.define([]isa.Span{exec}, 0)
}

// runUndefinedCompare does not probe, since no few values would make a test for equality pass.
func (w *wave) runUndefinedCompare(in *inst, active uint64) {
	var lanes uint64
	for _, s := range in.Reads {
		if where := w.undefinedLanes(s); s.First.IsVector() {
			lanes |= where & active
		} else if where != 0 {
			lanes = active
		}
	}
	if in.Unit == isa.SALU {
		lanes = 1
	}
	in.run(w)
	for _, s := range in.Writes {
		for i := range isa.Reg(s.Count) {
			w.undefined[s.First+i] = uint64(uint32(lanes >> (32 * i)))
		}
	}
}

// A snapshot is a copy of one register. A scalar one is in lane 0.
type snapshot struct {
	reg    isa.Reg
	values vec
}

func (w *wave) storage(r isa.Reg) []uint32 {
	if r.IsVector() {
		return w.vector(r)[:]
	}
	return w.s[r : r+1]
}

func (w *wave) snapshot(into []snapshot, r isa.Reg) []snapshot {
	into = slices.Grow(into, 1)[:len(into)+1]
	s := &into[len(into)-1]
	s.reg = r
	copy(s.values[:], w.storage(r))
	return into
}

func (w *wave) snapshots(into []snapshot, spans []isa.Span) []snapshot {
	for _, s := range spans {
		for r := s.First; r < s.End(); r++ {
			into = w.snapshot(into, r)
		}
	}
	return into
}

// trials are the stand-ins for undefined bits: none set, all set, and twice a mixture that reads
// as a modest number in every format, with either sign.
var trials = [...]uint32{0, 1<<32 - 1, 0x3d5b3a95, 0xc0a4c16a}

// probe runs an instruction several times with different values in its undefined inputs. What
// differs between the results is undefined. That is exact for selections, masks, shifts and byte
// moves with no rule for each of them.
func (w *wave) probe(in *inst, written uint64) {
	before := w.before[:0]
	for _, s := range in.Reads {
		for r := s.First; r < s.End(); r++ {
			if w.undefined[r] != 0 {
				before = w.snapshot(before, r)
			}
		}
	}
	inputs := len(before)
	before = w.snapshots(before, in.Writes)
	outcomes := w.outcomes[:0]
	for t, trial := range trials {
		for i := range inputs {
			// Two registers get different mixtures, or their difference would look defined.
			r := before[i].reg
			w.substitute(r, trial^uint32(t/2)*uint32(r%16)*0x01010101)
		}
		in.run(w)
		outcomes = w.snapshots(outcomes, in.Writes)
		for i := range before {
			copy(w.storage(before[i].reg), before[i].values[:])
		}
	}
	in.run(w)
	results := len(outcomes) / len(trials)
	for i := range results {
		r := outcomes[i].reg
		if !r.IsVector() {
			w.undefined[r] = 0
			for t := range trials {
				w.undefined[r] |= uint64(w.s[r] ^ outcomes[t*results+i].values[0])
			}
			continue
		}
		differences := &w.tmp[0]
		clear(differences[:])
		for t := range trials {
			outcome := &outcomes[t*results+i].values
			xorWords(outcome, outcome, w.vector(r), &zeros)
			orWords(differences, differences, outcome, &zeros)
		}
		w.undefineDiffering(r, differences, written)
	}
	w.before, w.outcomes = before, outcomes
}

// undefineDiffering makes undefined, in the given lanes, exactly the bytes in which differences is not zero.
func (u *undefinedValues) undefineDiffering(r isa.Reg, differences *vec, lanes uint64) {
	_, same := simd.Order(differences, &zeros, 0)
	u.undefined[r] = u.undefined[r]&^lanes | lanes&^same
	defined := &u.definedBytes[r-isa.V0]
	for lane := range each(lanes &^ same) {
		x := differences[lane]
		defined[lane] = uint8(bit(x&0xff == 0) | bit(x&0xff00 == 0)<<1 | bit(x&0xff0000 == 0)<<2 | bit(x>>24 == 0)<<3)
	}
}

// substitute replaces the undefined bits of a register with those of value.
func (w *wave) substitute(r isa.Reg, value uint32) {
	if !r.IsVector() {
		w.s[r] ^= (w.s[r] ^ value) & uint32(w.undefined[r])
		return
	}
	values := w.vector(r)
	if w.definedBytes[r-isa.V0] == [64]uint8{} {
		simd.Fill(&w.tmp[0], value)
		w.setLanes(r, &w.tmp[0], w.undefined[r])
		return
	}
	for lane := range each(w.undefined[r]) {
		// The product spreads the four flags to the low bit of their bytes.
		mask := w.undefinedBytes(r, lane) * 0x204081 & 0x01010101 * 0xff
		values[lane] ^= (values[lane] ^ value) & mask
	}
}
