package amdgpu

import "math/bits"

// folder follows the scalars and flags whose values are known while the kernel is generated.
type folder struct {
	words  wordIndex
	writes []int32   // how many instructions write each word
	known  []Operand // a constant, or a register that holds the same value
	brief  []int     // the known words that have several writers, which another path may bring other values
	flags  []Operand // by name: the constant 0 or 1, if it is known
}

// fold puts known values in place of the scalars that hold them, and drops the branches and the code that they rule out.
func fold(k *Kernel, words wordIndex, writes []int32) {
	f := folder{words: words, writes: writes, known: make([]Operand, words.count()), flags: make([]Operand, k.flags+1)}
	// Branches backwards are counted here, and those forwards as they are found to be live.
	arrivals, positions := make([]int, k.labels), k.labelPositions()
	for i := range k.code {
		in := &k.code[i]
		for l, end := in.targets(); l < end; l++ {
			if positions[l] < i {
				arrivals[l]++
			}
		}
	}
	out, isReached := k.code[:0], true
	for i := range k.code {
		in := k.code[i]
		if in.op == opLabel {
			if last := len(out) - 1; last >= 0 && out[last].op == opJump && out[last].label() == in.label() {
				out, isReached = out[:last], true
				arrivals[in.label()]--
			}
			if arrivals[in.label()] > 0 {
				out, isReached = append(out, in), true
				f.forgetBrief()
			}
			continue
		}
		if !isReached || !f.resolveFlag(&in) {
			continue
		}
		f.apply(&in)
		for l, end := in.targets(); l < end; l++ {
			arrivals[l]++
		}
		out, isReached = append(out, in), in.fallsThrough()
	}
	k.code = out
}

func (f *folder) forgetBrief() {
	for _, word := range f.brief {
		f.known[word] = Operand{}
	}
	f.brief = f.brief[:0]
}

// resolveFlag rewrites a reader of a known flag as one that needs none. It reports false for a branch that is never taken.
func (f *folder) resolveFlag(in *instruction) bool {
	if !in.op.has(readsFlag) || !f.flags[in.operand(roleFlag).virtual].Valid() {
		return true
	}
	isSet := f.flags[in.operand(roleFlag).virtual] == Int(1)
	switch {
	case in.op == opBranchIfSet || in.op == opBranchIfClear:
		isTaken := isSet == (in.op == opBranchIfSet)
		*in = instruction{op: opJump, number: in.number}
		return isTaken
	case in.op == SSelect || in.op == SSelect64:
		move, chosen := SMov, in.operands[2]
		if in.op == SSelect64 {
			move = SMov64
		}
		if isSet {
			chosen = in.operands[1]
		}
		*in = newInstruction(move, in.operands[0], chosen)
	case in.op == SAddCarry && isSet && in.operands[2] == Int(0):
		in.op, in.operands[2], in.arity = SAdd, Int(1), in.arity-1
	case in.op == SAddCarry && !isSet:
		in.op, in.arity = SAdd, in.arity-1
	}
	return true
}

// valueOf is what is known of an operand, or else the operand. A pair is known only if it is zero.
func (f *folder) valueOf(o Operand) Operand {
	if o.kind != kindScalar || o.isModified() {
		return o
	}
	switch word, _ := f.words.of(o); {
	case o.count == 1 && f.known[word].Valid():
		return f.known[word]
	case o.count == 2 && f.known[word] == Int(0) && f.known[word+1] == Int(0):
		return Int(0)
	}
	return o
}

// apply gives an instruction the known sources that its encoding can hold, and learns what it writes.
func (f *folder) apply(in *instruction) {
	var values [maxOperands]Operand
	var result Operand
	if in.op.unit == unitScalar || in.op.unit == unitVector {
		sources, hasLiteral := in.inRole(roleSource), in.op.unit == unitVector
		for _, o := range sources {
			hasLiteral = hasLiteral || o.isLiteral()
		}
		for n, o := range sources {
			values[n] = f.valueOf(o)
			if o.count == 1 && (!values[n].isLiteral() || !hasLiteral) {
				sources[n], hasLiteral = values[n], hasLiteral || values[n].isLiteral()
			}
		}
	}
	if in.op.unit == unitScalar {
		var flag Operand
		if result, flag = evaluate(in.op, values[0], values[1]); in.op.has(setsFlag) {
			f.flags[in.number] = flag
		}
	}
	if to := in.operand(roleResult); to.kind == kindScalar {
		f.learn(to, result)
	}
}

