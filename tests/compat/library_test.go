package compat_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// report is the part of report.json that says which solutions there are. The rest may change with a corrected kernel.
type report struct {
	Files []struct {
		Source, Target, Kind string
		Problems             []struct {
			Name      string
			Solutions []solution
			Table     []struct {
				Size  []int
				Index int
			}
		}
	}
}

type solution struct {
	Index, Position, Line, GlobalSplitU int
	Name, Kernel                        string
	Tile                                []int
}

func createLibrary(t *testing.T, logic string, flags ...string) string {
	t.Helper()
	out := t.TempDir()
	run(t, "kernelgen", append([]string{"create-library", logic, out, "HIP", "--architecture=gfx942"}, flags...)...)
	return out
}

func TestLogicGivesTheSameSolutions(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		out := createLibrary(t, release+"/logic")
		if diff := cmp.Diff(readJSON[report](t, release+"/built/report.json"), readJSON[report](t, out+"/report.json")); diff != "" {
			t.Errorf("the solutions differ (-released +today):\n%s", diff)
		}
		checkClassicManifests(t, out+"/library")

		// The code may differ, so diff may find something, but it must read both folders and pair their solutions.
		output, _ := command(t, "kernelgen", "diff", release+"/built/library", out+"/library").CombinedOutput()
		text := string(output)
		if text != "" && !strings.HasSuffix(text, "the libraries differ\n") || strings.Contains(text, " + ") || strings.Contains(text, " - ") {
			t.Errorf("diff printed:\n%s", text)
		}
	})
}

func TestReportServesExplain(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		path := release + "/built/report.json"
		for _, file := range readJSON[report](t, path).Files {
			for _, problem := range file.Problems {
				expect := func(want string, query ...string) {
					t.Helper()
					if got := run(t, "kernelgen", append([]string{"explain", path, "--problem=" + problem.Name}, query...)...); !strings.Contains(got, want) {
						t.Errorf("explain %q does not say %q:\n%.2000s", query, want, got)
					}
				}
				for _, s := range problem.Solutions {
					expect(fmt.Sprintf("%s:%d: solution %d", file.Source, s.Line, s.Position), fmt.Sprint(s.Index))
					expect(".amdhsa_kernel "+s.Kernel+"\n", s.Name, "--source")
				}
				for _, row := range problem.Table {
					expect(fmt.Sprintf(", index %d\n", row.Index), fmt.Sprintf("%dx%dx%dx%d", row.Size[0], row.Size[1], row.Size[2], row.Size[3]))
				}
			}
		}
	})
}

func TestLibraryStillServes(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		library := release + "/built/library"
		run(t, "kernelgen", "verify", library)
		run(t, "kernelgen", "diff", library, library)
		run(t, "kernelcheck", "-quick", library)

		overlay := filepath.Join(createLibrary(t, release+"/logic/forks.yaml", "--base="+library), "library")
		run(t, "kernelcheck", "-quick", overlay)
		for _, path := range glob(t, library+"/*.co") {
			if read(t, path) != read(t, filepath.Join(overlay, filepath.Base(path))) {
				t.Errorf("the overlay changed the base's %s", filepath.Base(path))
			}
		}
	})
}
