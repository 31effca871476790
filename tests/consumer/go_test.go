package consumer_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/tests/internal/workspace"
)

const (
	oldGo = `bazel_dep(name = "rules_go", version = "0.59.0")
use_extension("@rules_go//go:extensions.bzl", "go_sdk").download(version = "1.23.12")
`
	// This x/sys is older than ours, and newer than that of rules_go and Gazelle.
	oldModule = `bazel_dep(name = "gazelle", version = "0.47.0")
go_deps = use_extension("@gazelle//:extensions.bzl", "go_deps")
go_deps.module(path = "golang.org/x/sys", version = "v0.35.0", sum = "h1:vz1N37gP5bs89s7He8XuIYXpyY0+QlsKmzipCbUtyxI=")
use_repo(go_deps, "org_golang_x_sys")
`
	theirProgram = `package main

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func main() { println("built with", runtime.Version(), cpu.IsBigEndian) }
`
)

// The older SDK is the root module's, or another dependency's. The order of modules decides which toolchain comes first.
func TestAnOlderGoIsLeftAlone(t *testing.T) {
	w := example(t, "minimal", "")
	w.Write(t, "platform/MODULE.bazel", `module(name = "platform")`+"\n"+oldGo)
	w.Write(t, ".bazelignore", "platform")
	w.Write(t, "theirs/main.go", theirProgram)
	w.Write(t, "theirs/BUILD.bazel", `load("@rules_go//go:def.bzl", "go_binary")
go_binary(name = "theirs", srcs = ["main.go"], pure = "on", deps = ["@org_golang_x_sys//cpu"])`)

	us := `bazel_dep(name = "rules_rocm", version = "0.1.0")` + "\n" + archiveOverride(t) + "\n"
	const platform = `bazel_dep(name = "platform")
local_path_override(module_name = "platform", path = "platform")
bazel_dep(name = "rules_go", version = "0.59.0")
`
	for _, c := range []struct{ name, module string }{
		{"the root's SDK, before us", oldGo + us}, {"the root's SDK, after us", us + oldGo},
		{"a dependency's SDK, before us", platform + us}, {"a dependency's SDK, after us", us + platform},
	} {
		t.Run(c.name, func(t *testing.T) {
			w.Write(t, "MODULE.bazel", c.module+oldModule)
			w.Run(t, "build", "//:gfx942")
			workspace.Digests(t, w.Path("bazel-bin/gfx942"))
			w.Expect(t, []string{"run", "//theirs"}, "built with go1.23.")
			// Our release of the module asks for a later Go.
			goMod, err := os.ReadFile(filepath.Join(w.OutputBase, "external/gazelle++go_deps+org_golang_x_sys/go.mod"))
			if err != nil || !strings.Contains(string(goMod), "\ngo 1.23") {
				t.Errorf("their golang.org/x/sys has the go.mod %q (%v)", goMod, err)
			}
		})
	}

	// These flags would otherwise choose the older SDK, and need cgo.
	flags := []string{"--@rules_go//go/toolchain:sdk_version=1.23.12", "--@rules_go//go/config:race"}
	const kernelgen = "@rules_rocm//generator/cmd/kernelgen"
	w.Expect(t, append(append([]string{"run"}, flags...), kernelgen, "--", "--version"), "kernelgen 0.1.0")
	built := w.Run(t, append(append([]string{"run", "--run_under=go version"}, flags...), kernelgen)...)
	if !regexp.MustCompile(`kernelgen: go1\.26\.`).MatchString(built) {
		t.Errorf("go version says:\n%s", built)
	}
}
