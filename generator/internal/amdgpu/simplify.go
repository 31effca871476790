package amdgpu

// simplify lets a family write the general case, such as a setting that a launch passes,
// and pay nothing where the setting is a constant or a result is not used.
func simplify(k *Kernel) error {
	words := newWordIndex(k.virtuals)
	writes := words.countWrites(k.code)
	fold(k, words, writes)
	mergeFactors(k, words, writes)
	dropUnused(k, words)
	computeInPlace(k, words)
	dropRepeats(k)
	return nil
}

// wordIndex numbers the words of all the virtual registers. It holds each register's first, and then their count.
type wordIndex []int

func newWordIndex(virtuals []virtual) wordIndex {
	index := make(wordIndex, len(virtuals)+1)
	for i, v := range virtuals {
		index[i+1] = index[i] + v.count
	}
	return index
}

func (x wordIndex) count() int { return x[len(x)-1] }

// of gives the half-open range of an operand's words, which is empty unless it is a virtual register.
func (x wordIndex) of(o Operand) (first, end int) {
	if !o.isVirtual() {
		return 0, 0
	}
	first = x[o.virtual] + int(o.value)
	return first, first + o.Len()
}

// countWrites gives how many instructions write each word.
func (x wordIndex) countWrites(code []instruction) []int32 {
	writes := make([]int32, x.count())
	for i := range code {
		for _, o := range code[i].writes() {
			for word, end := x.of(o); word < end; word++ {
				writes[word]++
			}
		}
	}
	return writes
}

// isAlone reports whether an operand is a scalar register that is no part of a longer run.
func (x wordIndex) isAlone(o Operand) bool {
	return o.kind == kindScalar && x[o.virtual+1]-x[o.virtual] == 1
}

// onlyComputes reports whether an instruction has no effect but on virtual registers and the flag.
func (in *instruction) onlyComputes() bool {
	result := in.operand(roleResult)
	switch in.op.unit {
	case unitScalar:
		return !in.op.has(branches) && (result.isVirtual() || !result.Valid() && in.op.has(setsFlag))
	case unitVector, unitScalarMemory:
		return result.isVirtual()
	}
	return false
}

// changesNothing reports whether an instruction leaves its result register as it was.
func (in *instruction) changesNothing() bool {
	if in.op.unit != unitScalar || !in.op.hasResult() {
		return false
	}
	result, _ := evaluate(in.op, in.operands[1], in.operands[2])
	return result == in.operands[0]
}

// dropUnused removes the instructions on which nothing with an effect depends.
func dropUnused(k *Kernel, words wordIndex) {
	isRead, isFlagRead, isKept := make([]bool, words.count()), make([]bool, k.flags+1), make([]bool, len(k.code))
	isNeeded := func(in *instruction) bool {
		if !in.onlyComputes() || in.op.has(setsFlag) && isFlagRead[in.number] {
			return true
		}
		for word, end := words.of(in.operand(roleResult)); word < end; word++ {
			if isRead[word] {
				return !in.changesNothing()
			}
		}
		return false
	}
	// A loop can read a value above its writer, so this goes round until nothing more is needed.
	for grew := true; grew; {
		grew = false
		for i := len(k.code) - 1; i >= 0; i-- {
			in := &k.code[i]
			if isKept[i] || !isNeeded(in) {
				continue
			}
			isKept[i], grew = true, true
			for _, o := range in.reads() {
				if o.kind == kindFlag {
					isFlagRead[o.virtual] = true
				}
				for word, end := words.of(o); word < end; word++ {
					isRead[word] = true
				}
			}
		}
	}
	out := k.code[:0]
	for i, kept := range isKept {
		if kept {
			out = append(out, k.code[i])
		}
	}
	k.code = out
}
