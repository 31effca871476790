package numerics

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

var wmma = [][4]int{{16, 16, 16, 1}}

var (
	gfx11Flavours = []flavour{
		{keys{"DataType": "H", "DestDataType": "H"}, 2, 2, wmma},
		{keys{"DataType": "B", "DestDataType": "B"}, 2, 2, wmma},
		{keys{"DataType": "H", "DestDataType": "S"}, 2, 2, wmma},
		{keys{"DataType": "I8", "DestDataType": "I", "ComputeDataType": "I"}, 1, 1, wmma},
		{keys{"DataType": "I8", "DestDataType": "I8", "ComputeDataType": "I"}, 1, 1, wmma},
	}
	gfx12Flavours = slices.Concat(gfx11Flavours, []flavour{
		{keys{"DataType": "F8", "DestDataType": "F8", "UseScaleAB": "Scalar", "UseScaleCD": true}, 1, 1, wmma},
		{keys{"DataType": "B8F8", "DestDataType": "B", "UseScaleAB": "Vector"}, 1, 1, wmma},
		{keys{"DataType": "H", "DataTypeA": "F8", "DestDataType": "H", "UseScaleAB": "Scalar"}, 2, 2, wmma},
		{keys{"DataType": "F8", "DataTypeA": "H", "DataTypeB": "H", "DestDataType": "B8", "StochasticRounding": true}, 1, 2, wmma},
	})
)

// loadedPerLane is how many elements of a step each lane of a WMMA solution loads.
func loadedPerLane(s keys) int {
	const size, lanes = 16, 32
	tile, waves := s["MIWaveTile"].([2]int), s["MIWaveGroup"].([2]int)
	return size * (tile[0]*waves[0] + tile[1]*waves[1]) * s["DepthU"].(int) / (lanes * waves[0] * waves[1] * s["LocalSplitU"].(int))
}

func TestRandomRDNASolutions(t *testing.T) {
	for arch, flavours := range map[string][]flavour{"gfx1100": gfx11Flavours, "gfx1201": gfx12Flavours} {
		t.Run(arch, func(t *testing.T) {
			rng, dir, rounds := rand.New(rand.NewPCG(*seed, 11)), t.TempDir(), 1
			if *full {
				rounds = 6
			}
			for i, f := range slices.Repeat(flavours, rounds) {
				problem := randomProblem(rng, f)
				maps.Copy(problem, f.types)
				var solutions []keys
				for range 3 {
					s := randomSolution(rng, f, problem)
					for loadedPerLane(s) > 128 { // Each element may take one of the 256 registers.
						s = randomSolution(rng, f, problem)
					}
					s["DirectToVgprA"], s["DirectToVgprB"] = rng.IntN(3) == 0, rng.IntN(3) == 0
					solutions = append(solutions, s)
				}
				kerneltest.WriteLogicFor(t, arch, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
			}
			kernels := kerneltest.BuildFor(t, arch, dir, "--shards=1")
			checkMFMAs(t, kernels)
			check(t, kernels, shareOfCases(kernels, 6))
		})
	}
}

// Each member of a generic target finds the one set of kernels under its own name.
func TestGenericTargets(t *testing.T) {
	threads := keys{"WorkGroup": []int{8, 8, 1}, "ThreadTile": []int{2, 2}, "DepthU": 16, "GlobalSplitU": 2}
	matrix := keys{"MatrixInstruction": wmma[0], "MIWaveTile": []int{2, 1}, "MIWaveGroup": []int{1, 2}, "DepthU": 32, "GlobalSplitU": 2}
	for generic, test := range map[string]struct {
		logicFor string
		solution keys
		members  []string
	}{
		"gfx9-4-generic":  {"gfx942", matrix, []string{"gfx942", "gfx950"}},
		"gfx10-3-generic": {"gfx1030", threads, []string{"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"}},
		"gfx11-generic":   {"gfx1100", matrix, []string{"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151"}},
		"gfx12-generic":   {"gfx1201", matrix, []string{"gfx1200", "gfx1201"}},
	} {
		t.Run(generic, func(t *testing.T) {
			dir := t.TempDir()
			problem := keys{"DataType": "H", "DestDataType": "H", "ComputeDataType": "S", "Activation": true}
			kerneltest.WriteLogicFor(t, test.logicFor, filepath.Join(dir, "logic.yaml"), problem, test.solution)
			kernels := kerneltest.BuildFor(t, generic, dir, "--shards=1")
			var devices []string
			for _, k := range kernels {
				devices = append(devices, k.Target)
			}
			if !slices.Equal(devices, test.members) {
				t.Errorf("the library has kernels for %v, want %v", devices, test.members)
			}
			check(t, kernels, shareOfCases(kernels, len(kernels)))
			// These depend on the member's count of compute units, which is as low as two.
			check(t, kernels, func(k *gemmcheck.Kernel) []gemmcheck.Case {
				return slices.DeleteFunc(k.Cases(), func(c gemmcheck.Case) bool { return !strings.HasPrefix(c.Name, "xcc-") })
			})
		})
	}
}

// TestRDNAFolders builds every gfx11 and gfx12 file of both trees, and runs a kernel of each problem type and 2,000 others.
func TestRDNAFolders(t *testing.T) {
	if !*full {
		t.Skip("it runs only with -full")
	}
	for _, tree := range []struct {
		archive, host string
		folders       []string
		others        int
	}{
		{"hipblaslt-6.4-logic", "hipblaslt-7.2", []string{"navi31", "navi33", "gfx1103", "gfx1151", "gfx1201"}, 1500},
		{"rocblas-logic", "rocblas", []string{"navi31"}, 500},
	} {
		t.Run(tree.host, func(t *testing.T) {
			dir, out := t.TempDir(), t.TempDir()
			kerneltest.Unpack(t, tree.archive, dir, tree.folders...)
			t.Logf("%s", kerneltest.Kernelgen(t, "create-library", dir, out, "HIP", "--host="+tree.host))
			kernels := kerneltest.Open(t, filepath.Join(out, "library"))
			types := len(gemmcheck.Sample(kernels, 0, *seed))
			check(t, gemmcheck.Sample(kernels, types+tree.others, *seed), quickCase)
		})
	}
}
