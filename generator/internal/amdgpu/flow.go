package amdgpu

import "sync"

// rewriteForward replaces the code by what step appends for each instruction. The state that step gets covers
// every path to that instruction. join adds another path's state to one, and reports whether that was news.
func rewriteForward[S any](k *Kernel, join func(S, S) (S, bool), step func(S, *instruction, []instruction) (S, []instruction)) {
	code, positions := k.code, k.labelPositions()
	type arrival struct {
		branched, fell S   // what the branches to the label bring, and the instruction before it
		written        int // the length of the new code up to the label
	}
	atLabel, out := make([]arrival, k.labels), spareCode()
	var state, unreached S
	for i := 0; i < len(code); i++ {
		in := &code[i]
		if in.op == opLabel {
			at := &atLabel[in.label()]
			at.fell, _ = join(unreached, state)
			state, _ = join(state, at.branched)
			at.written, out = len(out), append(out, *in)
			continue
		}
		state, out = step(state, in, out)
		again := i
		for l, end := in.targets(); l < end; l++ {
			var news bool
			if atLabel[l].branched, news = join(atLabel[l].branched, state); news {
				again = min(again, positions[l])
			}
		}
		// A loop is done again until its backward branch brings no news.
		if again < i {
			at := &atLabel[code[again].label()]
			i, state, out = again-1, at.fell, out[:at.written]
		} else if !in.fallsThrough() {
			state = unreached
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
