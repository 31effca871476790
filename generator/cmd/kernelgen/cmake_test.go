package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/internal/testenv"
)

func TestStandsInForTensileCreateLibrary(t *testing.T) {
	tools, err := codeobject.FindTools(testenv.LLVM(t))
	testenv.Must(t, err)
	onPath := t.TempDir()
	testenv.Must(t, os.Symlink(filepath.Join(tools.Bin, "clang"), filepath.Join(onPath, "amdclang++")))
	t.Setenv("PATH", onPath+":"+os.Getenv("PATH"))
	t.Setenv("RULES_ROCM_LLVM", t.TempDir())

	dir, out := folder(t, "a.yaml", smallLogic), t.TempDir()
	library := filepath.Join(out, "library")
	tensile := func(status int, flags ...string) string {
		return kernelgen(t, status, append([]string{"create-library", "--merge-files", "--architecture=gfx942", dir, out, "HIP"}, flags...)...)
	}
	list := func() string {
		text, err := os.ReadFile(filepath.Join(library, "TensileManifest.txt"))
		testenv.Must(t, err)
		return string(text)
	}
	wantText(t, tensile(1, "--verify-manifest"), "--generate-manifest-and-exit writes it")
	wantText(t, tensile(1, "--cxx-compiler=no-such-compiler"), "has no LLVM")

	tensile(0, "--generate-manifest-and-exit")
	foretold := list()
	wantSame(t, []string{"TensileManifest.txt"}, slices.Collect(maps.Keys(digests(t, library))))
	wantText(t, tensile(1, "--verify-manifest"), "TensileManifest.txt:1: ", "was not built")

	tensile(0, "--cxx-compiler=amdclang++")
	wantSame(t, foretold, list())
	built, err := filepath.Glob(filepath.Join(library, "*"))
	testenv.Must(t, err)
	wantSame(t, slices.DeleteFunc(built, func(path string) bool { return strings.HasSuffix(path, ".txt") }), strings.Fields(foretold))
	tensile(0, "--verify-manifest")

	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.yaml"), []byte(strings.Replace(smallLogic, "gfx942", "gfx90a", 1)), 0o666))
	wantText(t, tensile(0, "--architecture=gfx90a", "--assembler", filepath.Join(tools.Bin, "clang")), "no longer serves gfx942")
	wantText(t, list(), "TensileLibrary_lazy_gfx90a.dat\n")
	tensile(0, "--verify-manifest")
}

func TestSourcesAloneNeedNoLLVM(t *testing.T) {
	t.Setenv("RULES_ROCM_LLVM", t.TempDir())
	out := t.TempDir()
	kernelgen(t, 0, "create-library", "--generate-sources-and-exit", folder(t, "a.yaml", smallLogic), out, "HIP")
	for pattern, wanted := range map[string]bool{"build_tmp/gfx942/*/shard*.s": true, "build_tmp/gfx942/*.hip": true, "build_tmp/gfx942/*.o": false, "library": false} {
		if found, _ := filepath.Glob(filepath.Join(out, pattern)); (len(found) > 0) != wanted {
			t.Errorf("%s matches %v", pattern, found)
		}
	}
}

func TestAUsersFileIsNotTakenForTheManifest(t *testing.T) {
	out := folder(t, "library/TensileManifest.txt", "my notes\n")
	before := digests(t, filepath.Join(out, "library"))
	wantText(t, create(t, 1, folder(t, "a.yaml", smallLogic), out, "--generate-manifest-and-exit"), "a file that no build wrote")
	wantSame(t, before, digests(t, filepath.Join(out, "library")))
}
