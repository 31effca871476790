package machine

import (
	"encoding/binary"
	"math/bits"

	"rules_rocm/simulator/internal/hazard"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/simd"
)

// scratchBase is the address in the descriptor through which a kernel reaches scratch memory where that is not architected.
const scratchBase = 0xffff_0000_0000

// start sets a wave's registers as the hardware does at the start of a kernel. size is the
// workgroup's, which is smaller at the edge of a grid that the block does not divide.
func (w *wave) start(size [3]int) {
	k := w.kernel
	w.state, w.pc, w.code, w.mode = running, k.Code.Start, w.entry, k.Mode
	w.executed, w.mfmas, w.guesses, w.indexing = 0, 0, nil, false
	if k.PreloadDwords > 0 {
		w.pc += preloadHeaderSize
	}
	w.site, w.path, w.history, w.poll = w.pc, 1, hazard.History{}, poll{}
	w.scoreboard, w.expert, w.signal = w.newScoreboard, nil, signal{}
	if bug := hazard.CheckStart(w.target, k.InitialScalars()); bug != "" {
		w.reportProblem(HardwareBug, bug)
	}
	w.resetWaits()
	w.private.Reset(k.ScratchBytes * w.target.Lanes)
	w.scramble()
	w.startScalars()

	items, first := volume(size), w.index*w.target.Lanes
	lanes := uint64(1)<<min(items-first, w.target.Lanes) - 1
	w.setDefined(isa.Exec, 2, lanes)
	ids := isa.Span{First: isa.V0, Count: uint16(k.ItemIDs)}
	if w.target.PackedItemIDs {
		ids.Count = 1
	}
	clear(w.vectors(ids))
	w.define([]isa.Span{ids}, w.allLanes)
	// Along a row of the workgroup, only x changes.
	for lane, count := 0, bits.Len64(lanes); lane < count; {
		id := unflatten(first+lane, size)
		end := min(count, lane+size[0]-id[0])
		for axis, value := range id[:min(k.ItemIDs, 3)] {
			row, shift := w.v[axis][lane:end], 0
			if w.target.PackedItemIDs {
				row, shift = w.v[0][lane:end], 10*axis
			}
			for i, step := 0, int(bit(axis == 0)); i < len(row); i++ {
				row[i] |= uint32(value<<shift + i*step)
			}
		}
		lane = end
	}
}

// preloadHeaderSize is the code that is skipped when arguments are preloaded. It loads them where
// the firmware cannot.
const preloadHeaderSize = 256

// scramble fills the registers with undefined garbage, the same on every run.
func (w *wave) scramble() {
	const garbage = 1<<32 - 1
	for r := range w.s {
		w.s[r], w.undefined[r] = garbage, garbage
	}
	w.s[isa.SCC], w.undefined[isa.SCC] = 1, 1
	simd.Fill(&w.v[0], garbage)
	for _, file := range []isa.Span{{First: isa.V0, Count: uint16(w.registers.vector)}, {First: isa.A0, Count: uint16(min(w.registers.accumulation, 256))}} {
		for r := file.First; r < file.End(); r++ {
			simd.Fill(w.vector(r), garbage)
			w.setUndefined(r, 1<<64-1)
		}
	}
}

func (w *wave) setDefined(r isa.Reg, count uint16, value uint64) {
	s := isa.Span{First: r, Count: count}
	w.setScalar(s, value)
	clear(w.undefined[s.First:s.End()])
}

func (w *wave) startScalars() {
	k, next := w.kernel, isa.Reg(0)
	push := func(enabled bool, count uint16, value uint64) {
		if enabled && next < isa.FlatScratch {
			w.setDefined(next, count, value)
			next += isa.Reg(count)
		}
	}
	const swizzled, unlimited = 1 << 63, 1<<32 - 1
	push(k.ScratchBuffer, 2, scratchBase|swizzled)
	push(k.ScratchBuffer, 2, unlimited)
	push(k.DispatchPtr, 2, w.arguments.Base)
	push(k.QueuePtr, 2, 0)
	push(k.KernargPtr, 2, w.arguments.Base+packetSize)
	push(k.DispatchID, 2, 0)
	push(k.FlatScratch, 2, 0)
	push(k.ScratchSize, 1, uint64(k.ScratchBytes))
	for i := range k.PreloadDwords {
		offset := packetSize + 4*(k.PreloadOffset+i)
		push(true, 1, uint64(binary.LittleEndian.Uint32(w.arguments.Data[offset:])))
		w.undefined[next-1] = w.undefinedArgumentBits(w.arguments.Base + uint64(offset))
	}
	next = isa.Reg(k.UserSGPRs)
	if w.target.ArchitectedGroupIDs {
		w.startTrapTemporaries()
		return
	}
	for axis, id := range w.groupID(w.group.index) {
		push(k.GroupID[axis], 1, uint64(id))
	}
	push(k.GroupInfo, 1, bit(w.index == 0)<<31|uint64(len(w.group.waves)))
	push(k.ScratchEnabled && !w.target.ArchitectedScratch, 1, 0)
}

// startTrapTemporaries passes the workgroup's id: x in ttmp9, and y and z in the halves of ttmp7. Five bits of ttmp8 number the wave.
func (w *wave) startTrapTemporaries() {
	const yz, waveID, x, waveShift = isa.TTMP0 + 7, isa.TTMP0 + 8, isa.TTMP0 + 9, 25
	id, enabled := w.groupID(w.group.index), w.kernel.GroupID
	if enabled[0] {
		w.setDefined(x, 1, uint64(id[0]))
	}
	if enabled[1] || enabled[2] {
		w.setDefined(yz, 1, uint64(id[1])|uint64(id[2])<<16*bit(enabled[2]))
	}
	w.s[waveID] = uint32(w.index) << waveShift
	w.undefined[waveID] &^= 31 << waveShift
}
