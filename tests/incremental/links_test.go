package incremental_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

const withLinks = "--@rules_rocm//rules:links"

// The library of the package tuned is an overlay, so it links to the base's links.
func folderOfLinks(t *testing.T, w *workspace.Workspace) {
	built, overlay := w.Path(workspace.LibraryFolder), w.Path("bazel-bin/tuned/tuned")
	w.Build(t, workspace.LibraryLabel, "//tuned")
	copied := workspace.Digests(t, overlay)
	counts := w.Build(t, withLinks, workspace.LibraryLabel, "//tuned").Counts()
	delete(counts, "RocmVerify")
	if diff := cmp.Diff(map[string]int{"RocmCatalog": 2}, counts); diff != "" {
		t.Errorf("actions (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(copied, workspace.Digests(t, overlay)); diff != "" {
		t.Errorf("the overlay has changed (-copies +links):\n%s", diff)
	}
	wantLinks(t, built, map[string]int{".co": 3, ".hsaco": 1})
	wantLinks(t, overlay, map[string]int{".co": 4, ".hsaco": 1, ".dat": 3})

	w.Replace(t, "lib/a.yaml", "DepthU: 32", "DepthU: 64")
	if counts := w.Build(t, withLinks, workspace.LibraryLabel).Counts(); counts["RocmVerify"] != 1 {
		t.Errorf("the edit was not verified: %v", counts)
	}
	want := workspace.CreateLibrary(t, w.Path("lib"), "--architecture=gfx942")
	workspace.SameFiles(t, want, built)
	w.Write(t, "check/BUILD.bazel", workspace.Load+`rocm_kernel_test(name = "check", args = ["-quick"], library = "//lib:gfx942", shard_count = 1)`)
	w.Run(t, "test", "--test_output=errors", withLinks, "//check")

	w.Build(t, workspace.LibraryLabel)
	wantLinks(t, built, map[string]int{})
	workspace.SameFiles(t, want, built)
}

// wantLinks compares the number of links in a folder, by their extension.
func wantLinks(t *testing.T, dir string, want map[string]int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testenv.Must(t, err)
	got := map[string]int{}
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			got[filepath.Ext(entry.Name())]++
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("links in %s (-want +got):\n%s", dir, diff)
	}
}
