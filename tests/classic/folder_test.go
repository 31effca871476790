package classic

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/logictest"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	return string(must(os.ReadFile(filepath.Join("testdata", "gfx942", name)))(t))
}

// logicFolder writes each text to a file of its own.
func logicFolder(t *testing.T, texts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i, text := range texts {
		must(0, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".yaml")), []byte(text), 0o666))(t)
	}
	return dir
}

func expect(t *testing.T, succeeds bool, want string, args ...string) {
	t.Helper()
	if output, err := kernelgen(t, args...); (err == nil) != succeeds || !strings.Contains(output, want) {
		t.Errorf("%v: want %q, got %v:\n%s", args, want, err, output)
	}
}

func TestChooseAndExplainAgreeOnTheNearestSize(t *testing.T) {
	s := find(t, "gfx942", 1, "cuCount", "80")[0]
	for _, c := range []struct{ m, n, k, position int }{
		{64, 64, 64, 0},
		{70, 60, 7000, 2},
		{4000, 4000, 4000, 3},
		{4001, 4000, 4000, 0}, // solution 3 asserts that 8 divides M
	} {
		args := launch.Args{"m": c.m, "n": c.n, "k": c.k, "batch": 1, "beta": 0, "lda": c.k, "ldb": c.k, "ldc": c.m, "ldd": c.m}
		want := s.Select(map[string]string{"stridedBatched": "true", "position": fmt.Sprint(c.position)})[0]
		if got := must(s.Choose(map[string]string{"stridedBatched": "true"}, args))(t).Name(); got != want {
			t.Errorf("%+v: chose %s, not %s", c, got, want)
		}
		expect(t, true, want, "explain", filepath.Join(s.dir, "..", "report.json"), fmt.Sprintf("%dx%dx%d", c.m, c.n, c.k))
	}
	_, err := s.Choose(nil, launch.Args{"m": 9, "n": 9, "k": 9, "batch": 1, "beta": 0, "lda": 8, "ldb": 9, "ldc": 9, "ldd": 9})
	if !errors.As(err, new(*launch.Refusal)) || !strings.Contains(err.Error(), "lda must be at least k") {
		t.Errorf("with no solution that fits, got %v", err)
	}
	if _, err := s.Choose(map[string]string{"typeA": "Double"}, nil); err == nil {
		t.Error("chose a solution for another type")
	}
}

func TestBothDialectsAndXnackVariantsShareAFolder(t *testing.T) {
	logic := logicFolder(t, fixture(t, "half.yaml"), logictest.File{Solutions: 1}.String())
	dir := build(t, logic, t.TempDir(), "--architecture=gfx942:xnack-;gfx942:xnack+")
	var names []string
	for _, entry := range must(os.ReadDir(dir))(t) {
		names = append(names, regexp.MustCompile(`_Equality_.*gfx942`).ReplaceAllString(entry.Name(), ""))
	}
	const classic, lite = "TensileLibrary_Alik_Bljk_HHS_BH", "TensileLibrary_Ailk_Bljk_HHS_BH_UserArgs"
	want := []string{
		"Kernels.so-000-gfx942-xnack+.hsaco", "Kernels.so-000-gfx942-xnack-.hsaco", lite + "-xnack+.co", lite + "-xnack-.co", lite + ".dat",
		classic + "-xnack+.co", classic + "-xnack+.json", classic + "-xnack-.co", classic + "-xnack-.json",
		"TensileLibrary_lazy_gfx942.dat", "TensileLiteLibrary_lazy_Mapping.dat",
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder has\n%v, not\n%v", names, want)
	}
	for i, path := range manifests(t, dir) {
		s := open(t, path, 1).solutions()[1]
		if want := []string{"gfx942:xnack+", "gfx942:xnack-"}[i]; s.Target != want {
			t.Errorf("%s is for %s", path, s.Target)
		}
		s.run(t, s.ragged(t))
	}
	expect(t, false, "cannot overlay a base library", "create-library", "--base", dir, logic, t.TempDir(), "HIP")
}

func TestTheRuleBuildsTheSameBytes(t *testing.T) {
	byRule, byCommand := testenv.Built(t, "CLASSIC_GFX942"), fixtures(t, "gfx942")
	files := must(os.ReadDir(byCommand))(t)
	if count := len(must(os.ReadDir(byRule))(t)); count != len(files) {
		t.Errorf("the rule built %d files, and create-library %d", count, len(files))
	}
	for _, file := range files {
		requireSameFile(t, file.Name(), byRule, byCommand)
	}
}

func requireSameFile(t *testing.T, name, dir, otherDir string) {
	t.Helper()
	if !slices.Equal(must(os.ReadFile(filepath.Join(dir, name)))(t), must(os.ReadFile(filepath.Join(otherDir, name)))(t)) {
		t.Errorf("%s differs between %s and %s", name, dir, otherDir)
	}
}

func TestDiffAndVerify(t *testing.T) {
	text := fixture(t, "streamk.yaml")
	before := build(t, logicFolder(t, text), t.TempDir())
	after := build(t, logicFolder(t, strings.Replace(text, "- []\n- null", "- [[[8, 8, 1, 8], [1, 1.0]]]\n- null", 1)), t.TempDir())
	expect(t, true, "", "diff", before, before)
	expect(t, false, "~ solution "+must(launch.ReadManifest(manifests(t, after)[0]))(t).Solutions[1].Name+": its sizes differ", "diff", before, after)

	// The other files of a library leave this one's bytes alone.
	name := filepath.Base(manifests(t, before)[0])
	for _, name := range []string{name, strings.TrimSuffix(name, "json") + "co"} {
		requireSameFile(t, name, before, fixtures(t, "gfx942"))
	}

	expect(t, true, "", "verify", before)
	stranger := must(os.ReadFile(strings.TrimSuffix(manifests(t, before)[0], "json") + "co"))(t)
	must(0, os.WriteFile(filepath.Join(before, "Kernels.so-000-gfx942.hsaco"), stranger, 0o666))(t)
	expect(t, false, "Kernels.so-000-gfx942.hsaco does not define kernel WSFlags", "verify", before)
}

func TestNamesListsTheHelpersThatAreBuilt(t *testing.T) {
	output := must(kernelgen(t, "names", "--json", filepath.Join("testdata", "gfx942", "half.yaml")))(t)
	for position, want := range []string{
		`"conversionKernelNames":[],"betaOnlyKernelNames":[]`,
		`"conversionKernelNames":["Cijk_SH_PostGSU16_VW4","Cijk_SH_PostGSU16_VW1"],"betaOnlyKernelNames":["Cijk_H_GA"]`,
	} {
		if line := strings.Split(output, "\n")[position]; !strings.Contains(line, want) {
			t.Errorf("want %s in %s", want, line)
		}
	}
}

func TestCustomKernelsAreRefusedOrLeftOut(t *testing.T) {
	logic := logicFolder(t, strings.Replace(fixture(t, "streamk.yaml"), "StreamK: 2}", "CustomKernelName: Mine}", 1))
	expect(t, false, "0.yaml:8:5: solution 1: the custom kernel is missing: CustomKernelName is not supported in classic logic", "check", logic)
	expect(t, true, "6 solutions", "check", "--omit-missing-custom-kernels", logic)
}

func expectRefusal(t *testing.T, logic, want string) {
	t.Helper()
	expect(t, false, want, "check", logicFolder(t, logic))
}
