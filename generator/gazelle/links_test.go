package gazelle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bazelbuild/bazel-gazelle/testtools"

	"rules_rocm/internal/testenv"
)

func TestLinkedFolders(t *testing.T) {
	top, remove := testtools.CreateFiles(t, []testtools.FileSpec{
		{Path: "repo/MODULE.bazel"}, {Path: "repo/own.yaml", Content: medium}, {Path: "repo/team/a.yaml", Content: medium},
		{Path: "tuned/a.yaml", Content: medium}, {Path: "tuned/deep/b.yaml", Content: medium},
		{Path: "tuned/package/BUILD"}, {Path: "tuned/package/c.yaml", Content: medium}, {Path: "outputs/d.yaml", Content: medium},
		{Path: "repo/link", Symlink: "../tuned"}, {Path: "repo/second", Symlink: "../tuned"}, {Path: "repo/inside", Symlink: "team"},
		{Path: "repo/bazel-bin", Symlink: "../outputs"}, {Path: "tuned/loop", Symlink: "."}, {Path: "repo/up", Symlink: ".."},
	})
	defer remove()
	expect := func(want string) {
		t.Helper()
		gazelle := exec.Command(testenv.Built(t, "GAZELLE"))
		gazelle.Dir = filepath.Join(top, "repo")
		testenv.Must(t, gazelle.Run())
		build, err := os.ReadFile(filepath.Join(gazelle.Dir, "BUILD.bazel"))
		testenv.Must(t, err)
		if got := strings.Join(regexp.MustCompile(`[\w/-]+\.yaml`).FindAllString(string(build), -1), " "); got != want {
			t.Errorf("srcs are %s, want %s", got, want)
		}
	}
	expect("link/a.yaml link/deep/b.yaml own.yaml")
	testenv.Must(t, os.Rename(filepath.Join(top, "tuned/a.yaml"), filepath.Join(top, "tuned/renamed.yaml")))
	expect("link/deep/b.yaml link/renamed.yaml own.yaml")
}
