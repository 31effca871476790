package amdgpu

import "sync"

// rewriteForward replaces the code by what step appends for each instruction. The state that step gets covers
// every path to that instruction. join adds another path's state to one, and reports whether that was news.
func rewriteForward[S any](k *Kernel, join func(S, S) (S, bool), step func(S, *instruction, []instruction) (S, []instruction)) {
	code, positions := k.code, k.labelPositions()
	atLabel := make([]S, k.labels)
	out := spareCode()
	// A pass is final once no backward branch brings news to a label that it has passed.
	for settled := false; !settled; {
		settled, out = true, out[:0]
		var state, unreached S
		for i := range code {
			in := &code[i]
			if in.op == opLabel {
				state, _ = join(state, atLabel[in.label()])
				out = append(out, *in)
				continue
			}
			state, out = step(state, in, out)
			for l, end := in.targets(); l < end; l++ {
				var news bool
				atLabel[l], news = join(atLabel[l], state)
				settled = settled && (!news || positions[l] > i)
			}
			if !in.fallsThrough() {
				state = unreached
			}
		}
	}
	k.replaceCode(out)
}

// codeLists keeps lists of instructions for the next pass or kernel, which spares most of the generator's allocation.
var codeLists = sync.Pool{New: func() any { return new(make([]instruction, 0, 2048)) }}

func spareCode() []instruction { return (*codeLists.Get().(*[]instruction))[:0] }

func (k *Kernel) replaceCode(code []instruction) {
	codeLists.Put(new(k.code))
	k.code = code
}
