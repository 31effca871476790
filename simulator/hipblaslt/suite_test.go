package hipblaslt

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
)

func installed(t *testing.T, version string) Install {
	t.Helper()
	release, err := FindRelease(version)
	testenv.Must(t, err)
	install, err := release.Open(testenv.HipBLASLtRelease(t, release.Version, release.Variable))
	testenv.Must(t, err)
	return install
}

// works gives each case's multiply-adds, by group.
func works(t *testing.T, target string, s Selection) map[string][]int64 {
	t.Helper()
	groups, err := installed(t, "7.1").Select("testdata/suite.yaml", target, s)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][]int64{}
	for _, g := range groups {
		for _, c := range g.Cases {
			got[g.Name] = append(got[g.Name], c.Work)
		}
	}
	return got
}

func TestSelect(t *testing.T) {
	for _, test := range []struct {
		name, target string
		selection    Selection
		want         map[string][]int64
	}{
		{"a target", "gfx942:xnack-", Selection{Groups: []string{"b*", "grouped"}}, map[string][]int64{"batches": {100, 700}}},
		{"another target", "gfx90a", Selection{Groups: []string{"b*", "grouped"}}, map[string][]int64{"grouped": {300}}},
		{"a category and a bound", "gfx942", Selection{Category: "quick", MaxWork: 200}, map[string][]int64{"sizes": {100, 200}}},
		{"numbers", "gfx942", Selection{Numbers: []int{1, 9}}, map[string][]int64{"sizes": {200, 1000}, "batches": {700}}},
	} {
		if diff := cmp.Diff(test.want, works(t, test.target, test.selection)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestSampleDependsOnTheSeedAlone(t *testing.T) {
	all := works(t, "gfx942", Selection{Sample: 4, Seed: 1})
	alone := works(t, "gfx942", Selection{Sample: 4, Seed: 1, Groups: []string{"sizes"}})["sizes"]
	other := works(t, "gfx942", Selection{Sample: 4, Seed: 2})["sizes"]
	if len(alone) != 4 || len(all["batches"]) != 2 || !cmp.Equal(all["sizes"], alone) || cmp.Equal(alone, other) {
		t.Errorf("drew %v; alone, %v; with another seed, %v", all, alone, other)
	}
}

func TestPackagedCases(t *testing.T) {
	groups, err := installed(t, "7.2").Select("", "gfx950", Selection{
		Groups:  []string{"matmul_8", "matmul_bias_sigmoid", "matmul_mx_large"},
		Without: Features(), Sample: 3,
	})
	testenv.Must(t, err)
	got := map[string][2]int{}
	for _, g := range groups {
		got[g.Name] = [2]int{len(g.Cases), g.Unwanted}
	}
	want := map[string][2]int{"matmul_8": {3, 0}, "matmul_bias_sigmoid": {0, 384}, "matmul_mx_large": {0, 4}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("cases kept and left out (-want +got):\n%s", diff)
	}
}

func TestReleasesAreNotConfused(t *testing.T) {
	older, newer := installed(t, "7.1.1"), installed(t, "7.2.4")
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"choose 7.1.1 or 7.2.4":         second(FindRelease("7")),
		"does not hold hipBLASLt 7.2.4": second(newer.Open(older.dir)),
		"7.1.1 comes with no test data": second(older.Select("", "gfx942", Selection{})),
		"lacks dump_matrix":             second(newer.Select("testdata/suite.yaml", "gfx942", Selection{})),
		`no feature "sparse"`:           second(newer.Select("", "gfx942", Selection{Without: []string{"sparse"}})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	install, file := installed(t, "7.1"), filepath.Join(t.TempDir(), "suite.yaml")
	for source, want := range map[string]string{
		"":                     "is empty",
		"include: suite.yaml":  "includes itself",
		"include: absent.yaml": "absent.yaml",
		"Tests: [":             "line 1",
		"Tests: [{name: a}]":   "Arguments lacks",
		"include: record.yaml\nTests: [{name: b}]": "no test is named a",
		"include: record.yaml\nTests: [{name: a}]": "'M'",
	} {
		if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := install.Select(file, "gfx942", Selection{Groups: []string{"a"}, Include: []string{"testdata"}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want one with %q", source, err, want)
		}
	}
}
