package classic

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"rules_rocm/internal/logictest"
	"rules_rocm/internal/number"
)

// cutToBFloat16 gives the neighbour that is nearer to zero, unless it rounds and the other is strictly nearer to x.
func cutToBFloat16(x float64, rounds bool) float64 {
	below, above := number.BFloat16.Format().Neighbours(math.Abs(x))
	if rounds && above-math.Abs(x) < math.Abs(x)-below {
		return math.Copysign(above, x)
	}
	return math.Copysign(below, x)
}

// altImplFile takes an architecture, keys of the problem type, and the list's last items. D is f32, which hides no input's rounding.
const altImplFile = `[{MinimumRequiredVersion: 4.36.0}, test, %s, [],
  {DataType: 4, DestDataType: 0, HighPrecisionAccumulate: true, TransposeA: true, TransposeB: true, %s},
  [{MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [2, 1], MIWaveGroup: [1, 1], DepthU: 32},
   {ThreadTile: [2, 2], WorkGroup: [8, 8, 1], DepthU: 8, GlobalReadVectorWidth: 1}],
  [2, 3, 0, 1], [], null, null, DeviceEfficiency, %s]`

func TestFp16AltImplCutsInputsToBFloat16(t *testing.T) {
	for _, c := range []struct{ arch, keys, items, name string }{
		{"gfx90a", "Fp16AltImpl: true", "Fp16AltImpl", "HSS_BHR"},
		{"gfx90a", "", "Fp16AltImpl, null, Fp16AltImplRound", "HSS_BHRZ"},
		{"gfx950", "", "Fp16AltImpl", "HSS_BHR"},
		{"gfx950", "Fp16AltImpl: true, Fp16AltImplRound: true", "null", "HSS_BHRZ"},
	} {
		t.Run(c.arch+"/"+c.name, func(t *testing.T) {
			dir := build(t, logicFolder(t, fmt.Sprintf(altImplFile, c.arch, c.keys, c.items)), t.TempDir())
			l := open(t, manifests(t, dir)[0], 1)
			want := map[string]string{"problem": "Cijk_Alik_Bjlk_" + c.name, "multiplyType": "BFloat16", "fp16AltImplRound": fmt.Sprint(strings.HasSuffix(c.name, "Z"))}
			if got := len(l.Select(want)); got != 2 {
				t.Fatalf("%d solutions have %v", got, want)
			}
			for _, s := range l.solutions() {
				s.runSuite(t)
			}
			if _, failures := checkFolder(t, dir, quickCase); len(failures) > 0 {
				t.Errorf("the checker fails: %v", failures[0].Err)
			}
		})
	}
}

func TestFp16AltImplRefusals(t *testing.T) {
	for _, c := range [][2]string{
		{strings.Replace(fmt.Sprintf(altImplFile, "gfx90a", "", "Fp16AltImpl"), "DataType: 4", "DataType: 7", 1), "Fp16AltImpl with inputs other than Half is not supported"},
		{strings.Replace(logictest.File{Solutions: 1}.String(), "TransposeB", "UseBias: 1, Fp16AltImpl: true, TransposeB", 1), "Fp16AltImpl is not supported by hipblaslt"},
	} {
		expectRefusal(t, c[0], c[1])
	}
	expect(t, true, "no errors", "check", "--host=rocblas", logicFolder(t, fmt.Sprintf(altImplFile, "gfx90a", "", "Fp16AltImpl")))
}
