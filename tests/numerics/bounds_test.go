package numerics

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

type (
	large   = gemmcheck.Large
	strides = gemmcheck.Strides
)

func merged(all ...keys) keys {
	result := keys{}
	for _, k := range all {
		maps.Copy(result, k)
	}
	return result
}

// tile gives a solution whose tile is 16 m x 16 n, with a wave for each 16 x 16.
func tile(m, n int, more keys) keys {
	return merged(keys{"MatrixInstruction": for16Bits[0], "MIWaveTile": []int{1, 1}, "MIWaveGroup": []int{m, n}, "DepthU": 32}, more)
}

// buildEach builds one kernel for each pair of a problem type and a solution, in one library.
func buildEach(t *testing.T, pairs [][2]keys) []*gemmcheck.Kernel {
	t.Helper()
	dir, out := t.TempDir(), t.TempDir()
	for i, pair := range pairs {
		// The mapping keeps equal files apart.
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprint(i, ".yaml")), pair[0], merged(pair[1], keys{"WorkGroupMapping": i + 1}))
	}
	kerneltest.Kernelgen(t, "create-library", dir, out, "HIP", "--architecture=gfx942", "--shards=1")
	solutions := map[string][]*gemmcheck.Kernel{}
	for _, k := range kerneltest.Open(t, filepath.Join(out, "library")) {
		solutions[k.Name] = k.EachSolution()
	}
	var report struct {
		Files []struct {
			Source   string
			Problems []struct{ Solutions []struct{ Kernel string } }
		}
	}
	text, err := os.ReadFile(filepath.Join(out, "report.json"))
	testenv.Must(t, errors.Join(err, json.Unmarshal(text, &report)))
	ordered := make([]*gemmcheck.Kernel, len(pairs))
	for _, file := range report.Files { // in the order of the catalogs, as a kernel's solutions are
		i, err := strconv.Atoi(strings.TrimSuffix(file.Source, ".yaml"))
		testenv.Must(t, err)
		name := file.Problems[0].Solutions[0].Kernel
		ordered[i], solutions[name] = solutions[name][0], solutions[name][1:]
	}
	return ordered
}

var (
	transposed   = merged(halves, keys{"TransposeA": true, "TransposeB": true})
	biasGradient = merged(halves, keys{"Gradient": true, "UseBias": 1, "Activation": true})
	wideTile     = keys{"MIWaveTile": []int{1, 8}} // with two waves along N, it has 256 columns
)

