// Package object reads linked AMDGPU code objects: their image, kernel descriptors and metadata.
package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rules_rocm/simulator/internal/isa"
)

// A File is a linked code object.
type File struct {
	Target *isa.Target
	// Image is the loadable segments, laid out by virtual address.
	Image []byte
	// Kernels are in symbol-table order.
	Kernels []*Kernel
	// Text is the address range of all code.
	Text Range

	metadata func() (map[string]*Metadata, error)
}

// A Range is the addresses from Start up to End.
type Range struct{ Start, End uint64 }

// A Kernel is an entry point and its descriptor.
type Kernel struct {
	Name string
	// Code runs from the entry point to the end of its symbol or, without a size, to the next kernel.
	Code Range
	Descriptor
}

// Parse reads a bare ELF shared object.
func Parse(data []byte) (*File, error) {
	e, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("not an ELF code object: %w", err)
	}
	if e.Machine != elf.EM_AMDGPU || e.Class != elf.ELFCLASS64 {
		return nil, fmt.Errorf("the code is for %v, not AMDGPU", e.Machine)
	}
	if e.Type != elf.ET_DYN {
		return nil, errors.New("the code object is not linked: run ld.lld -shared on it")
	}
	const flagsOffset, version6 = 48, 4
	f, flags := &File{}, binary.LittleEndian.Uint32(data[flagsOffset:])
	if f.Target, err = isa.LookupMachine(flags & 0xff); err != nil {
		return nil, err
	}
	if genericVersion := flags >> 24; f.Target.IsGeneric() && (e.ABIVersion < version6 || genericVersion == 0) {
		return nil, fmt.Errorf("a HIP runtime loads code for %s only from a code object of version 6", f.Target.Name)
	}
	notes, err := f.loadSegments(e, data)
	if err != nil {
		return nil, err
	}
	f.metadata = sync.OnceValues(func() (map[string]*Metadata, error) { return parseNotes(notes) })
	return f, f.findKernels(e)
}

func (f *File) loadSegments(e *elf.File, data []byte) (notes []byte, err error) {
	const largestImage = 1 << 32
	var size uint64
	for _, p := range e.Progs {
		if p.Off > uint64(len(data)) || p.Filesz > uint64(len(data))-p.Off {
			return nil, errors.New("the code object is cut short")
		}
		if p.Type == elf.PT_LOAD {
			if p.Vaddr > largestImage || p.Memsz > largestImage || p.Filesz > p.Memsz {
				return nil, errors.New("a segment of the code object has an impossible size")
			}
			size = max(size, p.Vaddr+p.Memsz)
		}
	}
	f.Image = make([]byte, size)
	for _, p := range e.Progs {
		content := data[p.Off:][:p.Filesz]
		switch p.Type {
		case elf.PT_LOAD:
			copy(f.Image[p.Vaddr:], content)
			if p.Flags&elf.PF_X != 0 {
				f.Text = Range{p.Vaddr, p.Vaddr + p.Filesz}
			}
		case elf.PT_NOTE:
			notes = append(notes, content...)
		}
	}
	return notes, nil
}

func (f *File) findKernels(e *elf.File) error {
	symbols, err := e.DynamicSymbols()
	if err != nil {
		return fmt.Errorf("reading symbols: %w", err)
	}
	sizes := map[uint64]uint64{}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			sizes[s.Value] = max(sizes[s.Value], s.Size)
		}
	}
	var entries []uint64
	for _, s := range symbols {
		name, ok := strings.CutSuffix(s.Name, ".kd")
		if !ok {
			continue
		}
		if s.Value > uint64(len(f.Image)) || uint64(len(f.Image))-s.Value < descriptorSize {
			return fmt.Errorf("the descriptor of %s is outside the code object", name)
		}
		k := &Kernel{Name: name, Descriptor: parseDescriptor(f.Image[s.Value:], f.Target)}
		k.Code.Start = s.Value + k.entryOffset
		if k.Code.Start < f.Text.Start || k.Code.Start >= f.Text.End {
			return fmt.Errorf("the entry point of %s is outside the code", name)
		}
		f.Kernels = append(f.Kernels, k)
		entries = append(entries, k.Code.Start)
	}
	entries = append(entries, f.Text.End)
	slices.Sort(entries)
	for _, k := range f.Kernels {
		next, _ := slices.BinarySearch(entries, k.Code.Start+1)
		k.Code.End = entries[next]
		if size := sizes[k.Code.Start]; size > 0 {
			k.Code.End = min(k.Code.End, k.Code.Start+size)
		}
	}
	return nil
}