func (f *folder) learn(to, result Operand) {
	// A register stands in for a copy only if it never changes. One of a run would keep the whole run alive.
	isSteady := result.kind == kindConstant || f.words.isAlone(result) && f.writes[f.words[result.virtual]] == 1
	if !isSteady || to.count > 1 && result != Int(0) {
		result = Operand{}
	}
	for word, end := f.words.of(to); word < end; word++ {
		if f.known[word] = result; f.writes[word] > 1 {
			f.brief = append(f.brief, word)
		}
	}
}

// evaluate gives the result of a scalar instruction and the flag that it sets, as far as its sources tell them.
func evaluate(op *Op, x, y Operand) (result, flag Operand) {
	if x.kind == kindConstant && (y.kind == kindConstant || !y.Valid()) {
		if compute, ok := computations[op]; ok {
			return Int(int(compute(uint32(x.value), uint32(y.value)))), carryOf(op, x, y)
		}
		if holds, ok := comparisons[op]; ok {
			return Operand{}, truth(holds(uint32(x.value), uint32(y.value)))
		}
	}
	zero, one := Int(0), Int(1)
	switch {
	case op == SMov || op == SMov64:
		return x, Operand{}
	case (op == SAdd || op == SSub) && y == zero:
		return x, zero
	case op == SAdd && x == zero:
		return y, zero
	case (op == SOr || op == SShiftL || op == SShiftR) && y == zero, op == SOr && x == y, op == SMul && y == one, (op == SShiftL || op == SShiftL64) && x == zero:
		return x, Operand{}
	case op == SOr && x == zero, op == SMul && x == one:
		return y, Operand{}
	case (op == SMul || op == SMulHigh || op == SAnd || op == SMin) && (x == zero || y == zero):
		return zero, Operand{}
	}
	return Operand{}, Operand{}
}

func truth(holds bool) Operand {
	if holds {
		return Int(1)
	}
	return Int(0)
}

func carryOf(op *Op, x, y Operand) Operand {
	if op != SAdd {
		return Operand{}
	}
	_, carry := bits.Add32(uint32(x.value), uint32(y.value), 0)
	return Int(int(carry))
}

const shiftMask = 31

var computations = map[*Op]func(x, y uint32) uint32{
	SAdd:      func(x, y uint32) uint32 { return x + y },
	SSub:      func(x, y uint32) uint32 { return x - y },
	SMul:      func(x, y uint32) uint32 { return x * y },
	SMulHigh:  func(x, y uint32) uint32 { return uint32(uint64(x) * uint64(y) >> 32) },
	SMin:      func(x, y uint32) uint32 { return min(x, y) },
	SMax:      func(x, y uint32) uint32 { return max(x, y) },
	SAnd:      func(x, y uint32) uint32 { return x & y },
	SShiftL:   func(x, y uint32) uint32 { return x << (y & shiftMask) },
	SShiftR:   func(x, y uint32) uint32 { return x >> (y & shiftMask) },
	SField:    func(x, y uint32) uint32 { return x >> (y & shiftMask) & (1<<(y>>16) - 1) },
	SAbs:      func(x, _ uint32) uint32 { return uint32(max(int32(x), -int32(x))) },
	SExtend16: func(x, _ uint32) uint32 { return uint32(int16(x)) },
}

var comparisons = map[*Op]func(x, y uint32) bool{
	SEqual:      func(x, y uint32) bool { return x == y },
	SNotEqual:   func(x, y uint32) bool { return x != y },
	SLess:       func(x, y uint32) bool { return x < y },
	SAtLeast:    func(x, y uint32) bool { return x >= y },
	SGreater:    func(x, y uint32) bool { return x > y },
	SLessSigned: func(x, y uint32) bool { return int32(x) < int32(y) },
}
