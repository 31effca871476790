package buildcost_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

func unpackTree(b *testing.B, into, archive string, folders ...string) {
	path := testenv.Data(b, "corpus/trees/hipblaslt-6.4-"+archive+".tar.xz")
	workspace.Output(b, exec.Command("tar", append([]string{"-C", into, "-xf", path}, folders...)...))
}

const wholeFolders = workspace.Load + `
[
    tensile_library(
        name = target,
        srcs = glob([folder + "/**/*.yaml"]),
        custom_kernels = glob(["CustomKernels/*.s"]),
        shards = 1,
        targets = [target],
    )
    for target, folder in [("gfx90a", "aldebaran"), ("gfx942", "aquavanjaram")]
]

tensile_library(name = "all", deps = [":gfx90a", ":gfx942"])
`

// BenchmarkWholeFolders points the rule at ROCm 6.4's logic as it is checked out. Nothing may be left out.
func BenchmarkWholeFolders(b *testing.B) {
	w := workspace.New(b)
	w.Write(b, "checkout/BUILD.bazel", wholeFolders)
	unpackTree(b, w.Path("checkout"), "logic", "aldebaran", "aquavanjaram")
	unpackTree(b, w.Path("checkout"), "sweeps-and-custom-kernels", "CustomKernels")
	var output string
	cost := spend(b, process(w.ServerPID(b)), func() { output = w.Run(b, "build", "--output_groups=+report", "//checkout:all") })
	report := w.Read(b, "bazel-bin/checkout/all.report.json")
	if passedOver := strings.Count(output, "the file is passed over"); passedOver != 4 || strings.Contains(report, `"omitted"`) {
		b.Errorf("%d files were passed over, want 4; or solutions were left out:\n%s", passedOver, output)
	}
	row("Whole folders", "%d solutions, %.0f CPU s", strings.Count(report, `"sizeMultiple"`), cost.Seconds())
}

// outOfScope matches the sweeps that are sparse, or that name or are kept for other GPUs.
var outOfScope = regexp.MustCompile(`(?m)^[^#\n]*(Sparse: *[12]|ArchitectureName: *"?gfx94[01])|/gfx1[12]/|_gfx1[12]\.yaml`)

// BenchmarkSweeps checks the configurations of TensileLite's own tests.
func BenchmarkSweeps(b *testing.B) {
	dir, checked := b.TempDir(), 0
	unpackTree(b, dir, "sweeps-and-custom-kernels")
	workspace.EachFile(b, filepath.Join(dir, "Tests"), func(name string, data []byte) {
		if outOfScope.MatchString(name + "\n" + string(data)) {
			return
		}
		check := exec.Command(testenv.Built(b, "KERNELGEN"), "check", "--custom-kernel", filepath.Join(dir, "CustomKernels"), filepath.Join(dir, "Tests", name))
		workspace.Output(b, check)
		checked++
	})
	if checked == 0 {
		b.Error("no sweep was found")
	}
	row("Sweeps", "%d pass check", checked)
}
