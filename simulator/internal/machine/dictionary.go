package machine

import (
	"maps"
	"sync"

	"rules_rocm/simulator/internal/isa"
)

// A dictionary remembers the meaning of every encoding met on one target. Kernels of a family
// repeat most of theirs, and the disassembler is far slower than a look-up.
type dictionary struct {
	target *isa.Target
	mu     sync.Mutex
	insts  map[isa.Encoding]*inst
}

// dictionaryLimit bounds a dictionary's memory, at about 500 bytes an entry.
const dictionaryLimit = 1 << 20

var dictionaries = func() map[*isa.Target]*dictionary {
	all := map[*isa.Target]*dictionary{}
	for _, t := range isa.Targets {
		for _, form := range []*isa.Target{t, t.ForWaves(false)} {
			all[form] = &dictionary{target: form, insts: map[isa.Encoding]*inst{}}
		}
	}
	return all
}()

func (d *dictionary) lookUp(llvm string, encodings []isa.Encoding) ([]*inst, error) {
	insts := make([]*inst, len(encodings))
	fresh := map[isa.Encoding]*inst{}
	var unknown []isa.Encoding
	d.mu.Lock()
	for i, e := range encodings {
		in := d.insts[e]
		if in == nil {
			if in = fresh[e]; in == nil {
				in = new(inst)
				fresh[e], unknown = in, append(unknown, e)
			}
		}
		insts[i] = in
	}
	d.mu.Unlock()

	texts, err := d.target.Disassemble(llvm, unknown)
	if err != nil {
		return nil, err
	}
	for i, e := range unknown {
		decode(fresh[e], d.target, e, texts[i])
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.insts) > dictionaryLimit {
		clear(d.insts)
	}
	maps.Copy(d.insts, fresh)
	return insts, nil
}
