package amdgpu

import (
	"fmt"
	"slices"
)

// fault is an internal error at the i-th instruction. No input should lead to one.
func (k *Kernel) fault(i int, format string, args ...any) error {
	return fmt.Errorf("internal error in kernel %s: instruction %d, %s, %s", k.Name, i, k.code[i].op.name, fmt.Sprintf(format, args...))
}

var kindNames = [...]string{"nothing", "a scalar", "a vector", "an accumulator", "a special register", "a constant", "a flag"}

// verifyOperands holds each operand to the kinds and the width of its parameter.
func verifyOperands(k *Kernel) error {
	for i := range k.code {
		in := &k.code[i]
		if int(in.arity) != len(in.op.parameters) {
			return k.fault(i, "has %d operands and takes %d", in.arity, len(in.op.parameters))
		}
		for n, p := range in.op.parameters {
			o, width := &in.operands[n], p.width
			if p.kinds&(1<<o.kind) == 0 {
				return k.fault(i, "cannot take %s as its %s", kindNames[o.kind], roleNames[p.role])
			}
			if width == laneMask {
				width = k.arch.maskWords
			}
			isMaskRegister := p.width == laneMask && (*o == VCC || *o == exec)
			if o.count != 0 && o.Len() != width && width != anyWidth && !isMaskRegister {
				return k.fault(i, "has %d registers as its %s and takes %d", o.count, roleNames[p.role], width)
			}
		}
	}
	return nil
}

// holders gives for each of some physical registers the value in it that is still to be read, or 0.
// Values are numbered from 1.
type holders []int32

// mention steps back over a read of a value, which makes it live, or a write, before which it is dead.
// It reports whether no other value was live in the register.
func (h holders) mention(register int, value int32, isRead bool) bool {
	alone := h[register] == 0 || h[register] == value
	if h[register] = 0; isRead {
		h[register] = value
	}
	return alone
}

// traceLiveness follows values from their reads back to their writes, along every branch. It shares nothing
// with the allocator's lifetimes. step applies one instruction, and reports whether its values had their registers
// to themselves. A value for which skipped is true is not live on the branch to that label.
func (k *Kernel) traceLiveness(what string, count int, step func(*instruction, holders) bool, skipped func(Label, int32) bool) error {
	positions, all := k.labelPositions(), make(holders, (k.labels+1)*count)
	live := all[k.labels*count:]
	atLabel := func(l Label) holders { return all[int(l)*count:][:count] }
	isLoopHead := make([]bool, k.labels)
	for settled := false; !settled; {
		settled = true
		clear(live)
		for i := len(k.code) - 1; i >= 0; i-- {
			in := &k.code[i]
			if !in.fallsThrough() {
				clear(live)
			}
			if in.op == opLabel {
				// A pass is final once no loop's head has learnt of a live value that its backward branch has not seen.
				settled = settled && (!isLoopHead[in.label()] || slices.Equal(live, atLabel(in.label())))
				copy(atLabel(in.label()), live)
			}
			for l, end := in.targets(); l < end; l++ {
				isLoopHead[l] = isLoopHead[l] || positions[l] < i
				for r, value := range atLabel(l) {
					if value != 0 && value != live[r] && !skipped(l, value) && !live.mention(r, value, true) {
						return k.fault(i, "leads to reads of two values in one %s", what)
					}
				}
			}
			if !step(in, live) {
				return k.fault(i, "uses a %s that holds another live value", what)
			}
		}
	}
	if slices.Max(live) != 0 {
		return fmt.Errorf("internal error in kernel %s: some path reads a %s that nothing wrote", k.Name, what)
	}
	return nil
}

// verifyFlags checks that SCC holds the value that each reader names.
func verifyFlags(k *Kernel) error {
	step := func(in *instruction, scc holders) bool {
		return (!in.op.has(setsFlag) || scc.mention(0, in.number, false)) && (!in.op.has(readsFlag) || scc.mention(0, in.operand(roleFlag).virtual, true))
	}
	return k.traceLiveness("flag", 1, step, func(Label, int32) bool { return false })
}

// verifyAllocation checks that no register holds two live values, and that every value is written before it is read.
func verifyAllocation(k *Kernel) error {
	used := k.Registers
	// These pack the three files' registers without gaps.
	shifts := [...]int{kindScalar: 0, kindVector: used.Scalar - firstVector, kindAccumulator: used.Scalar + used.Vector - firstAccumulator}
	mention := func(live holders, operands []Operand, isRead bool) bool {
		for _, o := range operands {
			for r := 0; o.isVirtual() && r < o.Len(); r++ {
				if !live.mention(shifts[o.kind]+int(o.value)+r, o.virtual+1, isRead) {
					return false
				}
			}
		}
		return true
	}
	step := func(in *instruction, live holders) bool {
		return in.op == opAwait || (mention(live, in.writes(), false) && mention(live, in.reads(), true)) // an Await reads no value
	}
	skipped := func(l Label, value int32) bool { return k.setUps[l][0] < value && value <= k.setUps[l][1] }
	return k.traceLiveness("register", used.Scalar+used.Vector+used.Accumulator, step, skipped)
}
