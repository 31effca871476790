package rocblas_test

import (
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

func quickCase(k *gemmcheck.Kernel) []gemmcheck.Case { return []gemmcheck.Case{k.QuickCase()} }

func passKernels(t *testing.T, kernels []*gemmcheck.Kernel, cases func(*gemmcheck.Kernel) []gemmcheck.Case) {
	t.Helper()
	for results := range gemmcheck.Sweep(kernels, cases, gemmcheck.Options{Seed: *seed}) {
		for _, r := range results {
			if r.Err != nil {
				t.Errorf("%s, %v: %v", r.Kernel.Name, r.Case, r.Err)
			}
		}
	}
}

// passAllCases fails the test unless the library has want kernels, and each passes all its cases.
func passAllCases(t *testing.T, library string, want int) {
	t.Helper()
	kernels := kerneltest.Open(t, library)
	if len(kernels) != want {
		t.Fatalf("there are %d kernels, want %d", len(kernels), want)
	}
	passKernels(t, kernels, (*gemmcheck.Kernel).Cases)
}

// AMD's kernels test more of the model than ours: they read arguments that ours ignore, and source kernels are launched differently.
func TestModelLaunchesAMDsKernels(t *testing.T) {
	kernels := slices.DeleteFunc(kerneltest.Open(t, simulated(t, "gfx942", "").Library), func(k *gemmcheck.Kernel) bool {
		return k.Tile().M*k.Tile().N > 64*64 || !strings.HasPrefix(k.Name, "Cijk_Ailk_Bljk") && !strings.HasPrefix(k.Name, "Cijk_AlikC_BjlkC")
	})
	ran := 0
	for results := range gemmcheck.Sweep(gemmcheck.Sample(kernels, 1, 1), quickCase, gemmcheck.Options{Unchecked: true}) {
		ran++
		if results[0].Err != nil {
			t.Errorf("%s: %v", results[0].Kernel.Name, results[0].Err)
		}
	}
	if ran < 20 {
		t.Errorf("%d kernels ran, want one of each type at least", ran)
	}
}

// Each kernel is right for what it was built for, and its catalog is made to say something else.
func TestReferenceTellsProblemTypesApart(t *testing.T) {
	const complexLogic = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: [C, Z], TransposeA: true, TransposeB: true, ComplexConjugateA: true}
Solutions: [{MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 8}]`
	for name, test := range map[string]struct {
		logic  string
		change func(problem map[string]any)
	}{
		"A not conjugated": {complexLogic, func(p map[string]any) { p["operationIdentifier"] = "Contraction_l_Alik_Bjlk_Cijk_Dijk" }},
		"B conjugated":     {complexLogic, func(p map[string]any) { p["operationIdentifier"] = "Contraction_l_AlikC_BjlkC_Cijk_Dijk" }},
		"other cut to bf16": {altLogic, func(p map[string]any) {
			p["fp16AltImpl"], p["fp16AltImplRound"] = true, p["fp16AltImplRound"] == false
		}},
	} {
		t.Run(name, func(t *testing.T) {
			library := createWith(t, nil, test.logic)
			editCatalogs(t, library, func(s map[string]any) {
				test.change(s["problemType"].(map[string]any))
				s["problemPredicate"] = map[string]any{"type": "TruePred"}
			})
			for results := range gemmcheck.Sweep(kerneltest.Open(t, library), quickCase, gemmcheck.Options{}) {
				if err := results[0].Err; err == nil || !strings.Contains(err.Error(), "elements are wrong") {
					t.Errorf("%s: got %v", results[0].Kernel.Name, err)
				}
			}
		})
	}
}

func TestOwnLibrariesPassEveryKindOfCase(t *testing.T) {
	for _, target := range []string{"GFX942", "GFX90A", "GFX1030"} {
		// Each kernel takes another 16th of its cases.
		kernels := gemmcheck.Sample(kerneltest.Open(t, testenv.Built(t, "ROCBLAS_"+target)), 1, *seed)
		passKernels(t, kernels, func(k *gemmcheck.Kernel) (share []gemmcheck.Case) {
			for i, c := range k.Cases() {
				if i%16 == slices.Index(kernels, k)%16 {
					share = append(share, c)
				}
			}
			return share
		})
	}
}
