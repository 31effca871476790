// Package codeobject makes AMDGPU code objects with LLVM's tools, and reads them.
package codeobject

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"rules_rocm/generator/internal/target"
)

// Version is the code object version of everything built. Different versions do not link together.
const Version = "5"

// Tools runs LLVM with the flags that the Bazel rules use, so that both give the same bytes.
type Tools struct {
	bin string
	cpu atomic.Int64
}

// FindTools looks in a ROCm or LLVM install.
func FindTools(install string) (*Tools, error) {
	names := []string{"clang", "llvm-mc", "ld.lld"}
	for _, folder := range []string{"lib/llvm", "llvm", "."} {
		bin, err := filepath.Abs(filepath.Join(install, folder, "bin"))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(names, func(name string) bool {
			_, err := os.Stat(filepath.Join(bin, name))
			return err != nil
		}) {
			return &Tools{bin: bin}, nil
		}
	}
	return nil, fmt.Errorf("%s has no LLVM: %s must be in its bin, lib/llvm/bin or llvm/bin", install, strings.Join(names, ", "))
}

// CPU is the processor time that the tools have used.
func (t *Tools) CPU() time.Duration { return time.Duration(t.cpu.Load()) }

func (t *Tools) run(ctx context.Context, tool string, args ...string) error {
	command := exec.CommandContext(ctx, filepath.Join(t.bin, tool), args...)
	output, err := command.CombinedOutput()
	if state := command.ProcessState; state != nil {
		t.cpu.Add(int64(state.UserTime() + state.SystemTime()))
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, bytes.TrimSpace(output))
	}
	return nil
}

// Compile turns header-free HIP into assembly. No two units of one code object may share a name.
func (t *Tools) Compile(ctx context.Context, id target.ID, unit, source, assembly string) error {
	return t.run(ctx, "clang", "-x", "hip", "--offload-arch="+id.String(), "--offload-device-only", "--no-gpu-bundle-output",
		"--no-default-config", "-no-canonical-prefixes", "-std=c++17", "-O3", "-S", "-mcode-object-version="+Version, "-cuid="+unit,
		"-nogpuinc", "-nogpulib", "-nostdinc", source, "-o", assembly)
}

// Assemble turns assembly into a relocatable object.
func (t *Tools) Assemble(ctx context.Context, id target.ID, assembly, object string) error {
	args := []string{"-triple=amdgcn-amd-amdhsa", "-mcpu=" + id.Arch, "-filetype=obj", "--amdhsa-code-object-version=" + Version}
	for _, feature := range id.Features() {
		sign := len(feature) - 1
		args = append(args, "-mattr="+feature[sign:]+feature[:sign])
	}
	return t.run(ctx, "llvm-mc", append(args, assembly, "-o", object)...)
}

// Link links objects in their order, and then those of onDemand that define a symbol they refer to.
func (t *Tools) Link(ctx context.Context, objects, onDemand []string, codeObject string) error {
	return t.run(ctx, "ld.lld", slices.Concat([]string{"-shared", "--threads=1", "--no-undefined", "-o", codeObject},
		objects, []string{"--start-lib"}, onDemand, []string{"--end-lib"})...)
}
