package amdgpu

import "slices"

// These steps of simplify each shorten one pattern that the builder's arithmetic leaves.

// mergeFactors multiplies once where an index was scaled and then scaled again, as from lanes to elements to bytes.
func mergeFactors(k *Kernel, words wordIndex, writes []int32) {
	type product struct {
		x      Operand
		factor int
	}
	products := map[Operand]product{}
	neverChanges := func(o Operand) bool {
		word, _ := words.of(o)
		return o.kind == kindVector && writes[word] == 1
	}
	for i := range k.code {
		in := &k.code[i]
		switch o := &in.operands; {
		case in.op == VMul24 && o[1].kind == kindConstant:
			if p, ok := products[o[2]]; ok && p.factor*int(o[1].value) < 1<<24 {
				o[1], o[2] = Int(p.factor*int(o[1].value)), p.x
			}
			if neverChanges(o[0]) && neverChanges(o[2]) {
				products[o[0]] = product{o[2], int(o[1].value)}
			}
		case in.op == VShiftLAdd && o[2].kind == kindConstant:
			if o[2] == Int(0) && IsPowerOfTwo(products[o[3]].factor) {
				o[1], o[3] = o[3], o[1]
			}
			if p := products[o[1]]; IsPowerOfTwo(p.factor) {
				o[1], o[2] = p.x, Int(int(o[2].value)+Log2(p.factor))
			}
		}
	}
}

// computeInPlace computes a scalar in the place to which it is copied, such as a descriptor's part. The copy must be
// its last use and the place's first, with no label since the scalar's first. It is left as a copy onto itself.
func computeInPlace(k *Kernel, words wordIndex) {
	lives, firstUses := mentions(k), make([]int32, words.count())
	for i := len(k.code) - 1; i >= 0; i-- {
		for _, o := range k.code[i].all() {
			for word, end := words.of(o); o.kind == kindScalar && word < end; word++ {
				firstUses[word] = int32(i)
			}
		}
	}
	lastLabel := int32(-1)
	for i := range int32(len(k.code)) {
		in := &k.code[i]
		if in.op == opLabel {
			lastLabel = i
		}
		to, from := in.operands[0], in.operands[1]
		if in.op != SMov && in.op != SMov64 || to.kind != kindScalar || from.kind != kindScalar {
			continue
		}
		first, end := words.of(to)
		life, source := lives[from.virtual], k.virtuals[from.virtual]
		if source.count == from.Len() && source.fixed < 0 && life.first > lastLabel && life.last == i && slices.Min(firstUses[first:end]) == i {
			rename(k.code[life.first:i+1], from.virtual, to)
			lives[to.virtual].first = min(lives[to.virtual].first, life.first)
		}
	}
}

// rename puts a run of registers in the place of a virtual one.
func rename(code []instruction, virtual int32, to Operand) {
	for i := range code {
		for n, o := range code[i].all() {
			if o.isVirtual() && o.virtual == virtual {
				code[i].operands[n].virtual, code[i].operands[n].value = to.virtual, to.value+o.value
			}
		}
	}
}

// flagsNonZero lists the instructions whose flag says that their result is not zero.
var flagsNonZero = []*Op{SAnd, SOr, SShiftL, SShiftR, SField}

// dropRepeats drops a copy onto itself, and a comparison with zero whose flag the instruction before it has set already.
func dropRepeats(k *Kernel) {
	kept := 0
	for i := range k.code {
		in, before := &k.code[i], &k.code[max(kept-1, 0)]
		switch {
		case (in.op == SMov || in.op == SMov64) && in.operands[0] == in.operands[1]:
		case in.op == SNotEqual && in.operands[1] == Int(0) && slices.Contains(flagsNonZero, before.op) && before.operands[0] == in.operands[0]:
			before.number = in.number
		default:
			k.code[kept] = *in
			kept++
		}
	}
	k.code = k.code[:kept]
}
