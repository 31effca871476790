// Package llvm runs LLVM's tools with the flags of rules/private/llvm_actions.bzl, so that both give the same bytes.
package llvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// CodeObjectVersion is the version of all code but a generic target's. Different versions do not link together.
const CodeObjectVersion = "5"

// versionFor gives a generic target the first version that has such targets.
func versionFor(target string) string {
	if strings.Contains(target, "-generic") {
		return "6"
	}
	return CodeObjectVersion
}

// Tools are the programs of one install. A target is an ID such as gfx942:xnack-.
type Tools struct {
	// Bin is the folder of the programs.
	Bin string
	// AllowUndefined lets Link leave symbols for the loader to find.
	AllowUndefined bool
	// Prepare, if set, adjusts each command before it starts.
	Prepare func(*exec.Cmd)

	cpu atomic.Int64
}

// CPU is the processor time that the tools have used.
func (t *Tools) CPU() time.Duration { return time.Duration(t.cpu.Load()) }

// Has reports whether the install has all of these programs.
func (t *Tools) Has(programs ...string) bool {
	return !slices.ContainsFunc(programs, func(name string) bool {
		_, err := os.Stat(filepath.Join(t.Bin, name))
		return err != nil
	})
}

// Compile turns header-free HIP into a relocatable object. No two units of one code object may share a name.
// With -c the driver would link, so it is asked for assembly, and the compiler behind it for an object.
func (t *Tools) Compile(ctx context.Context, target, unit, source, object string) error {
	return t.run(ctx, "clang", object, "-x", "hip", "--offload-arch="+target, "--offload-device-only", "--no-gpu-bundle-output",
		"--no-default-config", "-no-canonical-prefixes", "-std=c++17", "-O3", "-S", "-mcode-object-version="+versionFor(target), "-cuid="+unit,
		"-nogpuinc", "-nogpulib", "-nostdinc", "-Xclang", "-emit-obj", operand(source))
}

// Assemble turns assembly into a relocatable object. Where llvm-mc is not installed, clang's slower copy of it does the work.
func (t *Tools) Assemble(ctx context.Context, target, assembly, object string) error {
	if !t.Has("llvm-mc") {
		return t.run(ctx, "clang", object, "--target=amdgcn-amd-amdhsa", "-mcpu="+target, "-mcode-object-version="+versionFor(target),
			"-nogpulib", "-c", "-x", "assembler", operand(assembly))
	}
	parts := strings.Split(target, ":")
	args := []string{"-triple=amdgcn-amd-amdhsa", "-mcpu=" + parts[0], "-filetype=obj", "--amdhsa-code-object-version=" + versionFor(target)}
	for _, feature := range parts[1:] {
		name := strings.TrimRight(feature, "+-")
		if len(feature) != len(name)+1 {
			return fmt.Errorf("target %q: feature %q must end in + or -", target, feature)
		}
		args = append(args, "-mattr="+feature[len(name):]+name)
	}
	return t.run(ctx, "llvm-mc", object, append(args, operand(assembly))...)
}

// Link links objects in their order, and then those of onDemand that define a symbol they refer to.
func (t *Tools) Link(ctx context.Context, objects, onDemand []string, codeObject string) error {
	args := []string{"-shared", "--threads=1"}
	if !t.AllowUndefined {
		args = append(args, "--no-undefined")
	}
	for _, object := range objects {
		args = append(args, operand(object))
	}
	args = append(args, "--start-lib")
	for _, object := range onDemand {
		args = append(args, operand(object))
	}
	return t.run(ctx, "ld.lld", codeObject, append(args, "--end-lib")...)
}

// operand spells a path so that it is not taken for a flag or for a file of arguments.
func operand(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return "./" + path
}

// run gives the tool its output as an open file, since LLVM replaces each % in an output's path with a random digit.
func (t *Tools) run(ctx context.Context, tool, output string, args ...string) error {
	file, err := os.Create(output)
	if err != nil {
		return err
	}
	var messages bytes.Buffer
	command := exec.CommandContext(ctx, filepath.Join(t.Bin, tool), append(args, "-o", "-")...)
	command.Stdout, command.Stderr = file, &messages
	if t.Prepare != nil {
		t.Prepare(command)
	}
	err = errors.Join(command.Run(), file.Close())
	if state := command.ProcessState; state != nil {
		t.cpu.Add(int64(state.UserTime() + state.SystemTime()))
	}
	// llvm-mc only warns of a processor or a feature that it does not know.
	if err == nil && strings.Contains(messages.String(), "is not a recognized") {
		err = errors.New("unknown target")
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w\n%s", tool, err, bytes.TrimSpace(messages.Bytes())), os.Remove(output))
	}
	return nil
}
