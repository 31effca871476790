package launch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Assemble makes a code object of AMDGPU assembly, for a target ID such as gfx942:xnack-.
// llvm is the prefix of an LLVM install, with clang and ld.lld in bin/.
func Assemble(llvm, target string, assembly []byte) (codeObject []byte, err error) {
	dir, err := os.MkdirTemp("", "assemble")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	object, linked := filepath.Join(dir, "kernels.o"), filepath.Join(dir, "kernels.co")
	for _, step := range [][]string{
		{"clang", "--target=amdgcn-amd-amdhsa", "-mcpu=" + target, "-mcode-object-version=5", "-nogpulib", "-c", "-o", object, "-x", "assembler", "-"},
		{"ld.lld", "-shared", "-o", linked, object},
	} {
		command := exec.Command(filepath.Join(llvm, "bin", step[0]), step[1:]...)
		command.Stdin = bytes.NewReader(assembly)
		if output, err := command.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", step[0], err, output)
		}
	}
	return os.ReadFile(linked)
}
