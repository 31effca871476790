// Package upgrade_test uses rocm_host_test from another module, and upgrades ROCm under it.
package upgrade_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

var bazel = flag.String("bazel", "", "the `version` of Bazel, if not the project's")

const repository = `
new_local_repository = use_repo_rule("@bazel_tools//tools/build_defs/repo:local.bzl", "new_local_repository")
new_local_repository(
    name = "rocm",
    path = %q,
    build_file_content = 'filegroup(name = "hipblaslt", srcs = glob(["lib/libhipblaslt.so*"]), visibility = ["//visibility:public"])',
)
`

const build = `load("@rules_rocm//rules:defs.bzl", "rocm_host_test", "tensile_library")
tensile_library(name = "gfx942", srcs = ["logic.yaml"], targets = ["gfx942"], host = %q)
rocm_host_test(name = "host_test", library = ":gfx942", install = ["@rocm//:hipblaslt"])
rocm_host_test(name = "no_install", library = ":gfx942", install = ["logic.yaml"], tags = ["manual"])
rocm_host_test(name = "other_target", library = ":gfx942", install = ["@rocm//:hipblaslt"], targets = ["gfx90a"], tags = ["manual"])
`

const logic = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: S, TransposeA: false, TransposeB: false}
Solutions: [{MatrixInstruction: [16, 16, 4, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 1], DepthU: 8}]
`

func TestUpgradeThatBreaksTheLibraryFailsTheTest(t *testing.T) {
	// As /opt/rocm does, a link leads to the current release.
	rocm := filepath.Join(t.TempDir(), "rocm")
	install := func(version, variable string) {
		release := t.TempDir()
		libraries := filepath.Join(testenv.HipBLASLtRelease(t, version, variable), "usr/lib/x86_64-linux-gnu")
		testenv.Must(t, os.Symlink(libraries, filepath.Join(release, "lib")))
		testenv.Must(t, os.RemoveAll(rocm))
		testenv.Must(t, os.Symlink(release, rocm))
	}
	install("7.1.1", "RULES_ROCM_HIPBLASLT")

	w := workspace.New(t)
	w.BazelVersion = *bazel
	w.AddPrebuilt(t, "HIPBLASLT_TOOL", "simulator/cmd/hipblaslt")
	w.Write(t, "MODULE.bazel", workspace.Module+fmt.Sprintf(repository, rocm))
	w.Write(t, "logic.yaml", logic)
	test := []string{"test", "--test_output=all", "//:host_test"}
	passes := func(host, want string) {
		t.Helper()
		w.Write(t, "BUILD.bazel", fmt.Sprintf(build, host))
		if log := w.Run(t, test...); !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
	passes("hipblaslt-7.1", "1 of 1 solutions passed on hipBLASLt 1.1.")
	install("7.2.4", "RULES_ROCM_HIPBLASLT_7_2")
	w.Fail(t, test, "segmentation fault", `the folder was built for hipblaslt-7.1, and needs host = "hipblaslt-7.2"`)
	passes("hipblaslt-7.2", "1 of 1 solutions passed on hipBLASLt 1.2.")

	w.Fail(t, []string{"build", "--keep_going", "//:no_install", "//:other_target"},
		"install has no file named libhipblaslt.so", "is built for gfx942, not for gfx90a")
}

func TestLibraryForRocBLASIsCheckedByRocBLAS(t *testing.T) {
	w := workspace.New(t)
	w.BazelVersion = *bazel
	w.AddPrebuilt(t, "HIPBLASLT_TOOL", "simulator/cmd/hipblaslt")
	rocm := t.TempDir()
	testenv.Must(t, os.Symlink(filepath.Join(testenv.RocBLAS(t), "usr/lib/x86_64-linux-gnu"), filepath.Join(rocm, "lib")))
	forRocBLAS := strings.NewReplacer("hipblaslt", "rocblas").Replace
	w.Write(t, "MODULE.bazel", workspace.Module+fmt.Sprintf(forRocBLAS(repository), rocm))
	w.Write(t, "logic.yaml", logic)
	w.Write(t, "BUILD.bazel", fmt.Sprintf(forRocBLAS(build), "rocblas"))
	if log := w.Run(t, "test", "--test_output=all", "//:host_test"); !strings.Contains(log, "1 of 1 solutions passed on rocBLAS 5.2.") {
		t.Errorf("the log is:\n%s", log)
	}
	w.Fail(t, []string{"build", "//:no_install"}, "install has no file named librocblas.so")
}
