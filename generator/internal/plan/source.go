package plan

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/target"
)

// Outputs names the files of a plan.
type Outputs struct {
	Record, Helpers string
	Shards          []string
}

// Write writes the plan's files. A shard holds nothing but its kernels, so most edits leave most shards alone.
func (p *Plan) Write(out Outputs) error {
	errs := []error{p.Record.WriteFile(out.Record), kernel.WriteFile(out.Helpers, p.Helpers.Sorted())}
	for i, shard := range p.Kernels.Shards(len(out.Shards)) {
		errs = append(errs, kernel.WriteFile(out.Shards[i], shard))
	}
	return errors.Join(errs...)
}

// create writes a file whole or not at all.
func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := errors.Join(write(buffered), buffered.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Emit writes the assembly of a shard's kernels.
func Emit(family kernel.Family, t target.ID, shard, assembly string) error {
	specs, err := kernel.ReadFiles(shard)
	if err != nil {
		return err
	}
	return create(assembly, func(w io.Writer) error {
		var generated []kernel.Spec
		for _, spec := range specs.Sorted() {
			if !spec.IsHandWritten() {
				generated = append(generated, spec)
			} else if _, err := fmt.Fprintf(w, ".globl %s\n", spec.Name); err != nil { // makes the linker take its object
				return err
			}
		}
		if len(generated) == 0 {
			return nil
		}
		return family.WriteKernels(w, t, generated)
	})
}

// EmitHelpers merges the helpers that several plans need, and spreads them over HIP files.
func EmitHelpers(family kernel.Family, needs, sources []string) error {
	helpers, err := kernel.ReadFiles(needs...)
	if err != nil {
		return err
	}
	var errs []error
	for i, unit := range helpers.Shards(len(sources)) {
		errs = append(errs, create(sources[i], func(w io.Writer) error { return family.WriteHelpers(w, unit) }))
	}
	return errors.Join(errs...)
}
