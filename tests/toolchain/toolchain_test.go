// Package toolchain_test tries each way of getting a toolchain, and having none.
package toolchain_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

const extension = workspace.Module + `rocm = use_extension("@rules_rocm//rules:extensions.bzl", "rocm")` + "\n"

func TestWaysToAToolchain(t *testing.T) {
	w := workspace.New(t)
	w.Write(t, "fill.hip", "#include <stdint.h>\nextern \"C\" __global__ void fill(uint32_t *x) { x[threadIdx.x] = 1; }\n")
	w.Write(t, "sine.hip", "__global__ void sine(float *x) { *x = sinf(*x); }\n")
	w.Write(t, "BUILD.bazel", workspace.Load+`
rocm_code_object(name = "fill", srcs = ["fill.hip"], targets = ["gfx942"])
rocm_code_object(name = "sine", srcs = ["sine.hip"], hip_headers = True, targets = ["gfx942"])
genrule(name = "other", outs = ["other.txt"], cmd = "touch $@")
`)
	w.Build(t, "//:fill")
	want := w.Read(t, "bazel-bin/fill_gfx942.co")
	buildsTheSame := func(t *testing.T, flags ...string) {
		t.Helper()
		testenv.Must(t, os.RemoveAll(w.Path("bazel-bin/_fill")))
		w.Build(t, append(flags, "//:fill")...)
		if w.Read(t, "bazel-bin/fill_gfx942.co") != want {
			t.Error("the code object differs from that of the default toolchain")
		}
	}

	clang, err := filepath.EvalSymlinks(filepath.Join(testenv.LLVM(t), "bin", "clang"))
	testenv.Must(t, err)
	llvm, rocm := filepath.Dir(filepath.Dir(clang)), filepath.Join(t.TempDir(), "rocm")
	fromROCmPath := []string{"--repo_env=RULES_ROCM_LLVM=", "--repo_env=ROCM_PATH=" + rocm}

	t.Run("no C++ rules", func(t *testing.T) {
		w.Write(t, "MODULE.bazel", workspace.Module+`bazel_dep(name = "rules_cc", version = "0.1.5")`)
		w.Write(t, "cc/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load("@rules_rocm//rules:defs.bzl", "rocm_library")
cc_binary(name = "binary")
cc_library(name = "library")
cc_test(name = "test")
rocm_library(name = "hip")`)
		for _, target := range []string{"binary", "library", "test", "hip"} {
			w.Fail(t, []string{"build", "//cc:" + target}, "USE_BAZEL_VERSION="+workspace.OldBazel)
		}
	})
	t.Run("none", func(t *testing.T) {
		w.Run(t, append([]string{"build", "//:other"}, fromROCmPath...)...)
		w.Fail(t, append([]string{"build", "//:fill"}, fromROCmPath...), "no ROCm toolchain", rocm, "Install ROCm, or LLVM")
	})
	t.Run("ROCm installed since, behind links", func(t *testing.T) {
		testenv.Must(t, os.MkdirAll(rocm+"-7.1.1/lib", 0o777))
		testenv.Must(t, os.Symlink(llvm, rocm+"-7.1.1/lib/llvm"))
		testenv.Must(t, os.Symlink("rocm-7.1.1", rocm))
		buildsTheSame(t, fromROCmPath...)
	})
	t.Run("an install that lacks a tool", func(t *testing.T) {
		w.Write(t, "partial/bin/clang", "")
		w.Write(t, "MODULE.bazel", extension+`rocm.local(path = "partial")`)
		w.Fail(t, []string{"build", "//:fill"}, "partial/bin/llvm-mc")
	})
	t.Run("archives", func(t *testing.T) {
		archives := packArchives(t, llvm)
		var entries strings.Builder
		for name, digest := range workspace.Digests(t, archives) {
			fmt.Fprintf(&entries, "%q: %q, ", "file://"+filepath.Join(archives, name), digest)
		}
		module := extension + "rocm.archives(archives = {" + entries.String() + `}, prefix = "usr/lib/llvm", hip_prefix = "usr")`
		noCache := "--repository_cache="
		w.Write(t, "MODULE.bazel", strings.Replace(module, workspace.Digests(t, archives)["tools.tar"], strings.Repeat("0", 64), 1))
		w.Fail(t, []string{"build", noCache, "//:fill"}, "Checksum was")
		w.Write(t, "MODULE.bazel", module)
		buildsTheSame(t, noCache, "--repo_env=RULES_ROCM_LLVM=/absent", "--repo_env=RULES_ROCM_HIP=", "--sandbox_block_path="+llvm, "//:sine")
	})
}

// packArchives packs the tools and HIP as a tar file and, as Debian does, their shared libraries as a package with another folder.
func packArchives(t *testing.T, llvm string) string {
	archives := t.TempDir()
	pack := exec.Command("bash", "-euc", `
		mkdir -p tools/usr/lib/llvm/{bin,lib} package/{DEBIAN,usr/lib/x86_64-linux-gnu}
		cp "$1"/bin/* tools/usr/lib/llvm/bin
		cp -rL "$2"/lib/clang tools/usr/lib/llvm/lib
		cp -rL "$4"/{amdgcn,include} tools/usr
		tar -cf "$3/tools.tar" -C tools .
		cp "$1"/lib/* package/usr/lib/x86_64-linux-gnu
		printf 'Package: llvm\nVersion: 1\nArchitecture: all\n' >package/DEBIAN/control
		dpkg-deb -Zzstd -z1 --build package "$3/libraries.deb"`,
		"pack", testenv.LLVM(t), llvm, archives, workspace.Install(t, "hip.sh"))
	pack.Dir = t.TempDir()
	workspace.Output(t, pack)
	return archives
}
