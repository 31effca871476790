// Package workspace runs Bazel, through bazelw, in workspaces that a test writes.
package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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
			// It also makes the outputs removable, which are read-only.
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

// Command returns a Bazel command that has not started.
func (w *Workspace) Command(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	startup := []string{"--output_base=" + w.OutputBase, "--nohome_rc", "--max_idle_secs=600"}
	if w.uncached {
		// In a .bazelrc it would lose to bazelw's.
		args = slices.Insert(slices.Clone(args), 1, "--disk_cache=")
	}
	cmd := exec.Command(testenv.Built(tb, "BAZELW"), append(startup, args...)...)
	cmd.Dir = w.Dir
	cmd.Env = append(os.Environ(), "USE_BAZEL_VERSION="+w.BazelVersion, "RULES_ROCM_HIPBLASLT=", "RULES_ROCM_REGISTRY=local")
	return cmd
}

// Run runs a Bazel command that must succeed, and returns what it printed.
func (w *Workspace) Run(tb testing.TB, args ...string) string {
	tb.Helper()
	return Output(tb, w.Command(tb, args...))
}

// Fail runs a Bazel command that must fail and print each of the messages.
func (w *Workspace) Fail(tb testing.TB, args []string, messages ...string) {
	tb.Helper()
	output, err := w.Command(tb, args...).CombinedOutput()
	if err == nil {
		tb.Fatalf("bazel %q succeeded:\n%s", args, output)
	}
	wantMessages(tb, args, string(output), messages)
}

// Output runs a command that must succeed, and returns what it printed.
func Output(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// ServerPID returns the process ID of the workspace's Bazel server, which it starts if need be.
func (w *Workspace) ServerPID(tb testing.TB) int {
	tb.Helper()
	output, err := w.Command(tb, "info", "server_pid").Output()
	testenv.Must(tb, err)
	pid, err := strconv.Atoi(string(bytes.TrimSpace(output)))
	testenv.Must(tb, err)
	return pid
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

// Expect runs a Bazel command that must succeed and print each of the messages.
func (w *Workspace) Expect(tb testing.TB, args []string, messages ...string) {
	tb.Helper()
	wantMessages(tb, args, w.Run(tb, args...), messages)
}

func wantMessages(tb testing.TB, args []string, output string, messages []string) {
	tb.Helper()
	for _, message := range messages {
		if !strings.Contains(output, message) {
			tb.Errorf("bazel %q did not say %q:\n%s", args, message, output)
		}
	}
}
