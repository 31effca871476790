// Package machine executes kernels and applies the hardware's rules to them.
package machine

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/object"
)

// A Program is a code object whose instructions are decoded as they are needed.
// It is safe for concurrent use.
type Program struct {
	File *object.File
	llvm string
	// target runs it. For a generic code object that may be any member.
	target *isa.Target

	mu       sync.Mutex
	routines map[routineKey]*routine
}

// A function that two kernels call is judged against each one's descriptor, so each has its own copy.
type routineKey struct {
	kernel *object.Kernel
	start  uint64
}

// A routine is decoded code, with a slot for each word.
type routine struct {
	start uint64
	slots []slot
}

type slot struct {
	// inst is nil inside an instruction.
	inst *inst
	// passed is the hash of a path to the instruction on which its static checks passed.
	passed atomic.Uint64
}

// NewProgram returns the program of a code object on a target. llvm is the prefix of an LLVM install.
func NewProgram(llvm string, file *object.File, target *isa.Target) *Program {
	return &Program{File: file, llvm: llvm, target: target, routines: map[routineKey]*routine{}}
}

// Decode decodes kernels with at most one run of the disassembler.
func (p *Program) Decode(kernels ...*object.Kernel) error {
	keys := make([]routineKey, len(kernels))
	for i, k := range kernels {
		keys[i] = routineKey{k, k.Code.Start}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.decode(keys)
}

// Listing calls visit with each of a kernel's instructions and its distance from the entry point.
func (p *Program) Listing(k *object.Kernel, visit func(offset int, in *isa.Inst)) error {
	r, err := p.routine(k, k.Code.Start)
	if err != nil {
		return err
	}
	for i := range r.slots {
		if in := r.slots[i].inst; in != nil {
			visit(4*i, &in.Inst)
		}
	}
	return nil
}

// routine returns decoded code in which an instruction starts at addr.
func (p *Program) routine(k *object.Kernel, addr uint64) (*routine, error) {
	if addr < p.File.Text.Start || addr >= p.File.Text.End || addr%4 != 0 {
		return nil, errOutsideCode
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.routines[routineKey{k, k.Code.Start}]; r != nil && r.at(addr) != nil {
		return r, nil
	}
	key := routineKey{k, addr}
	err := p.decode([]routineKey{key})
	return p.routines[key], err
}

var errOutsideCode = errors.New("the next instruction is outside the code")

func (r *routine) at(addr uint64) *slot {
	if i := (addr - r.start) / 4; i < uint64(len(r.slots)) && r.slots[i].inst != nil && addr%4 == 0 {
		return &r.slots[i]
	}
	return nil
}

// TargetOf returns the processor as it runs a kernel, whose wave size changes what instructions mean.
func (p *Program) TargetOf(k *object.Kernel) *isa.Target { return p.target.ForWaves(k.Wave32) }

func (p *Program) decode(keys []routineKey) error {
	return errors.Join(p.decodeFor(p.target, keys), p.decodeFor(p.target.ForWaves(false), keys))
}

// decodeFor decodes the routines of those kernels that run on t.
func (p *Program) decodeFor(t *isa.Target, keys []routineKey) error {
	// Code outside a kernel has no known end, so it is decoded a piece at a time.
	const pieceSize = 4096
	var encodings []isa.Encoding
	var slots []*slot
	decoded := map[routineKey]*routine{}
	for _, key := range keys {
		if p.TargetOf(key.kernel) != t || p.routines[key] != nil || decoded[key] != nil {
			continue
		}
		end := key.kernel.Code.End
		if key.start != key.kernel.Code.Start {
			end = min(key.start+pieceSize, p.File.Text.End)
		}
		r := &routine{start: key.start, slots: make([]slot, (end-key.start+3)/4)}
		decoded[key] = r
		for at := key.start; at < end; {
			encoding, size := t.Next(p.File.Image[at:])
			encodings, slots = append(encodings, encoding), append(slots, &r.slots[(at-key.start)/4])
			at += uint64(size)
		}
	}
	if len(decoded) == 0 {
		return nil
	}
	insts, err := dictionaries[t].lookUp(p.llvm, encodings)
	if err != nil {
		return err
	}
	for i, s := range slots {
		s.inst = insts[i]
	}
	maps.Copy(p.routines, decoded)
	return nil
}
