package numerics

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// The parameters here decide who touches which addresses, and when. They leave a right result as it is.

// buildVariants builds an f32 TN solution with each set of keys laid over it, and returns the kernels in that order.
func buildVariants(t *testing.T, variants ...keys) (kernels []*gemmcheck.Kernel) {
	var solutions []keys
	for _, variant := range variants {
		solution := keys{
			"MatrixInstruction": for32Bits[0], "MIWaveTile": []int{1, 1}, "MIWaveGroup": []int{1, 1}, "DepthU": 16,
			"GlobalReadVectorWidth": 1, "WorkGroupMapping": 1, "StaggerU": 0,
		}
		maps.Copy(solution, variant)
		solutions = append(solutions, solution)
	}
	dir := t.TempDir()
	kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), keys{"DataType": "S", "TransposeA": true, "TransposeB": false}, solutions...)
	names, built := kerneltest.KernelNames(t, dir), kerneltest.Build(t, dir, "--shards=1")
	for i := range variants {
		name := names[kerneltest.Place{File: "logic.yaml", Position: i}]
		kernels = append(kernels, built[slices.IndexFunc(built, func(k *gemmcheck.Kernel) bool { return k.Name == name })])
	}
	return kernels
}

func (p probe) fill(argument, elements int, value func(i int) float64) {
	data := p.tensor(argument, elements*single.Size)
	for i := range elements {
		single.Put(data[i*single.Size:], value(i))
	}
}

func one(int) float64 { return 1 }

// The first of four waves runs alone, so a result is right only if that wave loaded its line.
func TestWavesLoadTheirLines(t *testing.T) {
	const side, depth = 64, 16
	cases := []struct {
		key   string
		value int
		loads func(line int) bool
	}{
		{"WaveSeparateGlobalRead", 0, func(line int) bool { return line%16 < 4 }},
		{"WaveSeparateGlobalRead", 1, func(line int) bool { return line < 16 }},
		{"WaveSeparateGlobalRead", 2, func(line int) bool { return line%4 == 0 }},
		{"NumLoadsCoalesced", 2, func(line int) bool { return line%32 < 8 }},
		{"NumLoadsCoalesced", -1, func(line int) bool { return line < 16 }},
	}
	var variants []keys
	for _, c := range cases {
		variants = append(variants,
			keys{c.key + "A": c.value, "MIWaveTile": []int{4, 1}, "MIWaveGroup": []int{1, 4}},
			keys{c.key + "B": c.value, "MIWaveTile": []int{1, 4}, "MIWaveGroup": []int{4, 1}})
	}
	for i, k := range buildVariants(t, variants...) {
		withProbeOf(t, k, k.PlainCase(side, side, depth, 1, 1), gemmcheck.Options{Unchecked: true}, func(p probe) {
			p.fill(argumentA, side*depth, one)
			p.fill(argumentB, side*depth, one)
			p.dispatch.Grid[0], p.dispatch.Block[0] = 64, 64
			p.launch()
			d, stride := p.tensor(argumentD, side*side*single.Size), []int{1, side}[i%2]
			for line := range side {
				if got, want := single.Get(d[line*stride*single.Size:]) == depth, cases[i/2].loads(line); got != want {
					t.Errorf("%v: the first wave loads line %d: %t, want %t", variants[i], line, got, want)
				}
			}
		})
	}
}

// Step s adds 2^s, so a slice's sum in the workspace spells its steps.
func TestSlicesShareTheWork(t *testing.T) {
	const tiles, slicesOfK, steps = 4, 2, 5
	const side = 2 * tileSide
	cases := []struct {
		settings keys
		want     string // for each workgroup, its tile and then its steps
	}{
		{keys{}, "0:10101 1:10101 0:01010 1:01010 2:10101 3:10101 2:01010 3:01010"},
		{keys{"GlobalSplitUCoalesced": true}, "0:00111 1:00111 0:11000 1:11000 2:00111 3:00111 2:11000 3:11000"},
		{keys{"GlobalSplitUWorkGroupMappingRoundRobin": true}, "0:10101 1:10101 2:10101 3:10101 0:01010 1:01010 2:01010 3:01010"},
	}
	var variants []keys
	for i, c := range cases {
		c.settings["GlobalSplitU"], c.settings["DepthU"] = slicesOfK, 16*(i+1) // each has its own kernel
		variants = append(variants, c.settings)
	}
	for i, k := range buildVariants(t, variants...) {
		stepDepth := k.Tile().K
		depth := steps * stepDepth
		withProbeOf(t, k, k.PlainCase(side, side, depth, 1, slicesOfK), gemmcheck.Options{}, func(p probe) {
			p.fill(argumentA, side*depth, func(i int) float64 { return float64(int(1) << (i % depth / stepDepth)) })
			p.fill(argumentB, side*depth, one)
			workspace := p.tensor(argumentD, slicesOfK*side*side*single.Size)
			clear(workspace)
			var got []string
			for workgroup := range tiles * slicesOfK {
				p.dispatch.Grid[0] = (workgroup + 1) * p.dispatch.Block[0]
				p.launch()
				for slot := range tiles * slicesOfK {
					sum := int(single.Get(workspace[(slot/2*side+slot%2)*tileSide*single.Size:]))
					if work := fmt.Sprintf("%d:%05b", slot%tiles, sum/stepDepth); sum != 0 && !slices.Contains(got, work) {
						got = append(got, work)
					}
				}
			}
			if text := strings.Join(got, " "); text != cases[i].want {
				t.Errorf("%v: the workgroups take\n%s, want\n%s", cases[i].settings, text, cases[i].want)
			}
		})
	}
}

