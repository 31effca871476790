package incremental_test

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

// Bazel trusts the attribute, so it must be right after each edit. A wrong one shows that Bazel reads it.
func storedDigests(t *testing.T, w *workspace.Workspace) {
	w.UseStoredDigests(t)
	folder := w.Path(workspace.LibraryFolder)
	sound := w.Read(t, "lib/a.yaml")
	edit := func(depth string) map[string]string {
		w.Write(t, "lib/a.yaml", strings.Replace(sound, "DepthU: 32", "DepthU: "+depth, 1))
		return w.Build(t, workspace.LibraryLabel).InputDigests("RocmVerify")
	}
	for _, depth := range []string{"64", "16"} {
		seen := edit(depth)
		workspace.SameFiles(t, workspace.CreateLibrary(t, w.Path("lib"), "--architecture=gfx942"), folder)
		workspace.EachFile(t, folder, func(name string, data []byte) {
			if want := sha256.Sum256(data); seen[name] != hex.EncodeToString(want[:]) {
				t.Errorf("Bazel takes %s to have the digest %q, and it has %x", name, seen[name], want)
			}
		})
	}

	const helpers = "Kernels.so-000-gfx942.hsaco"
	path, wrong := filepath.Join(folder, helpers), sha256.Sum256(nil)
	testenv.Must(t, os.Chmod(path, 0o755))
	testenv.Must(t, syscall.Setxattr(path, workspace.DigestAttribute, wrong[:], 0))
	if got := edit("64")[helpers]; got != hex.EncodeToString(wrong[:]) {
		t.Errorf("Bazel has hashed %s again, and found %s", helpers, got)
	}
}
