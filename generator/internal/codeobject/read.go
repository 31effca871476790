package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"maps"
	"os"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// ErrBundle is returned for an offload bundle, the compressed container that AMD ships.
var ErrBundle = errors.New("the code object is an offload bundle")

// File is an open code object. It is not for concurrent use.
type File struct {
	elf     *elf.File
	file    *os.File
	kernels map[string]elf.Symbol
	buffer  [32 << 10]byte // for Checksum
}

// Open opens a linked code object.
func Open(path string) (_ *File, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
		}
	}()
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && (string(magic[:]) == "CCOB" || string(magic[:]) == "__CL") {
		return nil, ErrBundle
	}
	f := &File{file: file, kernels: map[string]elf.Symbol{}}
	if f.elf, err = elf.NewFile(file); err != nil {
		return nil, fmt.Errorf("not a code object: %w", err)
	}
	if f.elf.Machine != elf.EM_AMDGPU || f.elf.Type != elf.ET_DYN {
		return nil, errors.New("not a linked AMDGPU code object")
	}
	symbols, err := f.elf.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	described := map[string]bool{}
	for _, s := range symbols {
		if name, ok := strings.CutSuffix(s.Name, ".kd"); ok && s.Section != elf.SHN_UNDEF {
			described[name] = true
		}
	}
	for _, s := range symbols {
		if described[s.Name] && s.Section != elf.SHN_UNDEF {
			f.kernels[s.Name] = s
		}
	}
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// HasKernel reports whether the file defines both the code and the descriptor of a kernel.
func (f *File) HasKernel(name string) bool {
	_, ok := f.kernels[name]
	return ok
}

// Kernels gives the names for which HasKernel is true, in any order.
func (f *File) Kernels() iter.Seq[string] { return maps.Keys(f.kernels) }

// Checksum tells one kernel's code from another's. A hand-written kernel that states no size has checksum 0.
func (f *File) Checksum(name string) (uint32, error) {
	s := f.kernels[name]
	if int(s.Section) >= len(f.elf.Sections) {
		return 0, fmt.Errorf("kernel %s is in no section", name)
	}
	section := f.elf.Sections[s.Section]
	hash := crc32.NewIEEE()
	_, err := io.CopyBuffer(hash, io.NewSectionReader(f.file, int64(section.Offset+s.Value-section.Addr), int64(s.Size)), f.buffer[:])
	return hash.Sum32(), err
}

// Resources is what a kernel takes of a compute unit.
type Resources struct {
	Name      string `msgpack:".name" json:"-"`
	VGPRs     int    `msgpack:".vgpr_count" json:"vgprs"` // accumulation registers included
	AGPRs     int    `msgpack:".agpr_count" json:"agprs"`
	SGPRs     int    `msgpack:".sgpr_count" json:"sgprs"`
	LDSBytes  int    `msgpack:".group_segment_fixed_size" json:"ldsBytes"`
	Threads   int    `msgpack:".max_flat_workgroup_size" json:"threads"`
	CodeBytes int    `msgpack:"-" json:"codeBytes"`
}

const metadataNoteType = 32

// ReadResources is File.Resources for the code object at a path.
func ReadResources(path string) (map[string]Resources, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	resources, err := file.Resources()
	return resources, errors.Join(err, file.Close())
}

// Resources reads the metadata of every kernel. Each linked object brings its own note.
func (f *File) Resources() (map[string]Resources, error) {
	found := map[string]Resources{}
	section := f.elf.Section(".note")
	if section == nil {
		return found, nil
	}
	notes, err := section.Data()
	if err != nil {
		return nil, err
	}
	for reader := bytes.NewReader(notes); reader.Len() > 0; {
		var header struct{ NameSize, Size, Type uint32 }
		if err := binary.Read(reader, binary.LittleEndian, &header); err != nil {
			return nil, fmt.Errorf("reading a note: %w", err)
		}
		padded := func(n uint32) int64 { return (int64(n) + 3) &^ 3 }
		start := reader.Size() - int64(reader.Len()) + padded(header.NameSize)
		var metadata struct {
			Kernels []Resources `msgpack:"amdhsa.kernels"`
		}
		if header.Type == metadataNoteType {
			if err := msgpack.NewDecoder(io.NewSectionReader(reader, start, int64(header.Size))).Decode(&metadata); err != nil {
				return nil, fmt.Errorf("reading the kernels' metadata: %w", err)
			}
		}
		for _, k := range metadata.Kernels {
			k.CodeBytes = int(f.kernels[k.Name].Size)
			found[k.Name] = k
		}
		if _, err := reader.Seek(start+padded(header.Size), io.SeekStart); err != nil {
			return nil, err
		}
	}
	return found, nil
}
