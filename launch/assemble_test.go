package launch_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
)

func TestAssembleNeedsOnlyClangAndTheLinker(t *testing.T) {
	llvm, small := testenv.LLVM(t), t.TempDir()
	testenv.Must(t, os.Mkdir(filepath.Join(small, "bin"), 0o777))
	for _, name := range []string{"bin/clang", "bin/ld.lld"} {
		testenv.Must(t, os.Symlink(filepath.Join(llvm, name), filepath.Join(small, name)))
	}
	for _, target := range []string{"gfx942", "gfx90a:sramecc+:xnack-", "gfx1030", "gfx1100", "gfx9-4-generic"} {
		want, err := launch.Assemble(llvm, target, []byte("s_endpgm\n"))
		testenv.Must(t, err)
		got, err := launch.Assemble(small, target, []byte("s_endpgm\n"))
		testenv.Must(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%s: clang and llvm-mc give different code objects", target)
		}
	}
}

func TestAssembleLeavesUndefinedSymbolsToTheLoader(t *testing.T) {
	_, err := launch.Assemble(testenv.LLVM(t), "gfx942", []byte("s_add_u32 s0, s0, elsewhere@gotpcrel32@lo+4\n"))
	testenv.Must(t, err)
}

func TestAssembleRefusesAnUnknownTarget(t *testing.T) {
	for _, target := range []string{"gfx9999", "gfx942:xnack", "gfx942:fast+", "gfx942:"} {
		if _, err := launch.Assemble(testenv.LLVM(t), target, nil); err == nil {
			t.Errorf("%s was accepted", target)
		}
	}
}
