package amdgpu

import (
	"slices"

	"rules_rocm/generator/internal/element"
)

// hazards gives the wait states that an architecture needs between two instructions.
// A wait state is one other instruction of the wave, or one cycle of a no-op.
type hazards struct {
	scalarResultToBuffer   int // a vector instruction writes a scalar register that a buffer access reads
	scalarResultToVector   int // or that a vector instruction reads
	vectorResultToMatrix   int
	lateResultToVector     int // from a transcendental or partial result, or to a lane read
	dotResultToOther       int
	wideStoreToOverwrite   int // from a store of over two words to a change of its data
	offsetStoreToOverwrite int // the same, if the store has a scalar register for an offset
	m0ToDirectLoad         int
	matrixF64ToFmaF64      int // whatever their registers
	resultAcrossMatrixF64  int // from a vector result to a memory access, if an f64 matrix instruction lies between
}

const maxNopStates = 8

// recent is an instruction that may still hold up a later one.
type recent struct {
	in    *instruction
	age   int // wait states since
	reach int // the age at which it holds up nothing
	// crossed says that an f64 matrix instruction has followed it.
	crossed bool
}

// reach is the most wait states that anything may need after in.
func (a *Arch) reach(in *instruction) int {
	switch {
	case in.op.unit == unitMatrix:
		return max(in.op.matrix.toVector, in.op.matrix.toMemory)
	case in.op.unit == unitVector && in.operand(roleResult).isScalar():
		return a.scalarResultToBuffer
	case in.op.has(dotProduct):
		return a.dotResultToOther
	case in.op.unit == unitScalar && in.operand(roleResult) == M0:
		return a.m0ToDirectLoad
	case in.op.unit == unitVector:
		return max(a.vectorResultToMatrix, a.resultAcrossMatrixF64)
	}
	return a.storeToOverwrite(in)
}

// storeToOverwrite is for how long an instruction goes on reading data to store after it has issued.
func (a *Arch) storeToOverwrite(in *instruction) int {
	switch {
	case in.op.unit != unitBuffer || in.operand(roleData).count <= 2:
		return 0
	case !in.operand(roleOffset).isScalar():
		return a.wideStoreToOverwrite
	}
	return a.offsetStoreToOverwrite
}

func isMatrixF64(in *instruction) bool { return in.op.matrix != nil && in.op.matrix.A == element.F64 }

// gap is the number of wait states needed between a recent instruction and the next.
func (a *Arch) gap(r recent, second *instruction) int {
	first := r.in
	switch first.op.unit {
	case unitMatrix:
		return a.gapAfterMatrix(first, second)
	case unitVector:
		return a.gapAfterVector(r, second)
	case unitScalar:
		if second.op.has(writesLDS) {
			return a.m0ToDirectLoad
		}
		return 0
	}
	if (second.op.unit == unitVector || second.op.unit == unitMatrix) && touches(second.writes(), first.operand(roleData).span()) {
		return a.storeToOverwrite(first)
	}
	return 0
}

func (a *Arch) gapAfterMatrix(first, second *instruction) int {
	result, m := first.operand(roleResult).span(), first.op.matrix
	switch {
	case !touches(second.all(), result) && isMatrixF64(first) && second.op == VFmaF64:
		return a.matrixF64ToFmaF64
	case !touches(second.all(), result):
		return 0
	case second.op.unit == unitMatrix && second.operand(roleAddend).span() == result && !touches(second.inRole(roleSource), result):
		return m.toChain
	case second.op.unit == unitBuffer || second.op.unit == unitLDS:
		return m.toMemory
	}
	return m.toVector
}

func (a *Arch) gapAfterVector(r recent, second *instruction) int {
	first, result := r.in, r.in.operand(roleResult)
	reads := touches(second.reads(), result.span())
	gap := 0
	need := func(applies bool, states int) {
		if applies {
			gap = max(gap, states)
		}
	}
	if first.op.has(dotProduct) {
		held := second.all()
		if second.op == first.op {
			held = second.inRole(roleSource)[:2] // the factors: a chain of one kind is forwarded through its sum
		}
		need(touches(held, result.span()), a.dotResultToOther)
	}
	switch second.op.unit {
	case unitBuffer, unitLDS:
		need(reads && result.isScalar(), a.scalarResultToBuffer)
		need(reads && r.crossed, a.resultAcrossMatrixF64)
	case unitMatrix:
		need(reads, a.vectorResultToMatrix)
	case unitVector:
		need(reads && result.isScalar(), a.scalarResultToVector)
		need(reads && second.op.has(readsLane), a.lateResultToVector)
		need(reads && first.op.has(transcendental) && !second.op.has(transcendental), a.lateResultToVector)
		need(first.op.has(partialWrite) && touches(second.all(), result.span()), a.lateResultToVector)
	}
	return gap
}

// breaksClause reports whether in may not join the run of adjacent accesses with which code ends. After a page fault
// the hardware replays a whole run of loads, so none of them may overwrite what another reads, and no store may join.
func breaksClause(code []instruction, in *instruction) bool {
	if in.op.unit != unitBuffer && in.op.unit != unitScalarMemory {
		return false
	}
	hasLoad, conflicts := false, in.op.has(stores|writesLDS)
	for i := len(code) - 1; i >= 0 && (code[i].op.unit == in.op.unit || code[i].op == opLabel); i-- {
		hasLoad = hasLoad || len(code[i].writes()) > 0
		conflicts = conflicts || touches(code[i].reads(), in.operand(roleResult).span())
	}
	return hasLoad && conflicts
}

// window holds the instructions that are still within their reach.
type window []recent

// advance moves past an instruction and the no-ops before it.
func (w window) advance(in *instruction, nops int) window {
	kept := w[:0]
	for _, r := range w {
		r.crossed = r.crossed || isMatrixF64(in)
		if r.age += nops + 1; r.age < r.reach {
			kept = append(kept, r)
		}
	}
	return kept
}

// join adds what another path leaves, and reports whether any of it was news.
func (w window) join(other window) (window, bool) {
	news := false
	for _, r := range other {
		i := slices.IndexFunc(w, func(s recent) bool { return s.in == r.in })
		switch {
		case i < 0:
			w, news = append(w, r), true
		case r.age < w[i].age || r.crossed && !w[i].crossed:
			w[i], news = recent{r.in, min(r.age, w[i].age), r.reach, r.crossed || w[i].crossed}, true
		}
	}
	return w, news
}

// insertNops pads every hazard that the hardware does not interlock, on every path.
func insertNops(k *Kernel) error {
	a := k.arch
	if a.hazards == (hazards{}) {
		return nil
	}
	rewriteForward(k, window.join, func(state window, in *instruction, out []instruction) (window, []instruction) {
		missing := 0
		for _, r := range state {
			missing = max(missing, a.gap(r, in)-r.age)
		}
		if a.Has(replaysLoads) && breaksClause(out, in) {
			missing = max(missing, 1)
		}
		for left := missing; left > 0; left -= maxNopStates {
			out = append(out, instruction{op: opNop, number: int32(min(left, maxNopStates) - 1)})
		}
		state = state.advance(in, missing)
		if reach := a.reach(in); reach > 0 {
			state = append(state, recent{in: in, reach: reach})
		}
		return state, append(out, *in)
	})
	return nil
}
