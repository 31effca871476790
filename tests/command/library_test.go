package command_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/hipprogram"
	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/simulator/manifestcheck"
)

// shipped loads //kernels:commands_gfx942, and reads its sources.
func shipped(t *testing.T) (*library, map[string]command) {
	t.Helper()
	manifest := testenv.Built(t, "COMMANDS_GFX942")
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(testenv.Built(t, "COMMANDS_SOURCE")), "*.yaml"))
	testenv.Must(t, err)
	commands, err := manifestcheck.ReadCommands(paths...)
	testenv.Must(t, err)
	return load(t, read(t, manifest), read(t, strings.TrimSuffix(manifest, ".json")+".co")), commands
}

func TestShippedCommands(t *testing.T) {
	l, commands := shipped(t)
	if len(l.Solutions) != len(commands) {
		t.Fatalf("the library has %d solutions, and its sources %d", len(l.Solutions), len(commands))
	}
	for _, name := range sorted(commands) {
		for _, size := range [][3]int{{128, 128, 64}, {137, 67, 83}, {1, 3, 1}, {9, 5, 0}, {0, 4, 4}} {
			m, n, k := size[0], size[1], size[2]
			t.Run(fmt.Sprintf("%s/%dx%dx%d", name, m, n, k), func(t *testing.T) {
				sizes := map[string]int{"M": m, "N": n, "K": k, "heads": 2, "length": m * n, "features": k, "width": m, "samples": n, "WGM": 2, "numWGs": 4}
				p := l.newProblem(t, commands[name], sizes, uniform)
				if _, ok := p.Args["keep"]; ok {
					p.SetScalar("keep", number.Float.Format(), 0.7)
				}
				p.check(oneStep)
			})
		}
	}
}

func TestPredicatesGiveTheirReasons(t *testing.T) {
	l, commands := shipped(t)
	for _, c := range []struct {
		command, parameter string
		value              int
		reason             string
	}{
		{"stream_k_f32", "numWGs", 0, "numWGs must be from 1 to 65536 (numWGs = 0)"},
		{"stream_k_f32", "D_strideN", 7, "D_strideN must be at least M (D_strideN = 7, M = 8)"},
		{"stream_k_f32", "A_strideK", 1 << 25, "A_strideK must be at most 31580641, so that a tile of A spans less than 2 GiB"},
		{"linear_gelu_residual_bf16", "WGM", 0, "WGM must be from 1 to 32767"},
		{"linear_relu_f16", "bias", 0, "bias must not be null"},
		{"linear_relu_f16", "N", 1<<30 + 1, "N must be at most 1073741824"},
	} {
		p := l.newProblem(t, commands[c.command], map[string]int{"M": 8, "N": 8, "K": 8, "WGM": 1, "numWGs": 1}, uniform)
		p.Args[c.parameter] = c.value
		var refusal *launch.Refusal
		if err := p.Launch(0, p.Plan, p.Args); !errors.As(err, &refusal) || len(refusal.Failed) != 1 || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("with %s = %d: got %v, want only %q", c.parameter, c.value, err, c.reason)
		}
	}
}

func TestStoredMatricesMayNotOverlap(t *testing.T) {
	c := parse(t, "{name: fill, tensors: {D: {type: f32, sizes: [M, N, L], strided: true}}, stores: {D: 1}}")
	plan, err := build(t, "gfx942", c).Plan(c.Name)
	testenv.Must(t, err)
	for strides, apart := range map[[2]int]bool{{4, 12}: true, {4, 11}: false, {4, 0}: false, {8, 4}: true, {7, 4}: false, {8, 3}: false} {
		if err := plan.Check(launch.Args{"D": 256, "M": 4, "N": 3, "L": 2, "D_strideN": strides[0], "D_strideL": strides[1]}); (err == nil) != apart {
			t.Errorf("the strides %v give %v", strides, err)
		}
	}
}

// A name that the assembler or YAML gives a meaning to is still only a name.
func TestAwkwardNames(t *testing.T) {
	var commands []command
	for _, name := range []string{"v0", "exec", "s_endpgm", "true", "e5"} {
		commands = append(commands, parse(t, "{name: '"+name+"', tensors: {max: {type: i32, sizes: [index]}}, stores: {max: 'max(max, index(index))'}}"))
	}
	l := build(t, "gfx942", commands...)
	for _, c := range commands {
		l.newProblem(t, c, map[string]int{"index": 70}, uniform).check(exact)
	}
}

func TestRandomRoundingIsUnbiased(t *testing.T) {
	const x, count = 1.03, 8192
	c := parse(t, `
name: rounding
tensors: {input: {type: f32, sizes: [n]}, four: {type: fp8, sizes: [n]}, five: {type: bf8, sizes: [n]}}
scalars: {seed: i32}
stores: {four: "fp8(input, random(seed))", five: "bf8(input, random(seed + 1))"}`)
	p := build(t, "gfx942", c).newProblem(t, c, map[string]int{"n": count}, func(*rand.Rand, string, *number.Format) float64 { return x })
	testenv.Must(t, p.Launch(0, p.Plan, p.Args))
	for name := range c.Stores {
		result, sum := p.Tensors[name], 0.0
		below, above := result.Format.Neighbours(x)
		for i := range count {
			if got := result.Get(i); got != below && got != above {
				t.Fatalf("%s[%d] is %v, want %v or %v", name, i, got, below, above)
			}
			sum += result.Get(i)
		}
		if deviation := math.Sqrt((x - below) * (above - x) / count); math.Abs(sum/count-x) > 4*deviation {
			t.Errorf("%s has the mean %v, want %v within 4 x %.2g", name, sum/count, x, deviation)
		}
	}
}

func TestExampleProgram(t *testing.T) {
	include := t.TempDir()
	var folders []string
	for _, name := range []string{"commands_gfx942", "dlrm_gfx942"} {
		folders = append(folders, filepath.Dir(testenv.Built(t, strings.ToUpper(name))))
		testenv.Must(t, os.Symlink(folders[len(folders)-1], filepath.Join(include, name)))
	}
	got := hipprogram.Run(t, testenv.Built(t, "LAUNCH_EXAMPLE"), include, folders...)
	const want = `the fused GEMM is right
refused: linear_relu_f16: bias must not be null (M = 150, bias = 0)
DLRM forward is right
refused: dlrm_forward_f32_t16_rf_128x1: m must be a positive multiple of the tile size, 16 (m = 40)
`
	if got != want {
		t.Errorf("the program printed\n%swant\n%s", got, want)
	}
}
