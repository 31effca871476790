package amdgpu

import "slices"

// queue is a class of memory accesses. Buffer and LDS accesses each complete in order; scalar loads do not.
type queue uint8

const (
	queueBuffer queue = iota
	queueLDS
	queueScalar
)

// The counters saturate, so a wait may leave at most these many accesses outstanding.
const (
	maxBufferCount = 62
	maxLDSCount    = 14
	noWait         = 255
)

// waitCounts is how many accesses a wait leaves outstanding on each counter.
// Scalar loads share the counter of LDS accesses.
type waitCounts struct{ buffer, lds uint8 }

func (w waitCounts) pack() int32      { return int32(w.buffer)<<8 | int32(w.lds) }
func unpackCounts(n int32) waitCounts { return waitCounts{uint8(n >> 8), uint8(n)} }

// access is a memory instruction that may not have completed.
type access struct {
	queue   queue
	result  span  // empty for a store
	younger uint8 // how many later accesses are certainly in its queue
}

// Loads to LDS have no register for a result, so numbers that no register has stand in.
var (
	newDirectLoads     = span{firstVector - 1, firstVector}
	earlierDirectLoads = span{firstVector - 2, firstVector - 1}
)

type outstanding []access

func queueOf(op *Op) (queue, bool) {
	switch op.unit {
	case unitBuffer:
		return queueBuffer, true
	case unitLDS:
		return queueLDS, true
	case unitScalarMemory:
		return queueScalar, true
	}
	return 0, false
}

// blocks reports whether in must wait for a.
func (a access) blocks(in *instruction) bool {
	switch in.op {
	case opBarrier:
		return a.queue == queueLDS
	case opDrain:
		return a.queue == queueBuffer
	case opAwaitDirect:
		return a.result == earlierDirectLoads
	case opDeclare:
		return false
	}
	if touches(in.sources(), a.result) {
		return true
	}
	// A load may overwrite an earlier one that is bound to complete first.
	if q, isMemory := queueOf(in.op); isMemory && q == a.queue && q != queueScalar {
		return false
	}
	return touches(in.results(), a.result)
}

func (o outstanding) needs(in *instruction) waitCounts {
	w := waitCounts{noWait, noWait}
	if in.op.unit == unitControl && in.op != opBarrier {
		return w
	}
	unordered := false
	for _, a := range o {
		unordered = unordered || a.queue == queueScalar
		switch {
		case !a.blocks(in):
		case a.queue == queueBuffer:
			w.buffer = min(w.buffer, a.younger)
		default:
			w.lds = min(w.lds, a.younger)
		}
	}
	if unordered && w.lds != noWait {
		w.lds = 0
	}
	return w
}

func (o outstanding) after(w waitCounts) outstanding {
	return slices.DeleteFunc(o, func(a access) bool {
		if a.queue == queueBuffer {
			return a.younger >= w.buffer
		}
		return a.younger >= w.lds
	})
}

func (o outstanding) issue(in *instruction, arch *Arch) outstanding {
	if in.op == opAwaitDirect {
		for i := range o {
			if o[i].result == newDirectLoads {
				o[i].result = earlierDirectLoads
			}
		}
	}
	q, isMemory := queueOf(in.op)
	if !isMemory || (q == queueBuffer && in.op.results == 0 && arch.Has(storesCountedApart)) {
		return o
	}
	limit := [...]uint8{queueBuffer: maxBufferCount, queueLDS: maxLDSCount, queueScalar: 0}[q]
	for i := range o {
		if o[i].queue == q {
			o[i].younger = min(o[i].younger+1, limit)
		}
	}
	a := access{queue: q}
	if in.op.results > 0 {
		a.result = in.operands[0].span()
	} else if in.op.has(writesLDS) {
		a.result = newDirectLoads
	}
	o, _ = o.join(a)
	return o
}

// join adds an access that another path leaves outstanding, and reports whether that was news.
func (o outstanding) join(a access) (outstanding, bool) {
	for i := range o {
		if o[i].queue == a.queue && o[i].result == a.result {
			news := a.younger < o[i].younger
			o[i].younger = min(o[i].younger, a.younger)
			return o, news
		}
	}
	return append(o, a), true
}

// insertWaits puts the weakest sufficient wait before each instruction that depends on a memory access.
func insertWaits(code []instruction, labels int, arch *Arch) []instruction {
	atLabel := make([]outstanding, labels)
	positions := labelPositions(code, labels)
	out := make([]instruction, 0, len(code)+len(code)/4)
	// A pass is final once no backward branch brings news to a label that it has passed.
	for settled := false; !settled; {
		settled, out = true, out[:0]
		var state outstanding
		for i := range code {
			in := &code[i]
			if in.op == opLabel {
				for _, a := range atLabel[in.label()] {
					state, _ = state.join(a)
				}
				atLabel[in.label()] = append(atLabel[in.label()][:0], state...)
			}
			if w := state.needs(in); w != (waitCounts{noWait, noWait}) {
				state, out = state.after(w), appendWait(out, w)
			}
			state = state.issue(in, arch)
			if in.op.unit != unitPseudo || in.op == opLabel {
				out = append(out, *in)
			}
			if in.isBranch() {
				for _, a := range state {
					var news bool
					atLabel[in.label()], news = atLabel[in.label()].join(a)
					settled = settled && (!news || positions[in.label()] > i)
				}
			}
			if !in.fallsThrough() {
				state = state[:0]
			}
		}
	}
	return out
}

// appendWait folds a wait into one that directly precedes it.
func appendWait(code []instruction, w waitCounts) []instruction {
	if n := len(code) - 1; n >= 0 && code[n].op == opWait {
		earlier := unpackCounts(code[n].number)
		code, w = code[:n], waitCounts{min(w.buffer, earlier.buffer), min(w.lds, earlier.lds)}
	}
	return append(code, instruction{op: opWait, number: w.pack()})
}
