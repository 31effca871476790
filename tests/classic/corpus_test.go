package classic

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

var (
	all   = flag.Bool("all", false, "run the whole suite on every solution of rocBLAS's logic, not one case on a sample")
	built = flag.String("library", "", "a built library `folder` for TestSolutionsAreRight to judge instead of the fixtures")
)

// refusedFiles gives, for each of rocBLAS's files that cannot be built, what its message must name.
var refusedFiles = map[string]string{
	"hip_Cijk_Ailk_Bljk_I8II_BH.yaml":      "source kernels",
	"vega20_Cijk_Ailk_Bjlk_4xi8II_BH.yaml": "target gfx906 is not supported",
}

// markedInvalid are the positions in the HB file that Tensile rejects when it derives them again. They are always run.
var markedInvalid = map[int]bool{1: true, 3: true, 5: true, 6: true, 16: true, 23: true, 26: true, 28: true, 29: true, 36: true}

var fileName = regexp.MustCompile(`_A(ilk|lik)C?_B(ljk|jlk)C?_([A-Z8]+)`)

// claimed is what AMD's name for a file says of its problem type.
func claimed(name string) map[string]string {
	parts := fileName.FindStringSubmatch(name)
	types := map[string][2]string{
		"I8II": {"Int8", "Int32"}, "HB": {"Half", "Half"}, "HHS": {"Half", "Half"}, "BBS": {"BFloat16", "BFloat16"}, "SB": {"Float", "Float"},
		"CB": {"ComplexFloat", "ComplexFloat"}, "ZB": {"ComplexDouble", "ComplexDouble"},
	}[parts[3]]
	properties := map[string]string{
		"transposeA": fmt.Sprint(parts[1] == "lik"), "transposeB": fmt.Sprint(parts[2] == "jlk"), "typeA": types[0], "typeB": types[0], "typeD": types[1],
	}
	if strings.HasPrefix(types[0], "Complex") {
		properties["conjugateA"], properties["conjugateB"] = fmt.Sprint(strings.Contains(name, "_AlikC")), fmt.Sprint(strings.Contains(name, "_BjlkC"))
	}
	return properties
}

func TestCorpus(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(testenv.Data(t, "corpus/rocblas"), "*", "*.yaml")))(t)
	if len(paths) == 0 {
		t.Fatal("there are no files")
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(filepath.Base(filepath.Dir(path))+"/"+name, func(t *testing.T) {
			if cause := refusedFiles[name]; cause != "" {
				if output, err := kernelgen(t, "check", path); err == nil || !strings.Contains(output, cause) || !strings.Contains(output, name+":") {
					t.Errorf("want a located refusal of %s, got %v:\n%s", cause, err, output)
				}
				return
			}
			l := open(t, manifests(t, build(t, path, t.TempDir()))[0], 1)
			if got := len(l.Select(claimed(name))); got != len(l.Solutions) {
				t.Fatalf("%d of %d solutions have %v", got, len(l.Solutions), claimed(name))
			}
			for i, s := range l.solutions() {
				if *all || i%16 == 0 || strings.HasSuffix(name, "_HB.yaml") && markedInvalid[i] {
					t.Run(fmt.Sprint(i), s.tryCorpusSolution)
				}
			}
		})
	}
}

func (s solution) tryCorpusSolution(t *testing.T) {
	if s.Properties["typeA"] == "Int8" {
		s.requireMultiplier(t, map[string]string{"gfx942": "v_mfma_i32", "gfx1030": "v_dot4c_i32_i8"}[s.Target])
	}
	if *all {
		s.runSuite(t)
		return
	}
	g := s.ragged(t)
	g.n = 19 // one column of tiles halves the cost
	s.run(t, s.fit(t, g))
}
