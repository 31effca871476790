package serving

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/bazelbuild/rules_go/go/runfiles"
)

// A server finds the folder this way, and sets HIPBLASLT_TENSILE_LIBPATH to it before it starts hipBLASLt.
func TestLibraryIsAmongTheRunfiles(t *testing.T) {
	folder, err := runfiles.Rlocation(os.Getenv("LIBRARY"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(folder, "TensileLibrary_lazy_gfx942.dat")); err != nil {
		t.Error(err)
	}
}
