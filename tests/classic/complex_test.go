package classic

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/logictest"
)

// complexLibrary builds one of the complex fixtures, which are written for gfx942, for a target.
func complexLibrary(t *testing.T, name, arch string) string {
	t.Helper()
	text := string(must(os.ReadFile(filepath.Join("testdata", "complex", name+".yaml")))(t))
	return build(t, logicFolder(t, strings.Replace(text, "- gfx942", "- "+arch, 1)), t.TempDir())
}

func TestComplexSolutionsAreRight(t *testing.T) {
	for _, c := range []struct {
		name, arch string
		solutions  int
	}{
		{"layouts", "gfx942", 36}, {"splits", "gfx942", 14}, {"shapes", "gfx942", 3},
		{"splits", "gfx90a", 14}, {"splits", "gfx950", 14}, {"fma", "gfx1030", 8},
	} {
		t.Run(c.name+"/"+c.arch, func(t *testing.T) {
			var solutions []solution
			dir := complexLibrary(t, c.name, c.arch)
			if kernels, failures := checkFolder(t, dir, quickCase); kernels != c.solutions || len(failures) > 0 {
				t.Errorf("kernelcheck ran %d kernels, and these failed: %v", kernels, failures)
			}
			for _, path := range manifests(t, dir) {
				solutions = append(solutions, open(t, path, 1).solutions()...)
			}
			if len(solutions) != c.solutions {
				t.Errorf("there are %d solutions, not %d", len(solutions), c.solutions)
			}
			for _, s := range solutions {
				t.Run(s.String(), s.runComplexSuite)
			}
		})
	}
}

func (s solution) runComplexSuite(t *testing.T) {
	if name := s.Properties["problem"]; s.is("conjugateA") != strings.Contains(name, "AlikC") || s.is("conjugateB") != strings.Contains(name, "BjlkC") {
		t.Errorf("the properties contradict the name: %v", s.Properties)
	}
	s.runSuite(t)
	// A scalar is not zero just because its real part is.
	s.run(t, gemm{m: 6, n: 3, k: 9, batch: 2, alphaImag: 2, betaImag: -1, computeUnits: 2})
}

func TestComplexRefusals(t *testing.T) {
	classic := "[{MinimumRequiredVersion: 4.36.0}, test, gfx942, [], {%s}, [{ThreadTile: [2, 2], WorkGroup: [8, 8, 1], DepthU: 8, %s}], [2, 3, 0, 1], [], null]"
	for _, c := range [][2]string{
		{fmt.Sprintf(classic, "DataType: 2, DestDataType: 1, ComputeDataType: 2", ""), "DestDataType Double with ComputeDataType ComplexFloat is not supported"},
		{fmt.Sprintf(classic, "DataType: 1, DestDataType: 2, ComputeDataType: 1", ""), "DestDataType ComplexFloat with ComputeDataType Double is not supported"},
		{fmt.Sprintf(classic, "DataType: 2, DestDataType: 3", ""), "ComputeDataType ComplexDouble with DataType ComplexFloat is not supported"},
		{fmt.Sprintf(classic, "DataType: 2", "StreamK: 1, StreamKAtomic: true"), "atomic accumulation with the complex type ComplexFloat is not supported"},
		{logictest.File{DataType: "Z", Solutions: 1}.String(), "DataType: ComplexDouble is not supported by hipblaslt"},
	} {
		expectRefusal(t, c[0], c[1])
	}
}
