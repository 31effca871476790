package amdgpu

import (
	"cmp"
	"slices"
	"sort"
)

// Registers counts the physical registers of each file that a kernel uses.
type Registers struct {
	Scalar, Vector, Accumulator int
}

// lifetime is the inclusive range of instruction indices over which a virtual register holds a value.
// An instruction's results therefore never share a register with its sources, as a memory
// instruction that is replayed after a page fault requires.
type lifetime struct{ first, last int32 }

func (l lifetime) overlaps(m lifetime) bool { return l.first <= m.last && m.first <= l.last }

// mentions gives each virtual register's first and last instruction. The first is -1 if it has none.
func mentions(k *Kernel) []lifetime {
	code, lives := k.code, make([]lifetime, len(k.virtuals))
	for i := range lives {
		lives[i].first = -1
	}
	for i := range code {
		for _, o := range code[i].all() {
			if !o.isVirtual() {
				continue
			}
			life := &lives[o.virtual]
			if life.first < 0 {
				life.first = int32(i)
			}
			life.last = int32(i)
		}
	}
	return lives
}

// lifetimes stretches the mentions, since what enters a loop must survive all of it.
func lifetimes(k *Kernel) []lifetime {
	code, lives, positions := k.code, mentions(k), k.labelPositions()
	for i := range code {
		if !code[i].op.has(branches) || positions[code[i].label()] > i {
			continue
		}
		head := int32(positions[code[i].label()])
		for v := range lives {
			if life := &lives[v]; life.first < head && life.last > head {
				life.last = max(life.last, int32(i))
			}
		}
	}
	return lives
}

// registerFile records when each register of one file is taken, in order of time.
type registerFile struct {
	base  int
	taken [][]lifetime
	// watched says of each pair in use whether its values are read by vector instructions. Nil mixes the two sorts.
	watched map[int]bool
}

// startingBefore counts the lifetimes of a register that start before an instruction.
func startingBefore(taken []lifetime, at int32) int {
	return sort.Search(len(taken), func(i int) bool { return taken[i].first >= at })
}

func (f *registerFile) isFree(register int, life lifetime) bool {
	if register >= len(f.taken) {
		return true
	}
	taken := f.taken[register]
	i := startingBefore(taken, life.last+1)
	return i == 0 || !taken[i-1].overlaps(life)
}

func (f *registerFile) suits(register int, isWatched bool) bool {
	if f.watched == nil {
		return true
	}
	pairIsWatched, inUse := f.watched[register/2]
	return !inUse || pairIsWatched == isWatched
}

func (f *registerFile) find(v virtual, life lifetime) int {
	first, alignment := 0, v.alignment()
	for r := 0; r < first+v.count; r++ {
		if !f.isFree(r, life) || !f.suits(r, v.isWatched) {
			first = (r/alignment + 1) * alignment
			r = first - 1
		}
	}
	return first
}

func (f *registerFile) take(first int, v virtual, life lifetime) {
	for len(f.taken) < first+v.count {
		f.taken = append(f.taken, nil)
	}
	for r := first; r < first+v.count; r++ {
		if f.watched != nil {
			f.watched[r/2] = v.isWatched
		}
		f.taken[r] = slices.Insert(f.taken[r], startingBefore(f.taken[r], life.first), life)
	}
}

func (v virtual) alignment() int {
	switch {
	case v.count == 1:
		return 1
	case v.kind == kindScalar && v.count >= 4:
		return 4
	}
	return 2
}

// placingOrder lists the virtual registers that are used. After the fixed ones, wide runs go first and long lives next,
// so that narrow, brief values fill the gaps.
func placingOrder(virtuals []virtual, lives []lifetime) []int {
	order, urgency := make([]int, 0, len(virtuals)), make([]int64, len(virtuals))
	for v, life := range lives {
		if life.first >= 0 {
			order = append(order, v)
			urgency[v] = int64(virtuals[v].fixed+1)<<40 | int64(virtuals[v].alignment())<<32 | int64(life.last-life.first)
		}
	}
	slices.SortFunc(order, func(x, y int) int { return cmp.Or(cmp.Compare(urgency[y], urgency[x]), x-y) })
	return order
}

// allocate gives every virtual register a physical one and rewrites the operands.
func allocate(k *Kernel) error {
	code, lives := k.code, lifetimes(k)
	order := placingOrder(k.virtuals, lives)
	// Keeping apart the scalars that vector instructions read spares most of the waits for results, if there is room.
	keepApart := k.arch.Has(missesScalarResults)
	if keepApart {
		markWatched(k)
	}
	physical := k.place(order, lives, keepApart)
	if keepApart && k.Registers.Scalar > k.arch.scalarRegisters {
		physical = k.place(order, lives, false)
	}
	for i := range code {
		for n := range code[i].all() {
			if o := &code[i].operands[n]; o.isVirtual() {
				o.value += physical[o.virtual]
			}
		}
	}
	return nil
}

// place gives the first physical register of each virtual one, and counts the registers.
func (k *Kernel) place(order []int, lives []lifetime, keepApart bool) []int32 {
	files := [...]registerFile{kindScalar: {}, kindVector: {base: firstVector}, kindAccumulator: {base: firstAccumulator}}
	if keepApart {
		files[kindScalar].watched = map[int]bool{}
	}
	physical := make([]int32, len(k.virtuals))
	for _, v := range order {
		virtual, file := k.virtuals[v], &files[k.virtuals[v].kind]
		first := virtual.fixed - file.base
		if virtual.fixed < 0 {
			first = file.find(virtual, lives[v])
		}
		file.take(first, virtual, lives[v])
		physical[v] = int32(file.base + first)
	}
	k.Registers = Registers{len(files[kindScalar].taken), len(files[kindVector].taken), len(files[kindAccumulator].taken)}
	return physical
}

func markWatched(k *Kernel) {
	for i := range k.code {
		for _, o := range k.code[i].reads() {
			if o.kind == kindScalar && k.code[i].op.usesVectorUnit() {
				k.virtuals[o.virtual].isWatched = true
			}
		}
	}
}
