package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

// partlyUnsupported is smallLogic with three more solutions, and a row for one of them.
var partlyUnsupported = strings.Replace(smallLogic, "ExactLogic:\n", `  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 16, KernelLanguage: Source}
  - {MatrixInstruction: [16, 16, 64, 1, 1, 1, 1, 1, 1], DepthU: 64}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 16, CustomKernelName: absent}
ExactLogic:
  - [[32, 32, 1, 32], 3]
`, 1)

func TestSkipUnsupportedBuildsTheRest(t *testing.T) {
	sparse := strings.Replace(smallLogic, "DataType: S", "DataType: S, Sparse: 1", 1)
	dir := folder(t, "a.yaml", partlyUnsupported, "sparse.yaml", sparse, "older.yaml", strings.Replace(sparse, "gfx942", "gfx90a", 1))
	out, clean := t.TempDir(), t.TempDir()
	wantText(t, create(t, 1, dir, out), "(source kernels); skip_unsupported or --skip-unsupported leaves it out", "absent.s with --custom-kernel")
	wantText(t, create(t, 2, dir, out, "--architecture=gfx942;gfx1250"), "--skip-unsupported")

	wantText(t, create(t, 0, dir, out, "--skip-unsupported", "--architecture=gfx942;gfx1250;gfx90a"),
		"a.yaml: left out 3 of 6 solutions\n", "target gfx1250 is left out", "target gfx90a is left out",
		"3 solutions, 2 kernels, 9 left out\n     6  Sparse: 1 is not supported (structured sparsity)\n")
	create(t, 0, folder(t, "a.yaml", smallLogic), clean)
	wantSame(t, digests(t, filepath.Join(clean, "library")), digests(t, filepath.Join(out, "library")))

	r, err := report.Read(filepath.Join(out, "report.json"))
	testenv.Must(t, err)
	wantSame(t, []report.SkippedTarget{{Target: "gfx90a", Cause: "no solution can be built for it"}, {Target: "gfx1250", Cause: "it is not supported"}}, r.SkippedTargets)
	wantSame(t, report.Omitted{Position: 3, Line: 8, Cause: "KernelLanguage: Source is not supported (source kernels)"}, r.Files[0].Omitted[0])
	wantSame(t, report.Omitted{Position: 5, Line: 10, Kernel: "absent", Cause: "its custom kernel is not supplied"}, r.Files[0].Omitted[2])

	create(t, 0, folder(t, "a.yaml", smallLogic), out)
	if _, err := os.Stat(filepath.Join(out, "report.1.json")); err == nil {
		t.Error("a report with skipped targets was not known as a build's")
	}
}

func TestSkipUnsupportedHidesNoMistake(t *testing.T) {
	for _, c := range [][3]string{
		{"DepthU: 16}", "DepthU: deep}", "DepthU must be"},
		{"TransposeB: false", "TransposeB: false, TransposA: true", "did you mean TransposeA?"},
		{"64], 1]", "64], 7]", "names solution 7"},
	} {
		output := kernelgen(t, 1, "check", "--skip-unsupported", folder(t, "a.yaml", strings.Replace(smallLogic, c[0], c[1], 1)))
		if wantText(t, output, c[2]); strings.Contains(output, "--skip-unsupported") {
			t.Errorf("the advice cannot help:\n%s", output)
		}
	}
	wantText(t, create(t, 2, folder(t, "a.yaml", smallLogic), t.TempDir(), "--skip-unsupported", "--architecture=gfx942;gfx924"), "gfx924 is not supported")
	nothing := folder(t, "a.yaml", strings.Replace(smallLogic, "DataType: S", "DataType: S, Sparse: 1", 1))
	wantText(t, create(t, 1, nothing, t.TempDir(), "--skip-unsupported"), "no logic file has a solution for target gfx942")
}

func TestAQuotedArchitectureIsPassedOver(t *testing.T) {
	dir := folder(t, "a.yaml", smallLogic, "quoted.yaml", strings.Replace(smallLogic, "gfx942", `"{Architecture: gfx942, CUCount: 80}"`, 1))
	const warning = "quoted.yaml:1:19: warning: the file is passed over"
	wantText(t, kernelgen(t, 0, "check", dir), warning, "3 solutions in 2 files")
	for _, architectures := range []string{"all", "gfx942"} {
		wantText(t, create(t, 0, dir, t.TempDir(), "--generate-sources-and-exit", "--architecture="+architectures), warning, "3 solutions")
	}
}

func TestTheRuleKnowsTheSupportedTargets(t *testing.T) {
	text, err := os.ReadFile("../../../rules/private/target_id.bzl")
	testenv.Must(t, err)
	wantText(t, string(text), "SUPPORTED_PROCESSORS = [\n    \""+strings.Join(target.Supported(), "\",\n    \"")+"\",\n]")
}
