package hipblaslt_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/hipruntime"
)

var macroTile = regexp.MustCompile(`_MT(\d+)x(\d+)x`)

// flagsOf returns a Stream-K launch's pointer to its flags, which is null on the parallel path.
func flagsOf(l hipruntime.Launch) uint64 { return binary.LittleEndian.Uint64(l.Args[72:]) }

func tilesOf(l hipruntime.Launch) int {
	size := func(i int) int { return int(binary.LittleEndian.Uint32(l.Args[16+4*i:])) }
	tiles := size(2)
	for i, text := range macroTile.FindStringSubmatch(l.Kernel)[1:] {
		tile, _ := strconv.Atoi(text)
		tiles *= (size(i) + tile - 1) / tile
	}
	return tiles
}

// pathOf names how the host shared a Stream-K launch's tiles.
func pathOf(launches []hipruntime.Launch) string {
	gemm := launches[0]
	tiles, grid := tilesOf(gemm), gemm.Grid[0]/gemm.Block[0]
	switch {
	case slices.ContainsFunc(launches, func(l hipruntime.Launch) bool { return strings.Contains(l.Kernel, "_PostGSU") }):
		return "parallel"
	case tiles%grid == 0:
		return "whole tiles"
	case tiles > grid:
		return "whole and partial tiles"
	}
	return "partial tiles"
}

func TestStreamK(t *testing.T) {
	const solutions = 272
	host := simulated(t, "7.1.1", "gfx942", "")
	file := testenv.Data(t, "corpus/hipblaslt/gfx942/StreamK/aquavanjaram942_Cijk_Alik_Bljk_HHS_BH_UserArgs.yaml")
	host.Library = createLibrary(t, "gfx942", []string{file})
	host.Options.Inspect = func(l hipruntime.Launch, device *simulator.Device) {
		if !macroTile.MatchString(l.Kernel) || flagsOf(l) == 0 {
			return
		}
		flags, err := device.Bytes(flagsOf(l), 1<<20)
		if err != nil || slices.Max(flags) != 0 {
			t.Errorf("%s left a flag set (error: %v)", l.Kernel, err)
		}
	}

	random, paths := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range *rounds {
		for _, test := range []struct {
			size string
			// grid is 0 for the host's own choice.
			grid int
		}{
			{"-m 300 -n 270 -k 200 --batch_count 2", 2},
			{"-m 300 -n 270 -k 200 --batch_count 2", 7},
			{"-m 260 -n 270 -k 330", 3},
			{"-m 70 -n 50 -k 330 --batch_count 3", 101},
			{"-m 130 -n 140 -k 700", 0},
			{"-m 30 -n 40 -k 9000", 0},
		} {
			host.Options.Seed = random.Uint64()
			host.Env = []string{fmt.Sprint("TENSILE_STREAMK_FIXED_GRID=", test.grid)}
			paths[pathOf(bench(t, host, fmt.Sprintf("%s --transA T --beta 2 --algo_method index --solution_index %d",
				test.size, random.IntN(solutions))))]++
		}
	}
	t.Log(paths)
	if len(paths) != 4 {
		t.Error("the sizes did not reach all four ways to share tiles")
	}
}
