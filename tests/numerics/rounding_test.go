package numerics

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// roundingBias multiplies a column of f16 values by one. Each lies about a quarter of the way from one
// fp8 value to the next. It returns the mean error of the results, in those steps.
func roundingBias(t *testing.T, k *gemmcheck.Kernel, output *number.Format) (bias float64) {
	const rows, step = 2048, 0.125
	half, rng := number.Half.Format(), rand.New(rand.NewPCG(*seed, 0))
	withProbe(t, k, rows, 1, 1, func(p probe) {
		d, a, b := p.tensor(argumentD, rows*output.Size), p.tensor(argumentA, rows*half.Size), p.tensor(argumentB, half.Size)
		half.Put(b, 1)
		for i := range rows {
			half.Put(a[i*half.Size:], 1+step*(float64(rng.IntN(8))+0.1+0.3*rng.Float64()))
		}
		p.launch()
		for i := range rows {
			bias += (output.Get(d[i*output.Size:]) - half.Get(a[i*half.Size:])) / step / rows
		}
	})
	return bias
}

func TestStochasticRoundingIsUnbiased(t *testing.T) {
	for name, c := range map[string]struct {
		types  keys
		output number.Type
		mi     [4]int
	}{
		"on load":  {keys{"DataType": "F8N", "DataTypeA": "H", "DataTypeB": "H", "DestDataType": "H"}, number.Half, for8Bits[0]},
		"on store": {keys{"DataType": "H", "DestDataType": "F8N"}, number.Float8FNUZ, for16Bits[0]},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, stochastic := range map[string]bool{"nearest.yaml": false, "stochastic.yaml": true} {
				c.types["ComputeDataType"], c.types["StochasticRounding"] = "S", stochastic
				kerneltest.WriteLogic(t, filepath.Join(dir, file), c.types,
					keys{"MatrixInstruction": c.mi, "MIWaveTile": []int{2, 1}, "MIWaveGroup": []int{2, 1}, "DepthU": 32})
			}
			kernels := kerneltest.Build(t, dir, "--shards=1")
			if len(kernels) != 2 {
				t.Fatalf("built %d kernels, want 2", len(kernels))
			}
			for _, k := range kernels {
				want := -0.25
				if strings.Contains(k.Name, "_SR_") {
					want = 0
				}
				// The standard error of the mean is 0.01.
				if got := roundingBias(t, k, c.output.Format()); !(math.Abs(got-want) < 0.04) {
					t.Errorf("%s errs by %.3f steps on average, want %g", k.Name, got, want)
				}
			}
			check(t, kernels, shareOfCases(kernels, 2))
		})
	}
}

// Rounding to bf16 adds to a number's bits, which would turn these NaNs into zero or infinity.
func TestANaNSurvivesRoundingToBFloat16(t *testing.T) {
	const rows, columns = 16, 64
	dir, single, output := t.TempDir(), number.Float.Format(), number.BFloat16.Format()
	kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), keys{"DataType": "S", "DestDataType": "B", "ComputeDataType": "S", "TransposeB": true},
		keys{"MatrixInstruction": for32Bits[0], "MIWaveTile": []int{1, 4}, "MIWaveGroup": []int{1, 1}, "DepthU": 4, "SourceSwap": true},
		keys{"MatrixInstruction": for32Bits[0], "MIWaveTile": []int{1, 1}, "MIWaveGroup": []int{1, 4}, "DepthU": 16})
	for _, k := range kerneltest.Build(t, dir, "--shards=1") {
		withProbe(t, k, rows, columns, 1, func(p probe) {
			p.fill(argumentA, rows, one)
			d, b := p.tensor(argumentD, rows*columns*output.Size), p.tensor(argumentB, columns*single.Size)
			for column := range columns {
				p.fill(argumentB, columns, one)
				binary.LittleEndian.PutUint32(b[column*single.Size:], []uint32{0x7fffffff, 0xffffffff, 0x7fff8000}[column%3])
				p.launch()
				for i := range rows * columns {
					if got := output.Get(d[i*output.Size:]); math.IsNaN(got) != (i/rows == column) || !math.IsNaN(got) && got != 1 {
						t.Fatalf("%s: with a NaN in column %d, row %d of column %d is %g", k.Name, column, i%rows, i/rows, got)
					}
				}
			}
		})
	}
}
