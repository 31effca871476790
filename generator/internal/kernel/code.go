package kernel

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/target"
)

// Code is what a family makes of a kernel. One field is set.
type Code struct {
	Assembly *amdgpu.Kernel
	HIP      []string // pieces of text in order; one that several kernels share is written once
	Linked   string   // the symbol of a kernel that comes in an object of its own
}

// Write writes one readable source file, of assembly or of HIP.
func Write(w io.Writer, t target.ID, codes []Code) error { return write(w, t, codes, amdgpu.Readable) }

func write(w io.Writer, t target.ID, codes []Code, notation amdgpu.Notation) error {
	var assembly []*amdgpu.Kernel
	var pieces []string
	for _, c := range codes {
		for _, piece := range c.HIP {
			if !slices.Contains(pieces, piece) {
				pieces = append(pieces, piece)
			}
		}
		if c.Linked != "" { // the reference makes the linker take that object
			pieces = append(pieces, ".globl "+c.Linked+"\n")
		}
		if c.Assembly != nil {
			assembly = append(assembly, c.Assembly)
		}
	}
	if _, err := io.WriteString(w, strings.Join(pieces, "\n")); err != nil || len(assembly) == 0 {
		return err
	}
	return notation.WriteModule(w, t, assembly)
}

// WriteSource writes a source file whole or not at all.
func WriteSource(path string, t target.ID, codes []Code, notation amdgpu.Notation) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := errors.Join(write(buffered, t, codes, notation), buffered.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
