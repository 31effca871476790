// Package testenv tells tests where LLVM and the optional outside data are.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// LLVM returns the prefix of an LLVM install, whose tools are in bin/.
func LLVM(tb testing.TB) string {
	tb.Helper()
	prefix := os.Getenv("RULES_ROCM_LLVM")
	if prefix == "" {
		tb.Fatal("set RULES_ROCM_LLVM to an LLVM install, or run the test through ./bazelw")
	}
	return prefix
}

// Data returns the path of a file or folder of outside data, and skips the test if it is absent.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("RULES_ROCM_DATA")
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); root == "" || err != nil {
		tb.Skipf("outside data %s is absent: set RULES_ROCM_DATA", name)
	}
	return path
}