// outline keeps what a pattern captures of each instruction, and merges equal neighbours.
func outline(code []simulator.Instruction, pattern string) (parts []string) {
	compiled := regexp.MustCompile(pattern)
	for _, in := range code {
		if match := compiled.FindStringSubmatch(in.Text); match != nil {
			parts = append(parts, match[1])
		}
	}
	return slices.Compact(parts)
}

func TestLoadOrderSwaps(t *testing.T) {
	const descriptor = `^buffer_load.* (s\[\d+:\d+\])`
	load := kerneltest.Loader(t)
	kernels := buildVariants(t, keys{"PrefetchGlobalRead": 2}, keys{"PrefetchGlobalRead": 2, "UnrollLoopSwapGlobalReadOrder": true})
	plain, swapping := kerneltest.MainLoop(t, load(kernels[0]).Kernel(kernels[0].Name)), kerneltest.MainLoop(t, load(kernels[1]).Kernel(kernels[1].Name))
	if got := outline(plain, descriptor); len(got) != 2 {
		t.Errorf("the plain loop loads through %v, want one operand and then the other", got)
	}
	// B, A and then A, B.
	if got := outline(swapping, descriptor); len(got) != 3 || got[0] != got[2] {
		t.Errorf("the swapping loop loads through %v, want one operand, the other, and the first again", got)
	}
	check(t, kernels[1:], (*gemmcheck.Kernel).Cases)
}

func TestStorePriority(t *testing.T) {
	load := kerneltest.Loader(t)
	for i, k := range buildVariants(t, keys{}, keys{"StorePriorityOpt": true}) {
		code, err := load(k).Kernel(k.Name).Instructions()
		testenv.Must(t, err)
		want := [][]string{{"v_mfma", "buffer_store"}, {"s_setprio 2", "v_mfma", "s_setprio 0", "buffer_store"}}[i]
		if got := outline(code, `^(s_setprio \d|v_mfma|buffer_store)`); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Each row of B, and each column of D, costs the same lines in every launch. The rows past M must cost none.
func TestLanesPastTheLastRowTouchNoOtherLines(t *testing.T) {
	const rows, columns, depth = 8, 16, 64
	// In each pair, a load of all the threads has the same shape. The taller tile has more lanes, or more loads, past the last row.
	for name, pair := range map[string][2]keys{
		"more lanes": {{"MIWaveTile": []int{4, 1}, "GlobalReadVectorWidthA": 1}, {"MIWaveTile": []int{16, 1}, "GlobalReadVectorWidthA": 4}},
		"more loads": {{"MIWaveTile": []int{1, 1}}, {"MIWaveTile": []int{3, 1}, "NumLoadsCoalescedA": 3}},
		"streamed":   {{"MIWaveTile": []int{1, 1}, "DirectToVgprA": true}, {"MIWaveTile": []int{3, 1}, "DirectToVgprA": true}},
	} {
		t.Run(name, func(t *testing.T) {
			solution := func(own keys) keys {
				s := keys{
					"MatrixInstruction": for32Bits[0], "MIWaveGroup": []int{1, 1}, "DepthU": 16,
					"GlobalReadVectorWidthA": 1, "GlobalReadVectorWidthB": 4, "VectorWidthA": 1,
				}
				maps.Copy(s, own)
				return s
			}
			dir := t.TempDir()
			kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), keys{"DataType": "S", "TransposeA": false, "TransposeB": false}, solution(pair[0]), solution(pair[1]))
			load := kerneltest.Loader(t)
			var lines []int64
			for _, k := range kerneltest.Build(t, dir, "--shards=1") {
				counters, err := kerneltest.Measure(k, load(k), k.PlainCase(rows, columns, depth, 1, 1), false)
				testenv.Must(t, err)
				lines = append(lines, counters.CacheLines)
			}
			if len(lines) != 2 || lines[0] == 0 || lines[0] != lines[1] {
				t.Errorf("the two tiles touch %v cache lines, want the same for each", lines)
			}
		})
	}
}

// Each lane holds four adjacent rows of four columns.
func TestStoreVectorWidthHoldsInsideTheMatrixAlone(t *testing.T) {
	const rows, columns, depth = 64, 16, 16
	width := func(n int) keys {
		return keys{"MIWaveTile": []int{4, 1}, "SourceSwap": true, "VectorWidthA": 4, "StoreVectorWidth": n}
	}
	load, kernels := kerneltest.Loader(t), buildVariants(t, width(1), width(2), width(4))
	for i, k := range kernels {
		code, err := load(k).Kernel(k.Name).Instructions()
		testenv.Must(t, err)
		for n, want := range map[int]int64{columns: 16 >> i, columns - 1: 4} {
			counters, err := kerneltest.Measure(k, load(k), k.PlainCase(rows, n, depth, 1, 1), false)
			testenv.Must(t, err)
			var stores int64
			for _, in := range code {
				if strings.HasPrefix(in.Text, "buffer_store") {
					stores += counters.Executed[in.Offset]
				}
			}
			if stores != want {
				t.Errorf("a width of %d, with %d columns: %d stores, want %d", 1<<i, n, stores, want)
			}
		}
	}
	check(t, kernels, (*gemmcheck.Kernel).Cases)
}
