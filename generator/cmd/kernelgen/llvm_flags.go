package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"rules_rocm/generator/internal/codeobject"
)

// toolFlags are those by which TensileCreateLibrary's callers name a program of their LLVM, in the order that they are tried.
var toolFlags = []string{"assembler", "cxx-compiler", "cmake-cxx-compiler"}

// llvmFlags declares the flags that lead to LLVM.
func llvmFlags(flags *flag.FlagSet) func() (*codeobject.Tools, error) {
	install := flags.String("llvm", "", "a ROCm or LLVM `install`; by default that of --assembler or --cxx-compiler, then $RULES_ROCM_LLVM, $ROCM_PATH or /opt/rocm")
	var programs []*string
	for _, name := range toolFlags {
		programs = append(programs, flags.String(name, "", ""))
	}
	return func() (*codeobject.Tools, error) {
		for _, program := range programs {
			if tools := toolsBeside(*program); tools != nil && *install == "" {
				return tools, nil
			}
		}
		tools, err := codeobject.FindTools(cmp.Or(*install, os.Getenv("RULES_ROCM_LLVM"), os.Getenv("ROCM_PATH"), "/opt/rocm"))
		if err != nil {
			return nil, fmt.Errorf("%w; name an install with --llvm or RULES_ROCM_LLVM, or its compiler with --cxx-compiler", err)
		}
		return tools, nil
	}
}

// toolsBeside finds the install that has a program in its bin folder, or nil. ROCm links its compilers into other folders.
func toolsBeside(program string) *codeobject.Tools {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil
	}
	linked, _ := filepath.EvalSymlinks(path)
	for _, file := range []string{path, linked} {
		if tools, err := codeobject.FindTools(filepath.Join(filepath.Dir(file), "..")); err == nil {
			return tools
		}
	}
	return nil
}
