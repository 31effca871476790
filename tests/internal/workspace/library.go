package workspace

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/logictest"
	"rules_rocm/internal/testenv"
)

// The library that WriteLibrary declares.
const (
	LibraryLabel  = "//lib:gfx942"
	LibraryFolder = "bazel-bin/lib/gfx942"
	// LibraryActions counts, for each of its two files, 1 expand, 4 emit, 1 assemble and 1 link; for
	// the helpers, 1 generate, 8 compile and 1 link; and catalog and verify.
	LibraryActions = 2*7 + 10 + 2
)

// WriteLibrary writes the package lib, with the logic files a.yaml and b.yaml.
func (w *Workspace) WriteLibrary(tb testing.TB) {
	tb.Helper()
	w.Write(tb, "lib/a.yaml", logictest.File{Solutions: 12}.String())
	w.Write(tb, "lib/b.yaml", logictest.File{Solutions: 2, DataType: "B"}.String())
	w.Write(tb, "lib/BUILD.bazel", Load+`
tensile_library(name = "gfx942", srcs = glob(["*.yaml"]), targets = ["gfx942"], visibility = ["//visibility:public"])
`)
}

// CreateLibrary builds the logic of a folder without Bazel, and returns the library folder.
func CreateLibrary(tb testing.TB, logicDir string, flags ...string) string {
	tb.Helper()
	out := tb.TempDir()
	Output(tb, CreateLibraryCommand(tb, logicDir, out, flags...))
	return filepath.Join(out, "library")
}

// CreateLibraryCommand returns the command that CreateLibrary runs.
func CreateLibraryCommand(tb testing.TB, logicDir, out string, flags ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.Command(testenv.Built(tb, "KERNELGEN"), append([]string{"create-library", logicDir, out, "HIP"}, flags...)...)
	cmd.Env = append(cmd.Environ(), "RULES_ROCM_LLVM="+testenv.LLVM(tb))
	return cmd
}

// Digests returns the digest of each file below a folder, which must have some.
func Digests(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	digests := map[string]string{}
	EachFile(tb, dir, func(name string, data []byte) { digests[name] = fmt.Sprintf("%x", sha256.Sum256(data)) })
	if len(digests) == 0 {
		tb.Fatalf("%s is empty", dir)
	}
	return digests
}

// SameFiles fails the test unless two folders hold the same names and bytes.
func SameFiles(tb testing.TB, a, b string) {
	tb.Helper()
	if diff := cmp.Diff(Digests(tb, a), Digests(tb, b)); diff != "" {
		tb.Errorf("the folders differ (-%s +%s):\n%s", a, b, diff)
	}
}
