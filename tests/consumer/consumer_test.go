// Package consumer_test uses the rules from outside the checkout, as released, with the Go programs built from source.
// It tries the commit that is checked out, not the files beside it.
package consumer_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

// Stripped output paths let the tool and the test configurations share one build of Go's standard library.
const bazelrc = "common --incompatible_strict_action_env --experimental_output_paths=strip\ntest --test_output=errors\n"

// release returns the attributes that name a fresh release archive.
func release(t *testing.T) string {
	printed := workspace.Output(t, exec.Command(filepath.Join(workspace.Checkout(t), "tools/release.sh"), t.TempDir()))
	_, archive, _ := strings.Cut(strings.TrimSpace(printed), "  ")
	data, err := os.ReadFile(archive)
	testenv.Must(t, err)
	digest := sha256.Sum256(data)
	prefix := strings.Replace(strings.TrimSuffix(filepath.Base(archive), ".tar.gz"), "-v", "-", 1)
	return fmt.Sprintf("urls = [%q], strip_prefix = %q, integrity = %q",
		"file://"+archive, prefix, "sha256-"+base64.StdEncoding.EncodeToString(digest[:]))
}

func archiveOverride(t *testing.T) string {
	return `archive_override(module_name = "rules_rocm", ` + release(t) + ")"
}

var localOverride = regexp.MustCompile(`local_path_override\([^)]*\)`)

// example copies the committed files of an example, and makes it take the rules from the given override.
func example(t *testing.T, name, override string) *workspace.Workspace {
	w := workspace.Empty(t)
	workspace.Output(t, exec.Command("sh", "-c", `git -C "$0" archive "HEAD:examples/$1" | tar -x -C "$2"`, workspace.Checkout(t), name, w.Dir))
	w.Write(t, "MODULE.bazel", localOverride.ReplaceAllLiteralString(w.Read(t, "MODULE.bazel"), override))
	w.Write(t, ".bazelrc", bazelrc)
	return w
}

func checkMinimal(t *testing.T, w *workspace.Workspace, flags ...string) {
	logic := t.TempDir()
	testenv.Must(t, os.Link(w.Path("logic.yaml"), filepath.Join(logic, "logic.yaml")))
	// A link names the install. A user would declare a repository, but each Bazel does that in its own way.
	install := testenv.HipBLASLtRelease(t, "7.2.4", "RULES_ROCM_HIPBLASLT_7_2")
	testenv.Must(t, os.Symlink(filepath.Join(install, "usr/lib/x86_64-linux-gnu/libhipblaslt.so.1"), w.Path("libhipblaslt.so.1")))
	w.Write(t, "BUILD.bazel", `load("@rules_rocm//rules:defs.bzl", "rocm_host_test")`+"\n"+w.Read(t, "BUILD.bazel")+
		`rocm_host_test(name = "host_test", library = ":gfx942", install = ["libhipblaslt.so.1"])`)
	w.Run(t, append([]string{"test", "//..."}, flags...)...)
	workspace.SameFiles(t, workspace.CreateLibrary(t, logic, "--architecture=gfx942"), w.Path("bazel-bin/gfx942"))
}

func TestReleaseArchive(t *testing.T) {
	checkMinimal(t, example(t, "minimal", archiveOverride(t)))
}

func TestGitURL(t *testing.T) {
	commit := strings.TrimSpace(workspace.Output(t, exec.Command("git", "-C", workspace.Checkout(t), "rev-parse", "HEAD")))
	override := fmt.Sprintf(`git_override(module_name = "rules_rocm", remote = %q, commit = %q)`, "file://"+workspace.Checkout(t), commit)
	checkMinimal(t, example(t, "minimal", override))
}

func TestBazel7Module(t *testing.T) {
	w := example(t, "minimal", archiveOverride(t))
	w.BazelVersion = workspace.OldBazel
	checkMinimal(t, w)
}

func TestBazel7Workspace(t *testing.T) {
	w := example(t, "minimal", "")
	w.BazelVersion = workspace.OldBazel
	testenv.Must(t, os.Remove(w.Path("MODULE.bazel")))
	w.Copy(t, "WORKSPACE", filepath.Join(workspace.Checkout(t), "WORKSPACE"))
	w.Write(t, "WORKSPACE", strings.Replace(w.Read(t, "WORKSPACE"), `workspace(name = "rules_rocm")`,
		`load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")`+"\n"+`http_archive(name = "rules_rocm", `+release(t)+")", 1))
	checkMinimal(t, w, "--config=workspace")
}

func TestMonorepoExample(t *testing.T) {
	w := example(t, "monorepo", archiveOverride(t))
	w.Run(t, "run", "//:gazelle", "--", "-mode=diff")
	w.Run(t, "test", "//...")
}

func TestHIPExample(t *testing.T) {
	w := example(t, "hip", archiveOverride(t))
	if counts := w.Build(t, "--disk_cache=", "//...").Counts(); counts["RocmLink"] != 2 {
		t.Errorf("ran %v, want a link for each of two targets", counts)
	}
}

func TestTuningExample(t *testing.T) {
	w := example(t, "tuning", archiveOverride(t))
	w.Run(t, "test", "//...")
}
