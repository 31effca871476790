// Package testenv tells tests where their tools and data are: among the runfiles under Bazel, and
// where environment variables say under plain go test.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Bazel sets these to the runfiles paths of clang and of a file at the top of the outside data.
var clangRunfile, dataRunfile string

// LLVM returns the prefix of an LLVM install, whose tools are in bin/.
func LLVM(tb testing.TB) string {
	tb.Helper()
	if clangRunfile != "" {
		return filepath.Dir(filepath.Dir(runfile(clangRunfile)))
	}
	return Built(tb, "LLVM")
}

// Built returns the path of a program or library that the test's BUILD file names in the variable
// RULES_ROCM_<name>. Under plain go test, set that variable by hand.
func Built(tb testing.TB, name string) string {
	tb.Helper()
	path := os.Getenv("RULES_ROCM_" + name)
	if path == "" {
		tb.Fatalf("set RULES_ROCM_%s, or run the test through ./bazelw", name)
	}
	return runfile(path)
}

// Data returns the path of a file or folder of outside data, and skips the test if it is absent.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("RULES_ROCM_DATA")
	if dataRunfile != "" {
		root = filepath.Dir(runfile(dataRunfile))
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); root == "" || err != nil {
		skip(tb, "outside data "+name+" is absent: set RULES_ROCM_DATA")
	}
	return path
}

// HipBLASLt returns the folder in which stock hipBLASLt 7.1.1 is unpacked, and skips the test if there is none.
func HipBLASLt(tb testing.TB) string {
	tb.Helper()
	return HipBLASLtRelease(tb, "7.1.1", "RULES_ROCM_HIPBLASLT")
}

// HipBLASLtRelease does the same for any release, whose folder an environment variable names.
func HipBLASLtRelease(tb testing.TB, version, variable string) string {
	tb.Helper()
	root := os.Getenv(variable)
	if root == "" {
		skip(tb, "hipBLASLt "+version+" is absent: set "+variable+" to what `tools/hipblaslt/fetch.sh "+version+"` prints")
	}
	return root
}

// RocBLAS returns the folder in which stock rocBLAS is unpacked, and skips the test if there is none.
func RocBLAS(tb testing.TB) string {
	tb.Helper()
	root := os.Getenv("RULES_ROCM_ROCBLAS")
	if root == "" {
		skip(tb, "rocBLAS is absent: set RULES_ROCM_ROCBLAS to what `tools/rocblas/fetch.sh` prints")
	}
	return root
}

// Must ends the test if there is an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// skip fails instead where everything should be present, as in CI.
func skip(tb testing.TB, reason string) {
	tb.Helper()
	if os.Getenv("RULES_ROCM_NO_SKIP") != "" {
		tb.Fatal(reason)
	}
	tb.Skip(reason)
}

func runfile(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(os.Getenv("TEST_SRCDIR"), path)
}
