package plan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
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

// CustomKernels names each hand-written kernel after its file, as Tensile does.
func CustomKernels(paths []string) (map[string]string, error) {
	byName := map[string]string{}
	for _, path := range paths {
		name, ok := strings.CutSuffix(filepath.Base(path), ".s")
		if !ok {
			return nil, fmt.Errorf("%s: a custom kernel's file is its name and .s", path)
		}
		if other := byName[name]; other != "" && other != path {
			return nil, fmt.Errorf("custom kernel %s is in both %s and %s", name, other, path)
		}
		byName[name] = path
	}
	return byName, nil
}

var targetDirective = regexp.MustCompile(`(?m)^[ \t]*\.amdgcn_target[ \t]+"amdgcn-amd-amdhsa--(gfx[0-9a-f]+)[^"\n]*"`)

// EmitCustom prepares a hand-written kernel for linking with generated ones. It takes the target's features
// and their metadata version, since the HIP runtime merges a file's notes only if their versions agree.
// A kernel for another architecture gives an empty file.
func EmitCustom(t target.ID, path, assembly string) error {
	source, err := yamldoc.ReadFile(path)
	if err != nil {
		return err
	}
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	if declared := targetDirective.FindSubmatch(source); declared != nil && string(declared[1]) != t.Arch {
		return os.WriteFile(assembly, nil, 0o666)
	}
	source = targetDirective.ReplaceAllLiteral(source, fmt.Appendf(nil, `.amdgcn_target "amdgcn-amd-amdhsa--%s"`, t))
	start, end, err := logic.MetadataSpan(source)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var metadata map[string]any
	if err := yaml.Unmarshal(source[start:end], &metadata); err != nil || metadata == nil {
		return fmt.Errorf("%s: the metadata is not a YAML mapping: %v", path, err)
	}
	metadata["amdhsa.version"] = []int{1, 2}
	delete(metadata, "custom.config")
	rewritten, err := yaml.Marshal(metadata)
	if err != nil {
		return err
	}
	return os.WriteFile(assembly, slices.Concat(source[:start], []byte("---\n"), rewritten, []byte("...\n"), source[end:]), 0o666)
}