// Each quantity is tried at the last value that the predicates admit, which must be right, and at the next.
func TestBothSidesOfEachBound(t *testing.T) {
	const word = 1 << 32
	cases := []struct {
		name              string
		problem, solution keys
		call              func(x int) large
		last              int // admitted value of x
		wrong             int // a value that goes wrong without the predicates; 0 where none can be run
	}{
		{"lda along M", halves, tile(2, 2, nil), func(x int) large { return large{M: 33, N: 5, K: 70, A: strides{Leading: x}} }, word/64 - 1, word / 32},
		{"lda along K", transposed, tile(4, 1, nil), func(x int) large { return large{M: 70, N: 5, K: 33, A: strides{Leading: x}} }, word/128 - 1, word / 64},
		{"ldb along K", halves, tile(1, 4, nil), func(x int) large { return large{M: 5, N: 70, K: 33, B: strides{Leading: x}} }, word/128 - 1, word / 64},
		{"ldb along N", transposed, tile(2, 2, nil), func(x int) large { return large{M: 5, N: 33, K: 70, B: strides{Leading: x}} }, word/64 - 1, word / 32},
		{"ldc", halves, tile(2, 2, nil), func(x int) large { return large{M: 5, N: 33, K: 8, C: strides{Leading: x}} }, word/64 - 1, word / 32},
		{"ldd", halves, tile(2, 2, nil), func(x int) large { return large{M: 5, N: 33, K: 8, D: strides{Leading: x}} }, word/64 - 1, word / 32},
		// The host counts only the columns that exist. Here those past the third would wrap round into them.
		{"ldd of few columns", halves, tile(2, 2, nil), func(x int) large { return large{M: 5, N: 3, K: 8, D: strides{Leading: x}} }, word / 6, 0},
		{"ldb of few columns", halves, tile(1, 4, nil), func(x int) large { return large{M: 5, N: 3, K: 33, B: strides{Leading: x}} }, word/128 - 1, 0},
		{"N", halves, tile(1, 1, keys{"MIWaveTile": []int{1, 8}}), func(x int) large { return large{M: 1, N: x, K: 1} }, 1<<31 + 128, 0},
		{"M of a split K", halves, tile(2, 2, merged(wideTile, keys{"GlobalSplitU": 2})), func(x int) large { return large{M: x, N: 256, K: 64} }, word/1024 - 1, 7_064_091},
		{"M that a caller splits", halves, tile(2, 2, wideTile), func(x int) large { return large{M: x, N: 256, K: 64, GSU: 2} }, word/1024 - 1, 7_064_091},
		{"M that is not split", halves, tile(2, 2, wideTile), func(x int) large { return large{M: x, N: 256, K: 64} }, word/512 - 1, 0},
		{"M of a bias gradient", biasGradient, tile(2, 2, wideTile), func(x int) large { return large{M: x, N: 256, K: 64} }, word/1024 - 1, 7_064_091},
		{"elements for a conversion", halves, tile(1, 1, keys{"MIWaveTile": []int{4, 4}, "GlobalSplitU": 2}),
			func(x int) large { return large{M: 255, N: 255, K: 64, Batch: x} }, 1 << 24 / (17 * 15), 66_100},
		{"grid of 64 threads", halves, tile(1, 1, nil), func(x int) large { return large{M: 1, N: 1, K: 1, Batch: x} }, 1<<24 + 1, 1<<26 + 8},
		{"grid of 256 threads", halves, tile(2, 2, nil), func(x int) large { return large{M: 1, N: 1, K: 1, Batch: x} }, word/256 - 1, word / 256},
		{"grid of 512 threads", halves, tile(4, 2, nil), func(x int) large { return large{M: 1, N: 1, K: 1, Batch: x} }, word/512 - 1, 8_388_616},
		{"grid of two tiles a matrix", halves, tile(4, 4, nil), func(x int) large { return large{M: 65, N: 1, K: 1, Batch: x} }, 1 << 24 / 9, word / 2048},
		{"grid that a caller splits", halves, tile(4, 2, keys{"GlobalSplitUAlgorithm": "SingleBuffer"}),
			func(x int) large { return large{M: 1, N: 1, K: 96, GSU: 3, Batch: x} }, word / 512 / 16383, word/512/3 + 1},
		{"grid of Stream-K", halves, tile(2, 2, keys{"StreamK": 3}), func(x int) large { return large{M: 1, N: 1, K: 1, Batch: x} }, word/256 - 1, 16_777_225},
		{"steps of Stream-K", halves, tile(1, 1, keys{"StreamK": 3}), func(x int) large { return large{M: 1, N: 1, K: 127 * 8 * 32, Batch: x} }, 1 << 21, 4_300_000},
	}
	var pairs [][2]keys
	for _, c := range cases {
		pairs = append(pairs, [2]keys{c.problem, c.solution})
	}
	load := kerneltest.Loader(t)
	for i, k := range buildEach(t, pairs) {
		c := cases[i]
		t.Run(c.name, func(t *testing.T) {
			const least = 100 // so that a leading dimension holds its line
			last := least - 1 + sort.Search(word, func(x int) bool { return k.Admits(k.LargeCase(c.call(least+x))) != nil })
			if last != c.last {
				t.Errorf("the last value admitted is %d, want %d", last, c.last)
			}
			if err := k.Run(load(k), k.LargeCase(c.call(last)), gemmcheck.Options{}).Err; err != nil {
				t.Errorf("at %d: %.600v", last, err)
			}
			if err := k.Admits(k.LargeCase(c.call(last + 1))); !errors.Is(err, gemmcheck.ErrExcluded) {
				t.Errorf("at %d: got %v, want an exclusion", last+1, err)
			}
			if beyond := c.call(c.wrong); c.wrong != 0 {
				if beyond.IgnorePredicates = true; k.Run(load(k), k.LargeCase(beyond), gemmcheck.Options{}).Err == nil {
					t.Errorf("%d is right without the bound, so this case does not test it", c.wrong)
				}
			}
		})
	}
}

