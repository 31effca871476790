package launch

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	llvmtools "rules_rocm/internal/llvm"
)

// Assemble makes a code object of AMDGPU assembly, for a target ID such as gfx942:xnack-.
// llvm is the prefix of an LLVM install, with ld.lld and either llvm-mc or clang in bin/.
func Assemble(llvm, target string, assembly []byte) (codeObject []byte, err error) {
	dir, err := os.MkdirTemp("", "assemble")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	ctx, tools := context.Background(), llvmtools.Tools{Bin: filepath.Join(llvm, "bin"), AllowUndefined: true}
	stem := filepath.Join(dir, "kernels")
	if err := os.WriteFile(stem+".s", assembly, 0o600); err != nil {
		return nil, err
	}
	if err := tools.Assemble(ctx, target, stem+".s", stem+".o"); err != nil {
		return nil, err
	}
	if err := tools.Link(ctx, []string{stem + ".o"}, nil, stem+".co"); err != nil {
		return nil, err
	}
	return os.ReadFile(stem + ".co")
}
