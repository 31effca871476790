// Package workspace runs Bazel, through bazelw, in workspaces that a test writes.
package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// Load is the first line of a BUILD file that uses the rules.
const Load = `load("@rules_rocm//rules:defs.bzl", "rocm_code_object", "rocm_kernel_test", "tensile_library")` + "\n"

// A Workspace is a folder with its own output base and Bazel server.
type Workspace struct {
	Dir        string
	OutputBase string
	// BazelVersion is that of .bazelversion if it is empty. Set it before the first command.
	BazelVersion string

	uncached bool // so that a test sees every action run
}

// Empty returns a workspace with no files. Its server stops when the test ends.
func Empty(tb testing.TB) *Workspace {
	tb.Helper()
	root := tb.TempDir()
	w := &Workspace{Dir: filepath.Join(root, "workspace"), OutputBase: filepath.Join(root, "output")}
	testenv.Must(tb, os.Mkdir(w.Dir, 0o777))
	tb.Cleanup(func() {
		if _, err := os.Stat(w.OutputBase); err == nil {
			// This stops the server, and deletes the outputs, which are read-only.
			w.Run(tb, "clean", "--expunge")
		}
	})
	return w
}

// New returns a module that depends on the rules, with the Go programs prebuilt to save minutes.
// They are in RulesDir, which a test may edit.
func New(tb testing.TB) *Workspace {
	tb.Helper()
	w := Empty(tb)
	w.uncached = true
	w.Write(tb, "MODULE.bazel", Module)
	w.Write(tb, ".bazelrc", bazelrc)
	w.Write(tb, ".bazelignore", RulesDir+"\n")
	w.Write(tb, RulesDir+"/MODULE.bazel", prebuiltModule)
	w.Copy(tb, RulesDir+"/rules", filepath.Join(Source(tb), "rules"))
	for name, pkg := range map[string]string{"KERNELGEN": "generator/cmd/kernelgen", "KERNELCHECK": "simulator/cmd/kernelcheck"} {
		w.AddPrebuilt(tb, name, pkg)
	}
	return w
}

// AddPrebuilt puts the program that testenv.Built knows by a name in the place of a package of the rules.
func (w *Workspace) AddPrebuilt(tb testing.TB, name, pkg string) {
	tb.Helper()
	w.Copy(tb, filepath.Join(RulesDir, pkg, "prebuilt"), testenv.Built(tb, name))
	w.Write(tb, filepath.Join(RulesDir, pkg, "BUILD.bazel"),
		`filegroup(name = "`+filepath.Base(pkg)+`", srcs = ["prebuilt"], visibility = ["//visibility:public"])`)
}

const bazelrc = "common --noshow_progress --incompatible_strict_action_env\n"

// DigestAttribute is the extended attribute in which a library's files hold their digests.
const DigestAttribute = "user.rules_rocm.sha256"

// UseStoredDigests adds the line that docs/rules.md gives for faster edits. It starts the server again.
func (w *Workspace) UseStoredDigests(tb testing.TB) {
	tb.Helper()
	w.Write(tb, ".bazelrc", w.Read(tb, ".bazelrc")+"startup --unix_digest_hash_attribute_name="+DigestAttribute+"\n")
}

// RulesDir is where New puts the module rules_rocm.
const RulesDir = "third_party/rules_rocm"

// Module is the MODULE.bazel that New writes.
const Module = `bazel_dep(name = "rules_rocm", version = "0")
local_path_override(module_name = "rules_rocm", path = "` + RulesDir + `")
`

const prebuiltModule = `module(name = "rules_rocm")
bazel_dep(name = "bazel_skylib", version = "1.8.2")
bazel_dep(name = "platforms", version = "1.0.0")
bazel_dep(name = "rules_cc", version = "0.1.5")
use_repo(use_extension("//rules:extensions.bzl", "rocm"), "rocm_sdk")
register_toolchains("//rules/private:sdk_toolchain")
`

// Source returns the project's top folder, which holds at least bazelw, rules/ and the set-up scripts.
func Source(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(testenv.Built(tb, "BAZELW"))
}

// Install runs a script of tools/setup, and returns the path that it prints.
func Install(tb testing.TB, script string, args ...string) string {
	tb.Helper()
	cmd := exec.Command(filepath.Join(Source(tb), "tools/setup", script), args...)
	cmd.Stderr = os.Stderr
	path, err := cmd.Output()
	testenv.Must(tb, err)
	return string(bytes.TrimSpace(path))
}

// Path returns the absolute path of a file of the workspace.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// Read returns a file of the workspace.
func (w *Workspace) Read(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(w.Path(name))
	testenv.Must(tb, err)
	return string(data)
}

// Write makes or replaces a file of the workspace. It is executable, as some need to be.
func (w *Workspace) Write(tb testing.TB, name, text string) {
	tb.Helper()
	testenv.Must(tb, os.MkdirAll(filepath.Dir(w.Path(name)), 0o777))
	testenv.Must(tb, os.WriteFile(w.Path(name), []byte(text), 0o777))
}

// Copy copies a file or a folder into the workspace.
func (w *Workspace) Copy(tb testing.TB, name, from string) {
	tb.Helper()
	EachFile(tb, from, func(relative string, data []byte) { w.Write(tb, filepath.Join(name, relative), string(data)) })
}

// EachFile reads a file, or each file below a folder. It follows links to files, as runfiles are.
func EachFile(tb testing.TB, root string, visit func(relative string, data []byte)) {
	tb.Helper()
	root, err := filepath.EvalSymlinks(root)
	testenv.Must(tb, err)
	testenv.Must(tb, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		relative, err := filepath.Rel(root, path)
		visit(relative, data)
		return err
	}))
}

// Replace changes the first occurrence of a text in a file, which must have one.
func (w *Workspace) Replace(tb testing.TB, name, old, replacement string) {
	tb.Helper()
	text := w.Read(tb, name)
	if !strings.Contains(text, old) {
		tb.Fatalf("%s lacks %q", name, old)
	}
	w.Write(tb, name, strings.Replace(text, old, replacement, 1))
}
