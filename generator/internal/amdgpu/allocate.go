package amdgpu

import (
	"cmp"
	"slices"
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

func lifetimes(k *Kernel) []lifetime {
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
	// What enters a loop must survive all of it.
	positions := k.labelPositions()
	for i := range code {
		if !code[i].isBranch() || positions[code[i].label()] > i {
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
}

func startsAt(l lifetime, at int32) int { return cmp.Compare(l.first, at) }

func (f *registerFile) isFree(register int, life lifetime) bool {
	if register >= len(f.taken) {
		return true
	}
	taken := f.taken[register]
	i, _ := slices.BinarySearchFunc(taken, life.last+1, startsAt)
	return i == 0 || !taken[i-1].overlaps(life)
}

func (f *registerFile) find(count, alignment int, life lifetime) int {
	first := 0
	for r := 0; r < first+count; r++ {
		if !f.isFree(r, life) {
			first = (r/alignment + 1) * alignment
			r = first - 1
		}
	}
	return first
}

func (f *registerFile) take(first, count int, life lifetime) {
	for len(f.taken) < first+count {
		f.taken = append(f.taken, nil)
	}
	for r := first; r < first+count; r++ {
		i, _ := slices.BinarySearchFunc(f.taken[r], life.first, startsAt)
		f.taken[r] = slices.Insert(f.taken[r], i, life)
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

// allocate gives every virtual register a physical one and rewrites the operands.
// Wide runs go first and long lives next, so that narrow, brief values fill the gaps.
func allocate(k *Kernel) error {
	code, virtuals, lives := k.code, k.virtuals, lifetimes(k)
	order := make([]int, 0, len(virtuals))
	for v := range virtuals {
		if lives[v].first >= 0 {
			order = append(order, v)
		}
	}
	slices.SortFunc(order, func(x, y int) int {
		return cmp.Or(
			cmp.Compare(virtuals[y].fixed, virtuals[x].fixed),
			cmp.Compare(virtuals[y].alignment(), virtuals[x].alignment()),
			cmp.Compare(lives[y].last-lives[y].first, lives[x].last-lives[x].first),
			cmp.Compare(x, y))
	})
	files := [...]registerFile{kindScalar: {}, kindVector: {base: firstVector}, kindAccumulator: {base: firstAccumulator}}
	physical := make([]int32, len(virtuals))
	for _, v := range order {
		virtual, file := virtuals[v], &files[virtuals[v].kind]
		first := virtual.fixed - file.base
		if virtual.fixed < 0 {
			first = file.find(virtual.count, virtual.alignment(), lives[v])
		}
		file.take(first, virtual.count, lives[v])
		physical[v] = int32(file.base + first)
	}
	for i := range code {
		for n := range code[i].all() {
			if o := &code[i].operands[n]; o.isVirtual() {
				o.value += physical[o.virtual]
			}
		}
	}
	k.Registers = Registers{len(files[kindScalar].taken), len(files[kindVector].taken), len(files[kindAccumulator].taken)}
	return nil
}
