// Package codeobject makes AMDGPU code objects with LLVM's tools, and reads them.
package codeobject

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/llvm"
)

// Tools are LLVM's, for parsed targets.
type Tools struct{ *llvm.Tools }

// FindTools looks in a ROCm or LLVM install.
func FindTools(install string) (*Tools, error) {
	names := []string{"clang", "llvm-mc", "ld.lld"}
	for _, folder := range []string{"lib/llvm", "llvm", "."} {
		bin, err := filepath.Abs(filepath.Join(install, folder, "bin"))
		if err != nil {
			return nil, err
		}
		if tools := (&llvm.Tools{Bin: bin, Prepare: endWithUs}); tools.Has(names...) {
			return &Tools{tools}, nil
		}
	}
	return nil, fmt.Errorf("%s has no LLVM: %s must be in its bin, lib/llvm/bin or llvm/bin", install, strings.Join(names, ", "))
}

// Compile turns header-free HIP into a relocatable object. No two units of one code object may share a name.
func (t *Tools) Compile(ctx context.Context, id target.ID, unit, source, object string) error {
	return t.Tools.Compile(ctx, id.String(), unit, source, object)
}

// Assemble turns assembly into a relocatable object.
func (t *Tools) Assemble(ctx context.Context, id target.ID, assembly, object string) error {
	return t.Tools.Assemble(ctx, id.String(), assembly, object)
}
