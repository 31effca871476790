package numerics

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/tests/internal/kerneltest"
)

// The problem of these tests has 4 x 2 tiles, numbered down the columns.
const (
	tileSide, tilesM, tilesN = 16, 4, 2
	orderM, orderN           = tileSide * tilesM, tileSide * tilesN
)

var single = number.Float.Format()

// firstOfTile is the byte offset of a tile's first element, in a D that has some rows of tiles.
func firstOfTile(tile, rows int) int {
	return (tile/rows*rows*tileSide + tile%rows) * tileSide * single.Size
}

// tilesByWorkgroup launches ever more of a grid whose rows have width workgroups, and notes which tile of d each adds.
func tilesByWorkgroup(p probe, d []byte, rows, width int) (order []int) {
	tiles := len(d) / (tileSide * tileSide * single.Size)
	for workgroup := range tiles {
		p.dispatch.Grid[0], p.dispatch.Grid[1] = (workgroup%width+1)*p.dispatch.Block[0], workgroup/width+1
		p.launch()
		for tile := range tiles {
			if !math.IsNaN(single.Get(d[firstOfTile(tile, rows):])) && !slices.Contains(order, tile) {
				order = append(order, tile)
			}
		}
	}
	return order
}

const orderSteps = 4

// firstStepByTile reads the order of the sum from its rounding. Row s of a tile has a huge term in step s, its
// opposite in the next, and ones in the others, which all survive only if the sum starts at step s.
func firstStepByTile(p probe, stepDepth int) (steps []int) {
	depth := orderSteps * stepDepth
	a, b := p.tensor(argumentA, orderM*depth*single.Size), p.tensor(argumentB, depth*orderN*single.Size)
	clear(a)
	for i := range depth * orderN {
		single.Put(b[i*single.Size:], 1)
	}
	for row := range orderM {
		for i, term := range []float64{0x1p30, -0x1p30, 1, 1} {
			single.Put(a[((row+i)%orderSteps*stepDepth*orderM+row)*single.Size:], term)
		}
	}
	p.launch()
	d := p.tensor(argumentD, orderM*orderN*single.Size)
	for tile := range tilesM * tilesN {
		for step := range orderSteps {
			if single.Get(d[firstOfTile(tile, tilesM)+step*single.Size:]) == 2 {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// These settings arrive at launch and leave a right result as it is, so no comparison with a reference sees them.
func TestLaunchSettingsOrderTheWork(t *testing.T) {
	inOrder, unstaggered := []int{0, 1, 2, 3, 4, 5, 6, 7}, make([]int, tilesM*tilesN)
	cases := []struct {
		settings          keys
		tiles, firstSteps []int
	}{
		{keys{}, inOrder, unstaggered},
		{keys{"WorkGroupMapping": 2}, []int{0, 4, 1, 5, 2, 6, 3, 7}, unstaggered},
		{keys{"WorkGroupMapping": -2}, []int{0, 1, 4, 5, 2, 3, 6, 7}, unstaggered},
		// The hardware deals workgroups to the dies in turn, so the first die gets 0 and 4.
		{keys{"WorkGroupMappingXCC": 4}, []int{0, 2, 4, 6, 1, 3, 5, 7}, unstaggered},
		{keys{"WorkGroupMappingXCC": 2, "WorkGroupMappingXCCGroup": 4}, []int{0, 2, 1, 3, 4, 6, 5, 7}, unstaggered},
		{keys{"StaggerU": 4}, inOrder, []int{0, 1, 2, 3, 0, 1, 2, 3}},
		{keys{"StaggerU": 4, "StaggerUMapping": 1}, inOrder, []int{0, 0, 0, 0, 1, 1, 1, 1}},
		{keys{"StaggerU": 2, "StaggerUStride": 256}, inOrder, []int{0, 2, 0, 2, 0, 2, 0, 2}}, // two steps of 32 floats
	}
	const depthUnit = 4 // each case has its own depth, and so its own kernel
	var solutions []keys
	for i, c := range cases {
		solution := keys{
			"MatrixInstruction": []int{tileSide, tileSide, 4, 1}, "MIWaveTile": []int{1, 1}, "MIWaveGroup": []int{1, 1},
			"DepthU": depthUnit * (i + 1), "WorkGroupMapping": 1, "StaggerU": 0, "StaggerUStride": 0,
		}
		maps.Copy(solution, c.settings)
		solutions = append(solutions, solution)
	}
	dir := t.TempDir()
	kerneltest.WriteLogic(t, filepath.Join(dir, "orders.yaml"), keys{"DataType": "S", "TransposeB": false}, solutions...)
	kernels := kerneltest.Build(t, dir, "--shards=1")
	if len(kernels) != len(cases) {
		t.Fatalf("built %d kernels, want %d", len(kernels), len(cases))
	}
	for _, k := range kernels {
		depth := k.Tile().K
		c := cases[depth/depthUnit-1]
		withProbe(t, k, orderM, orderN, orderSteps*depth, func(p probe) {
			d := p.tensor(argumentD, orderM*orderN*single.Size)
			if got := tilesByWorkgroup(p, d, tilesM, tilesM*tilesN); !slices.Equal(got, c.tiles) {
				t.Errorf("%v: the workgroups take tiles %v, want %v", c.settings, got, c.tiles)
			}
			if got := firstStepByTile(p, depth); !slices.Equal(got, c.firstSteps) {
				t.Errorf("%v: the tiles start at steps %v, want %v", c.settings, got, c.firstSteps)
			}
		})
	}
}

// rocBLAS launches a grid of the tiles' shape, and the order is built into the kernel.
func TestBuiltInBandsOrderTheTiles(t *testing.T) {
	const rows, columns, argumentD = 2, 5, 16
	for mapping, want := range map[int][]int{
		1: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 2: {0, 2, 1, 3, 4, 6, 5, 7, 8, 9}, 3: {0, 2, 4, 1, 3, 5, 6, 8, 7, 9},
		8: {0, 2, 4, 6, 8, 1, 3, 5, 7, 9}, -1: {0, 2, 4, 6, 8, 1, 3, 5, 7, 9},
	} {
		dir := t.TempDir()
		kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), keys{"DataType": "S", "Fp16AltImpl": false},
			keys{"MatrixInstruction": for32Bits[0], "MIWaveTile": []int{1, 1}, "MIWaveGroup": []int{1, 1}, "DepthU": 4, "WorkGroupMapping": mapping})
		withProbe(t, kerneltest.Build(t, dir, "--shards=1", "--host=rocblas")[0], rows*tileSide, columns*tileSide, 4, func(p probe) {
			d := p.tensor(argumentD, rows*columns*tileSide*tileSide*single.Size)
			if got := tilesByWorkgroup(p, d, rows, rows); !slices.Equal(got, want) {
				t.Errorf("with a mapping of %d the workgroups take tiles %v, want %v", mapping, got, want)
			}
		})
	}
}
