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

// Write writes one source file, of assembly or of HIP.
func Write(w io.Writer, t target.ID, codes []Code) error {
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
	return amdgpu.WriteModule(w, t, assembly)
}

// WriteSource is Write to a file, which is written whole or not at all.
func WriteSource(path string, t target.ID, codes []Code) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := errors.Join(Write(buffered, t, codes), buffered.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