// No predicate can see these, so they must be right at any value that the host can pass.
func TestQuantitiesOf64Bits(t *testing.T) {
	const far = 1<<32 - 1
	withE := keys{"UseE": true, "Activation": true}
	farE := []large{
		{M: 125, N: 3, K: 70, E: strides{Leading: 1 << 24}},
		{M: 125, N: 300, K: 70, E: strides{Leading: far}, TilesN: []int{0, 1}},
	}
	farBatches := large{M: 33, N: 3, K: 64, Batch: 5, A: strides{Batch: far}, B: strides{Batch: far}, C: strides{Batch: far}, D: strides{Batch: far}, E: strides{Batch: far}}
	cases := []struct {
		problem, solution keys
		calls             []large
	}{
		{merged(transposed, withE), tile(2, 2, wideTile), append(farE, farBatches)},
		{merged(transposed, withE), tile(2, 2, merged(wideTile, keys{"GlobalSplitU": 2})), append(farE, farBatches)},
		{merged(halves, withE, keys{"DataTypeE": "S"}), tile(2, 2, merged(wideTile, keys{"SourceSwap": true})), farE},
		{biasGradient, tile(2, 2, wideTile), farE},
		// A slice's steps lie more than 4 GiB apart.
		{halves, tile(2, 2, keys{"GlobalSplitU": 3}), []large{{M: 33, N: 3, K: 250, A: strides{Leading: 1 << 25}}}},
		// The slices of the workspace together pass 2^32 columns, and the bias's slices 2^32 elements.
		{halves, tile(1, 2, keys{"MIWaveTile": []int{1, 16}, "GlobalSplitU": 21, "DepthU": 16}), []large{{M: 1, N: 214_748_365, K: 672}}},
		{merged(halves, keys{"Gradient": true, "UseBias": 1, "BiasSrc": "B"}), tile(1, 2, keys{"MIWaveTile": []int{1, 16}, "GlobalSplitU": 30, "DepthU": 16}),
			[]large{{M: 1, N: 200_000_000, K: 960}}},
	}
	var pairs [][2]keys
	for _, c := range cases {
		pairs = append(pairs, [2]keys{c.problem, c.solution})
	}
	load := kerneltest.Loader(t)
	for i, k := range buildEach(t, pairs) {
		for _, call := range cases[i].calls {
			if err := k.Run(load(k), k.LargeCase(call), gemmcheck.Options{}).Err; err != nil {
				t.Errorf("%s: %.600v, with %+v", k.Name, err, call)
			}
		}
	}
}

func TestABiasGradientSumsTheStoredValues(t *testing.T) {
	gradient := keys{"Gradient": true, "UseBias": 1, "BiasSrc": "A", "BiasDataTypeList": []string{"S"}}
	check(t, buildEach(t, [][2]keys{
		{merged(gradient, keys{"DataType": "S", "F32XdlMathOp": "X"}), tile(2, 2, keys{"MatrixInstruction": []int{16, 16, 8, 1}})},
		{merged(gradient, halves, keys{"GroupedGemm": true}), tile(2, 2, nil)}, // with N = 0 among its cases
		{merged(gradient, halves, keys{"DataTypeA": "F8N"}), tile(2, 2, nil)},
	}), (*gemmcheck.Kernel).Cases)
}
