package machine

import (
	"encoding/binary"
	"strings"

	"rules_rocm/simulator/internal/hazard"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/memory"
	"rules_rocm/simulator/internal/object"
)

// arguments is the memory that the runtime fills for a launch: the dispatch packet, then the
// kernel's arguments, then some slack, since wide loads may run past the last argument.
type arguments struct {
	*memory.Block
	// supplied says which bytes hold a value.
	supplied []bool
}

const packetSize, argumentSlack = 64, 256

func (l *launch) argumentBytes() int {
	return packetSize + max(len(l.Args), min(l.kernel.KernargBytes, 1<<20), 4*(l.kernel.PreloadOffset+l.kernel.PreloadDwords)) + argumentSlack
}

func (l *launch) fillArguments(block *memory.Block, metadata *object.Metadata) {
	l.arguments = arguments{block, make([]bool, len(block.Data))}
	put := func(offset, size, value int) {
		for i := range min(size, 8) {
			if at := offset + i; at >= 0 && at < len(block.Data) {
				block.Data[at], l.arguments.supplied[at] = byte(value>>(8*i)), true
			}
		}
	}
	// The fields of an HSA kernel dispatch packet.
	const kernelDispatch = 2
	put(0, 2, kernelDispatch)
	put(2, 2, l.dimensions())
	for i := range 3 {
		put(4+2*i, 2, l.Block[i])
		put(12+4*i, 4, l.Grid[i])
	}
	put(10, 2, 0)
	put(24, 4, l.kernel.ScratchBytes)
	put(28, 4, l.ldsBytes())
	put(40, 8, int(block.Base)+packetSize)

	for i, b := range l.Args {
		put(packetSize+i, 1, int(b))
	}
	for _, arg := range metadata.Args {
		if arg.Hidden() {
			put(packetSize+arg.Offset, arg.Size, l.hiddenArgument(strings.TrimPrefix(arg.Kind, "hidden_")))
		}
	}
}

func (l *launch) dimensions() int {
	n := 3
	for n > 1 && l.Grid[n-1] == 1 {
		n--
	}
	return n
}

// hiddenArgument returns 0 for the offsets, and for the buffers of services that are not simulated.
func (l *launch) hiddenArgument(kind string) int {
	for i, axis := range []string{"_x", "_y", "_z"} {
		switch stem, _ := strings.CutSuffix(kind, axis); stem {
		case "block_count":
			return l.Grid[i] / l.Block[i]
		case "group_size":
			return l.Block[i]
		case "remainder":
			return l.Grid[i] % l.Block[i]
		case "grid_dims":
			return l.dimensions()
		case "dynamic_lds_size":
			return l.DynamicLDS
		}
	}
	return 0
}

// undefinedArgumentBits returns the bits of the word at addr that lie among the arguments but
// that nobody supplied.
func (l *launch) undefinedArgumentBits(addr uint64) (undefined uint64) {
	if !l.arguments.Holds(addr, 4) {
		return 0
	}
	for i, supplied := range l.arguments.supplied[addr-l.arguments.Base:][:4] {
		undefined |= 0xff * bit(!supplied) << (8 * i)
	}
	return undefined
}

// scratchBase is the address in the descriptor through which targets before CDNA 3 reach scratch memory.
const scratchBase = 0xffff_0000_0000

// start sets a wave's registers as the hardware does at the start of a kernel. size is the
// workgroup's, which is smaller at the edge of a grid that the block does not divide.
func (w *wave) start(size [3]int) {
	k := w.kernel
	w.state, w.pc, w.code, w.mode = running, k.Code.Start, w.entry, k.Mode
	w.executed, w.mfmas, w.guesses = 0, 0, nil
	if k.PreloadDwords > 0 {
		w.pc += PreloadHeaderSize
	}
	w.site, w.path, w.history, w.poll = w.pc, 1, hazard.History{}, poll{}
	w.waitCounters = waitCounters{timed: w.timed[:0]}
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
	for lane := range each(lanes) {
		id := unflatten(first+lane, size)
		for axis, value := range id[:min(k.ItemIDs, 3)] {
			if w.target.PackedItemIDs {
				w.v[0][lane] |= uint32(value) << (10 * axis)
			} else {
				w.v[axis][lane] = uint32(value)
			}
		}
	}
}

// PreloadHeaderSize is the code that is skipped when arguments are preloaded. It loads them where
// the firmware cannot.
const PreloadHeaderSize = 256

// scramble fills the registers with undefined garbage, the same on every run.
func (w *wave) scramble() {
	const garbage = 1<<32 - 1
	for r := range w.s {
		w.s[r], w.undefined[r] = garbage, garbage
	}
	w.s[isa.SCC], w.undefined[isa.SCC] = 1, 1
	fill(&w.v[0], garbage)
	for _, file := range []isa.Span{{First: isa.V0, Count: uint16(w.registers.vector)}, {First: isa.A0, Count: uint16(min(w.registers.accumulation, 256))}} {
		for r := file.First; r < file.End(); r++ {
			*w.vector(r) = w.v[0]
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
	for axis, id := range w.groupID(w.group.index) {
		push(k.GroupID[axis], 1, uint64(id))
	}
	push(k.GroupInfo, 1, bit(w.index == 0)<<31|uint64(len(w.group.waves)))
	push(k.ScratchEnabled && w.target.CDNA < 3, 1, 0)
}
