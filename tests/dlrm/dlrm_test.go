// Package dlrm_test runs //kernels:dlrm_gfx942 in the simulator, with every check on.
package dlrm_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"rules_rocm/internal/hipprogram"
	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
	"rules_rocm/simulator/manifestcheck"
)

// The tests share one device, so that the code object is disassembled once.
var shared struct {
	sync.Once
	manifestcheck.Library
	err error
}

func library(t *testing.T) *manifestcheck.Library {
	t.Helper()
	llvm, manifest := testenv.LLVM(t), testenv.Built(t, "DLRM_GFX942")
	shared.Do(func() {
		if shared.Device, shared.err = simulator.NewDevice("gfx942", simulator.Options{Seed: 1}); shared.err == nil {
			shared.Library.Library, shared.err = launch.Open(simulated.Device{Device: shared.Device, LLVM: llvm}, manifest)
		}
	})
	testenv.Must(t, shared.err)
	return &shared.Library
}

// newProblem makes two samples of m rows of k values.
func newProblem(t *testing.T, l *manifestcheck.Library, s launch.Solution, m, k int) *manifestcheck.Problem {
	t.Helper()
	p, err := l.DLRMProblem(s, m, k, 2, rand.New(rand.NewPCG(uint64(m), uint64(k))))
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, p.Free()) })
	return p
}

// check also applies rocWMMA's tolerance: ten epsilons, relative to |x| + |y| + 1.
func check(t *testing.T, l *manifestcheck.Library, s launch.Solution, m, k int) {
	t.Helper()
	testenv.Must(t, newProblem(t, l, s, m, k).Check(func(f *number.Format, got float64, want manifestcheck.Value) bool {
		return want.Admits(got) && math.Abs(got-want.X)/(math.Abs(got)+math.Abs(want.X)+1) <= 10*2*f.Unit()
	}))
}

func tileOf(t *testing.T, s launch.Solution) int {
	tile, err := strconv.Atoi(s.Properties["tile"])
	testenv.Must(t, err)
	return tile
}

// Five tiles of rows leave idle waves in every block of more than one, and take more than one block of any shape.
func TestEverySolution(t *testing.T) {
	solutions := library(t).Solutions
	if want := 2 * 3 * 2 * 3 * 9; len(solutions) != want {
		t.Errorf("the library has %d solutions, want %d", len(solutions), want)
	}
	for _, s := range solutions {
		t.Run(s.Name, func(t *testing.T) {
			check(t, library(t), s, 5*tileOf(t, s), 3*tileOf(t, s))
		})
	}
}

// The first three sizes are those that rocWMMA tests. At the last, rocWMMA's own kernels leave values unwritten,
// both in the copy of the MLP's row and in the reconstructed matrix.
func TestSizesWith128Threads(t *testing.T) {
	for _, s := range library(t).Solutions {
		for _, size := range [][2]int{{32, 32}, {32, 128}, {128, 128}, {48, 192}} {
			if m, k := size[0], size[1]; s.Properties["blockX"] == "128" && s.Properties["blockY"] == "1" && m%tileOf(t, s) == 0 {
				t.Run(fmt.Sprintf("%s/%dx%d", s.Name, m, k), func(t *testing.T) { check(t, library(t), s, m, k) })
			}
		}
	}
}

// Forward is quadratic, so a central difference is exact for any step, but for rounding.
func TestBackwardIsTheDerivativeOfForward(t *testing.T) {
	const m, k = 48, 32
	l := library(t)
	problem := func(name string) *manifestcheck.Problem {
		return newProblem(t, l, l.Solutions[slices.IndexFunc(l.Solutions, func(s launch.Solution) bool { return s.Name == name })], m, k)
	}
	// Both draw the same input.
	forward, backward := problem("dlrm_forward_f32_t16_rf_128x1"), problem("dlrm_backward_f32_t16_rf_128x1")
	testenv.Must(t, l.Launch(0, backward.Plan, backward.Args))
	input := forward.Tensors["input"]
	loss := func(i int, value float64) (sum float64) {
		defer input.Set(i, input.Get(i))
		input.Set(i, value)
		testenv.Must(t, l.Launch(0, forward.Plan, forward.Args))
		for output := range 2 * forward.Sizes["outputs"] {
			sum += backward.Tensors["upstreamGrad"].Get(output) * forward.Tensors["output"].Get(output)
		}
		return sum
	}
	for _, i := range append(rand.New(rand.NewPCG(m, k)).Perm(2 * m * k)[:12], 5, m*k+7) {
		derivative := backward.Tensors["grad"].Get(i)
		if sample, within := i/(m*k), i%(m*k); within < k {
			derivative += backward.Tensors["bottomMlpGrad"].Get(sample*k + within) // row 0 is also copied to the output
		}
		above, below := input.Format.Round(input.Get(i)+1), input.Format.Round(input.Get(i)-1)
		if difference := (loss(i, above) - loss(i, below)) / (above - below); !(math.Abs(difference-derivative) <= 1e-4) {
			t.Errorf("input %d: backward gives %v, and the difference %v", i, derivative, difference)
		}
	}
}

func TestManifestGivesDispatchAndLDS(t *testing.T) {
	lib := library(t)
	names := lib.Select(map[string]string{"direction": "backward", "type": "f32", "tile": "32", "lds": "register-file", "blockX": "128", "blockY": "1"})
	if len(names) != 1 {
		t.Fatalf("selected %v", names)
	}
	plan, err := lib.Plan(names[0])
	testenv.Must(t, err)
	args := launch.Args{"input": 8, "upstreamGrad": 8, "grad": 8, "bottomMlpGrad": 8, "scratch": 8, "m": 96, "k": 128, "b": 5}
	invocations, err := plan.Invocations(args)
	testenv.Must(t, err)
	var got string
	for _, i := range invocations {
		got += fmt.Sprintln(i.Kernel, i.Workgroups, i.WorkgroupSize, i.DynamicLDS, len(i.Arguments))
	}
	if want := "dlrm_tril_f32 [36 1 5] [256 1 1] 0 36\ndlrm_backward_dot_f32_t32_rf_128x1 [2 4 5] [128 1 1] 24576 64\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	args["m"], args["k"] = 48, 0
	var refusal *launch.Refusal
	if err := lib.Launch(0, plan, args); !errors.As(err, &refusal) || len(refusal.Failed) != 2 {
		t.Errorf("got %v, want both sizes refused", err)
	}
}

func TestCppHeader(t *testing.T) {
	folder := filepath.Dir(testenv.Built(t, "DLRM_GFX942"))
	want := `dlrm_backward_f32_t16_rm_128x2: scratch must point to 18432 bytes
forward and backward are right
dlrm_forward_f32_t16_rf_128x1: m must be a positive multiple of the tile size, 16 (m = 40)
`
	if got := hipprogram.Run(t, "testdata/interaction.cpp", folder, folder); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
