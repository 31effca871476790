package amdgpu

import "slices"

// accessKind is a set of kinds of memory access.
type accessKind uint8

const (
	bufferLoading accessKind = 1 << iota // with the atomics that return a value
	bufferStoring
	ldsAccess
	scalarLoading // the only kind that may complete out of order
)

func kindOf(op *Op) accessKind {
	switch {
	case op.unit == unitBuffer && op.has(stores) && !op.hasResult():
		return bufferStoring
	case op.unit == unitBuffer:
		return bufferLoading
	case op.unit == unitLDS:
		return ldsAccess
	case op.unit == unitScalarMemory:
		return scalarLoading
	}
	return 0
}

// counter is a hardware count of outstanding accesses.
type counter struct {
	counts accessKind
	limit  uint8 // it saturates, so a wait may leave at most this many outstanding
	// A wait is the mnemonic and then the field with its count. Neighbours with one mnemonic share an instruction.
	mnemonic, field string
}

// waitCounts is how many accesses a wait leaves outstanding on each of the target's counters.
type waitCounts [4]uint8

const noWait = 255

var noWaits = waitCounts{noWait, noWait, noWait, noWait}

func (w waitCounts) pack() int32 {
	return int32(w[0]) | int32(w[1])<<8 | int32(w[2])<<16 | int32(w[3])<<24
}
func unpackCounts(n int32) waitCounts {
	return waitCounts{uint8(n), uint8(n >> 8), uint8(n >> 16), uint8(n >> 24)}
}

// queue names the accesses that share a counter and complete in order.
type queue struct {
	counter int8
	ordered bool
}

// queueOf reports false for an instruction that nothing counts.
func (a *Arch) queueOf(kind accessKind) (queue, bool) {
	for i := range a.counters {
		if a.counters[i].counts&kind != 0 {
			return queue{int8(i), kind != scalarLoading}, true
		}
	}
	return queue{}, false
}

// access is a memory instruction that may not have completed.
type access struct {
	kind     accessKind
	queue    queue
	younger  uint8  // how many later accesses are certainly in its queue
	result   span   // empty for a store
	vicinity uint64 // of its result's registers
}

// Loads to LDS have no register for a result, so numbers that no register has stand in.
var (
	newDirectLoads     = span{firstVector - 1, firstVector}
	earlierDirectLoads = span{firstVector - 2, firstVector - 1}
)

type outstanding []access

// blocks reports whether in, which joins q if it is an access, must wait for a.
func (a access) blocks(in *instruction, q queue) bool {
	switch in.op {
	case opBarrier:
		return a.kind == ldsAccess
	case opDrain:
		return a.kind&(bufferLoading|bufferStoring) != 0
	case opAwaitLoads:
		return a.queue == q
	case opAwaitDirect:
		return a.result == earlierDirectLoads
	case opDeclare:
		return false
	}
	// A load may overwrite an earlier one that is bound to complete first, in whole or in part.
	if q.ordered && q == a.queue && !in.op.has(accumulates) {
		return touches(in.all()[len(in.writes()):], a.result)
	}
	return touches(in.all(), a.result)
}

func (o outstanding) needs(in *instruction, arch *Arch) waitCounts {
	w := noWaits
	if len(o) == 0 || in.op.unit == unitControl && in.op != opBarrier {
		return w
	}
	q, _ := arch.queueOf(kindOf(in.op))
	if in.op == opAwaitLoads {
		q, _ = arch.queueOf(bufferLoading)
	}
	var vicinity uint64
	for _, operand := range in.all() {
		vicinity |= operand.span().vicinity()
	}
	waitsByKind := in.op.unit == unitPseudo || in.op == opBarrier
	for _, a := range o {
		if (waitsByKind || a.vicinity&vicinity != 0) && a.blocks(in, q) {
			w[a.queue.counter] = min(w[a.queue.counter], a.younger)
		}
	}
	// While an unordered access shares a counter, only zero says which are complete.
	for i := 0; w != noWaits && i < len(o); i++ {
		if c := o[i].queue.counter; !o[i].queue.ordered && w[c] != noWait {
			w[c] = 0
		}
	}
	return w
}

func (o outstanding) after(w waitCounts) outstanding {
	return slices.DeleteFunc(o, func(a access) bool { return a.younger >= w[a.queue.counter] })
}

func (o outstanding) issue(in *instruction, arch *Arch) outstanding {
	if in.op == opAwaitDirect {
		for i := range o {
			if o[i].result == newDirectLoads {
				o[i].result = earlierDirectLoads
			}
		}
	}
	q, counted := arch.queueOf(kindOf(in.op))
	if !counted {
		return o
	}
	for i := range o {
		if o[i].queue == q && q.ordered {
			o[i].younger = min(o[i].younger+1, arch.counters[q.counter].limit)
		}
	}
	a := access{kind: kindOf(in.op), queue: q, result: in.operand(roleResult).span()}
	if a.vicinity = a.result.vicinity(); in.op.has(writesLDS) {
		a.result = newDirectLoads
	}
	o, _ = o.add(a)
	return o
}

// add reports whether the access was news.
func (o outstanding) add(a access) (outstanding, bool) {
	for i := range o {
		if o[i].kind == a.kind && o[i].result == a.result {
			news := a.younger < o[i].younger
			o[i].younger = min(o[i].younger, a.younger)
			return o, news
		}
	}
	return append(o, a), true
}

func (o outstanding) join(other outstanding) (outstanding, bool) {
	anyNews := false
	for _, a := range other {
		var news bool
		o, news = o.add(a)
		anyNews = anyNews || news
	}
	return o, anyNews
}

// insertWaits puts the weakest sufficient wait before each instruction that depends on a memory access.
func insertWaits(k *Kernel) error {
	rewriteForward(k, outstanding.join, func(state outstanding, in *instruction, out []instruction) (outstanding, []instruction) {
		if w := state.needs(in, k.arch); w != noWaits {
			state, out = state.after(w), appendWait(out, w)
		}
		if in.op.unit != unitPseudo {
			out = append(out, *in)
		}
		return state.issue(in, k.arch), out
	})
	return nil
}

// appendWait folds a wait into one that directly precedes it.
func appendWait(code []instruction, w waitCounts) []instruction {
	if n := len(code) - 1; n >= 0 && code[n].op == opWait {
		for i, earlier := range unpackCounts(code[n].number) {
			w[i] = min(w[i], earlier)
		}
		code = code[:n]
	}
	return append(code, instruction{op: opWait, number: w.pack()})
}
