package command_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/manifestcheck"
)

// The interpreter's range for each function is the error that docs/commands.md promises.
func TestFunctionsKeepTheirBounds(t *testing.T) {
	edges := []float64{0, 1, 0.55, 0x1p-149, 0x1p-126, 0x1.fffffcp-127, 1 - 0x1p-24, 1 + 0x1p-23, math.MaxFloat32, math.Inf(1), math.NaN()}
	draw := func(random *rand.Rand, name string, f *number.Format) float64 {
		switch x := uniform(random, name, f); random.IntN(8) {
		case 0:
			return math.Copysign(edges[random.IntN(len(edges))], x)
		case 1, 2:
			return math.Ldexp(x, random.IntN(280)-150)
		default:
			return 3 * x
		}
	}
	var commands []command
	for _, name := range []string{"erf", "exp", "log", "rsqrt", "sqrt", "tanh"} {
		commands = append(commands, parse(t, strings.ReplaceAll("{name: F, tensors: {x: &t {type: f32, sizes: [n]}, y: *t}, stores: {y: F(x)}}", "F", name)))
	}
	for _, arch := range []string{"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"} {
		l := build(t, arch, commands...)
		for _, c := range commands {
			if err := l.newProblem(t, c, map[string]int{"n": 1 << 14}, draw).Check(manifestcheck.InRange); err != nil {
				t.Errorf("%s on %s: %v", c.Name, arch, err)
			}
		}
	}
}

const judged = `
name: judged
tensors: {A: {type: f16, sizes: [K, M]}, B: {type: f16, sizes: [K, N]}, s: {type: f32, sizes: [M]}, D: {type: f32, sizes: [M, N]}}
scalars: {alpha: f32}
values: {x: "alpha * contract(A, B)", gelu: "0.5 * x * (1 + erf(x * rsqrt(2)))"}
stores: {D: "choose(x < 0.5, gelu, tanh(x) / sqrt(1 + s * s)) + f32(i32(log(2 + s) * 4) & 3)"}
parameters: {tile: [64, 64, 32], unrollK: 3, tailLoops: false}`

// The checks of rocm_kernel_test must pass a kernel against its own source, and fail it against one that differs a little.
func TestCasesTellACommandFromItsNeighbours(t *testing.T) {
	l := build(t, "gfx942", parse(t, judged))
	run := func(text string) error {
		cases, err := l.Cases(l.Solutions[0], map[string]command{"judged": parse(t, text)})
		testenv.Must(t, err)
		return cases[0].Run(rand.New(rand.NewPCG(1, 2)))
	}
	testenv.Must(t, run(judged))
	for old, wrong := range map[string]string{"alpha *": "1.001 * alpha *", "x < 0.5": "x < 0.49", "erf(": "tanh(", "1 + s * s": "1.0001 + s * s", "& 3": "& 1"} {
		if err := run(strings.Replace(judged, old, wrong, 1)); err == nil || !strings.Contains(err.Error(), "D[") {
			t.Errorf("with %s for %s: got %v, want a wrong element", wrong, old, err)
		}
	}
}
