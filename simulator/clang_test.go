package simulator_test

import (
	_ "embed"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rules_rocm/simulator"
)

var (
	//go:embed testdata/folding.hip
	foldingSource string
	//go:embed testdata/programs.hip
	programsSource string
)

// A build is one way to compile a source.
type build struct {
	name, target string
	flags        []string
}

// builds returns the usual build for each of the targets, and one in waves of 64 for each of wide.
func builds(targets []string, wide ...string) (all []build) {
	for _, target := range targets {
		all = append(all, build{name: target, target: target})
	}
	for _, target := range wide {
		all = append(all, build{target + " in waves of 64", target, []string{"-mwavefrontsize64"}})
	}
	return all
}

// TestAgainstConstantFolding has LLVM say what the instructions that it selects must compute.
func TestAgainstConstantFolding(t *testing.T) {
	const sets = 8
	for _, b := range builds(allTargets, "gfx1100") {
		target := b.target
		t.Run(b.name, func(t *testing.T) {
			kernels := load(t, link(t, target, "k.hip", foldingSource, append(b.flags, "-ffp-contract=off", "-w")...)).Kernels()
			if len(kernels) < 70 {
				t.Fatalf("only %d kernels were compiled", len(kernels))
			}
			for _, k := range kernels {
				words, err := trial{target: target, items: sets}.run(k)
				if err != nil {
					t.Error(err)
					continue
				}
				value := func(i int) uint64 { return uint64(words[2*i]) | uint64(words[2*i+1])<<32 }
				for set := range sets {
					if folded, vector, scalar := value(set), value(sets+set), value(2*sets+set); vector != folded || scalar != folded {
						at := 3*sets + 3*set
						t.Errorf("%s(%#x, %#x, %#x) = %#x by lane and %#x shared, want %#x",
							k.Name(), value(at), value(at+1), value(at+2), vector, scalar, folded)
						break
					}
				}
			}
		})
	}
}

func TestCompiledPrograms(t *testing.T) {
	const groups, items, results = 5, 256, 2048
	random := rand.New(rand.NewPCG(1, 2))
	input := make([]uint32, groups*items)
	for i := range input {
		input[i] = random.Uint32()
	}
	// Each reference changes the buffer as its kernel should, for one work-item after another.
	references := map[string]func(words []uint32, i int){
		"sum": func(words []uint32, i int) {
			words[results], words[results+1] = groups, words[results+1]+input[i]
			words[results+2+i/items] += input[i]
		},
		"chain": func(words []uint32, i int) {
			words[results+i/items] = 1
			if i >= items {
				words[i] += words[i-items]
			}
		},
		"pointers": func(words []uint32, i int) {
			words[i] += input[i]*(input[i]%8) + input[i^255] + []uint32{2, 3, 5, 7, 11, 13, 17, 19}[input[i]%8]
		},
		"histogram": func(words []uint32, i int) {
			words[results+input[i]%16]++
			words[results+16] = max(words[results+16], input[i])
			if i%64 == 0 {
				words[results+17] = max(words[results+17], math.Float32bits(float32(input[i]%1000)))
			}
		},
		"lanes": func(words []uint32, i int) {
			for _, word := range input[i&^15 : i] {
				words[i] += word
			}
			words[i] += input[i^21] + input[i^6]
		},
	}
	all := append(builds(allTargets, "gfx1030", "gfx1100", "gfx1201"),
		build{"CU mode on gfx1100", "gfx1100", []string{"-mcumode"}}, build{"CU mode on gfx1201", "gfx1201", []string{"-mcumode"}},
		build{"expert scheduling", "gfx1201", []string{"-mllvm", "-amdgpu-expert-scheduling-mode"}})
	for _, b := range all {
		target := b.target
		m := load(t, link(t, target, "k.hip", programsSource, append(b.flags, "-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP")...))
		for name, reference := range references {
			t.Run(b.name+"/"+name, func(t *testing.T) {
				want := append(slices.Clone(input), make([]uint32, bufferSize/4-len(input))...)
				for i := range input {
					reference(want, i)
				}
				for seed := range uint64(4) {
					options := simulator.Options{Seed: seed, Unchecked: seed == 3}
					got, err := trial{target + ":xnack+", options, groups, items, input}.run(m.Kernel(name))
					if err != nil {
						t.Fatalf("seed %d: %v", seed, err)
					}
					sameWords(t, got, want)
				}
			})
		}
	}
}

func sameWords(t *testing.T, got, want []uint32) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("word %d is %#x, want %#x", i, got[i], want[i])
		}
	}
}
