package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// OldBazel is the oldest release that the rules support, and the one for which bazelw has C++ and Python rules.
const OldBazel = "7.7.1"

// Checkout returns the folder of the project's sources. Bazel does not track what a test reads there, so tag it "external".
func Checkout(tb testing.TB) string {
	tb.Helper()
	bazelw, err := filepath.EvalSymlinks(testenv.Built(tb, "BAZELW"))
	testenv.Must(tb, err)
	return filepath.Dir(bazelw)
}

// NewForHIP is New on OldBazel, with the program behind the stand-in HIP runtime, which the test must list as HIPSIM.
func NewForHIP(tb testing.TB) *Workspace {
	tb.Helper()
	w := New(tb)
	w.BazelVersion = OldBazel
	w.AddPrebuilt(tb, "HIPSIM", "simulator/cmd/hipsim")
	return w
}

// CopyExample puts the files of an example into a workspace that New made, in place of any with the same names.
func (w *Workspace) CopyExample(tb testing.TB, name string) {
	tb.Helper()
	folder := filepath.Join(Checkout(tb), "examples", name)
	entries, err := os.ReadDir(folder)
	testenv.Must(tb, err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "bazel-") {
			w.Copy(tb, entry.Name(), filepath.Join(folder, entry.Name()))
		}
	}
	w.Replace(tb, "MODULE.bazel", `"../.."`, `"`+RulesDir+`"`)
	w.Write(tb, ".bazelrc", bazelrc+w.Read(tb, ".bazelrc"))
}
