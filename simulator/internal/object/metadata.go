package object

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// Metadata is what the code object's note tells the runtime about a kernel.
type Metadata struct {
	Symbol       string `msgpack:".symbol"`
	Args         []Arg  `msgpack:".args"`
	KernargBytes int    `msgpack:".kernarg_segment_size"`
	MaxGroupSize int    `msgpack:".max_flat_workgroup_size"`
}

// An Arg is one kernel argument.
type Arg struct {
	Name   string `msgpack:".name"`
	Kind   string `msgpack:".value_kind"`
	Offset int    `msgpack:".offset"`
	Size   int    `msgpack:".size"`
}

// Hidden reports whether the runtime, not the caller, supplies the argument.
func (a Arg) Hidden() bool { return strings.HasPrefix(a.Kind, "hidden_") }

// Metadata returns a kernel's metadata. The notes are parsed on first use.
func (f *File) Metadata(kernel string) (*Metadata, error) {
	all, err := f.metadata()
	if err != nil {
		return nil, fmt.Errorf("reading the code object's metadata: %w", err)
	}
	m := all[kernel]
	if m == nil {
		return nil, fmt.Errorf("the code object has no metadata for %s, so a HIP runtime would not find it", kernel)
	}
	return m, nil
}

// parseNotes reads every metadata note: a link keeps one for each of its inputs.
func parseNotes(notes []byte) (map[string]*Metadata, error) {
	const headerSize, metadataType = 12, 32
	padded := func(n uint32) uint64 { return (uint64(n) + 3) &^ 3 }
	all := map[string]*Metadata{}
	for le := binary.LittleEndian; len(notes) >= headerSize; {
		start := headerSize + padded(le.Uint32(notes))
		end := start + padded(le.Uint32(notes[4:]))
		if end > uint64(len(notes)) {
			return nil, errors.New("a note is cut short")
		}
		if le.Uint32(notes[8:]) == metadataType {
			var note struct {
				Kernels []Metadata `msgpack:"amdhsa.kernels"`
			}
			if err := msgpack.Unmarshal(notes[start:end], &note); err != nil {
				return nil, err
			}
			for i, k := range note.Kernels {
				all[strings.TrimSuffix(k.Symbol, ".kd")] = &note.Kernels[i]
			}
		}
		notes = notes[end:]
	}
	return all, nil
}
