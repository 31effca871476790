package numerics

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

const dies = 8

// TestChosenTilesOfLargeGEMMs runs a few tiles out of many thousands, for random solutions and each way to split K.
func TestChosenTilesOfLargeGEMMs(t *testing.T) {
	rng, dir := rand.New(rand.NewPCG(*seed, 1)), t.TempDir()
	solutions := 2
	if *full {
		solutions = 12
	}
	for i, f := range flavours {
		problem := randomProblem(rng, f)
		var chosen []keys
		for range solutions {
			s := randomSolution(rng, f, problem)
			if s["StreamK"] != nil {
				s["StreamKXCCMapping"] = dies
			}
			chosen = append(chosen, s)
		}
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, chosen...)
	}
	check(t, kerneltest.Build(t, dir, "--shards=1"), func(k *gemmcheck.Kernel) []gemmcheck.Case {
		tile := k.Tile()
		tall := gemmcheck.Large{M: 1000*tile.M + 8, N: 2*tile.N + 1, K: 256, TilesM: []int{0, 617, -1}, StreamKDies: dies}
		tall.D.Leading, tall.B.Leading = tall.M+3, 1<<20+1
		// A bias gradient has one batch.
		if strings.Contains(k.Name, "_BiasSrc") {
			return []gemmcheck.Case{k.LargeCase(tall)}
		}
		batched := gemmcheck.Large{M: 8, N: 3, K: 128, Batch: 20_011, Batches: []int{0, 9_973, -1}, StreamKDies: dies}
		batched.A.Batch, batched.C.Batch = 1<<22+1, 1<<21+1
		return []gemmcheck.Case{k.LargeCase(tall), k.LargeCase(batched)}
	})
}

func smallTile(more keys) keys {
	more["MatrixInstruction"], more["MIWaveTile"], more["MIWaveGroup"], more["DepthU"] = for16Bits[0], []int{1, 1}, []int{1, 1}, 16
	return more
}

var halves = keys{"DataType": "H", "DestDataType": "H", "ComputeDataType": "S", "TransposeB": false}

func TestChosenTilesOfStreamK(t *testing.T) {
	dir := t.TempDir()
	var solutions []keys
	for mode := 1; mode <= 3; mode++ {
		solutions = append(solutions, smallTile(keys{"StreamK": mode, "StreamKXCCMapping": dies}))
	}
	kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), halves, solutions...)
	check(t, kerneltest.Build(t, dir, "--shards=1"), func(k *gemmcheck.Kernel) (cases []gemmcheck.Case) {
		// There are 30,000 tiles of 5 steps.
		for _, grid := range []int{0, 10_000, 20_000, 12_500, 45_000} {
			cases = append(cases, k.LargeCase(gemmcheck.Large{
				M: 16 * 10_000, N: 47, K: 77, TilesM: []int{0, 4_321, -1}, StreamKGrid: grid, StreamKDies: dies,
			}))
		}
		return cases
	})
	dir = t.TempDir()
	kerneltest.WriteLogic(t, filepath.Join(dir, "parallel.yaml"), halves, solutions[1:]...)
	check(t, kerneltest.Build(t, dir, "--shards=1"), func(k *gemmcheck.Kernel) []gemmcheck.Case {
		return []gemmcheck.Case{k.LargeCase(gemmcheck.Large{M: 16 * 10_000, N: 47, K: 77, StreamKSlices: 2, StreamKDies: dies})}
	})
}

func TestLargeCaseReportsWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), halves, smallTile(keys{}))
	k := kerneltest.Build(t, dir, "--shards=1")[0]
	module := kerneltest.Loader(t)(k)
	dropLast := func(d *simulator.Device, code *simulator.Kernel, dispatch simulator.Dispatch) error {
		dispatch.Workgroups = dispatch.Workgroups[:len(dispatch.Workgroups)-1]
		return d.Launch(code, dispatch)
	}
	for _, c := range []struct {
		large   gemmcheck.Large
		options gemmcheck.Options
		want    string
	}{
		{gemmcheck.Large{M: 1_600_000, N: 1, K: 1}, gemmcheck.Options{Launch: dropLast}, "16 of 32 elements are wrong (16 NaN or unwritten), in rows 1599984-1599999"},
		{gemmcheck.Large{M: 1, N: 1, K: 1, Batch: 1<<26 + 1, IgnorePredicates: true}, gemmcheck.Options{}, "from 4294967360 work-items to 64"},
		// The host passes strides in 32 bits, so the second batch lands in the gap after the first.
		{gemmcheck.Large{M: 1, N: 1, K: 1, Batch: 2, D: gemmcheck.Strides{Batch: 1<<32 + 5}, IgnorePredicates: true}, gemmcheck.Options{},
			"D was written where it holds no result: row 0, column 5, batch 0"},
		{gemmcheck.Large{M: 16, N: 1, K: 1, TilesM: []int{1}}, gemmcheck.Options{}, "there is no tile along M 1, of 1"},
		{gemmcheck.Large{M: 16, N: 2, K: 1, D: gemmcheck.Strides{Leading: 15}}, gemmcheck.Options{}, "overlap"},
	} {
		if err := k.Run(module, k.LargeCase(c.large), c.options).Err; err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.large, err, c.want)
		}
	}

	// A tile of D must span less than 2^32 bytes.
	beyond := k.LargeCase(gemmcheck.Large{M: 16, N: 16, K: 1, D: gemmcheck.Strides{Leading: 1 << 32 / 16 / 2}})
	for _, err := range []error{k.Admits(beyond), k.Run(module, beyond, gemmcheck.Options{}).Err} {
		if !errors.Is(err, gemmcheck.ErrExcluded) {
			t.Errorf("got %v, want an exclusion", err)
		}
	}
}
