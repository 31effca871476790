// Package dlrm_test runs //kernels:dlrm_gfx942 in the simulator, with every check on.
package dlrm_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"rules_rocm/internal/hipprogram"
	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
)

var formats = map[string]*number.Format{"f16": number.Half.Format(), "bf16": number.BFloat16.Format(), "f32": number.Float.Format()}

// The tests share one device, so that the code object is disassembled once.
var shared struct {
	sync.Once
	device  *simulator.Device
	library *launch.Library
	err     error
}

func library(t *testing.T) *launch.Library {
	t.Helper()
	llvm, manifest := testenv.LLVM(t), testenv.Built(t, "DLRM_GFX942")
	shared.Do(func() {
		if shared.device, shared.err = simulator.NewDevice("gfx942", simulator.Options{Seed: 1}); shared.err == nil {
			shared.library, shared.err = launch.Open(simulated.Device{Device: shared.device, LLVM: llvm}, manifest)
		}
	})
	testenv.Must(t, shared.err)
	return shared.library
}

// A problem is b samples of m rows of k values.
type problem struct {
	*testing.T
	format  *number.Format
	m, k, b int
	random  *rand.Rand
}

func newProblem(t *testing.T, dataType string, m, k, b int) problem {
	return problem{t, formats[dataType], m, k, b, rand.New(rand.NewPCG(uint64(m), uint64(k)))}
}

func (p problem) outputs() int { return p.k + p.m*(p.m-1)/2 }

// draw gives each sample its own values.
func (p problem) draw(perSample int) []float64 {
	values := make([]float64, p.b*perSample)
	for i := range values {
		values[i] = p.format.Round(2*p.random.Float64() - 1)
	}
	return values
}

// run launches a solution on the inputs, and returns the outputs, which have the given lengths.
func (p problem) run(solution string, inputs map[string][]float64, lengths map[string]int) map[string][]float64 {
	p.Helper()
	lib := library(p.T)
	plan, err := lib.Plan(solution)
	testenv.Must(p.T, err)
	args := launch.Args{"m": p.m, "k": p.k, "b": p.b}
	allocate := func(name string, size int) []byte {
		address := shared.device.Alloc(size)
		p.Cleanup(func() { testenv.Must(p.T, shared.device.Free(address)) })
		args[name] = address
		data, err := shared.device.Bytes(address, size)
		testenv.Must(p.T, err)
		return data
	}
	scratch, err := plan.Scratch(args)
	testenv.Must(p.T, err)
	if scratch.Bytes > 0 {
		allocate(launch.ScratchParameter, int(scratch.Bytes))
	}
	for name, values := range inputs {
		data := allocate(name, len(values)*p.format.Size)
		for i, value := range values {
			p.format.Put(data[i*p.format.Size:], value)
		}
	}
	buffers := map[string][]byte{}
	for name, length := range lengths {
		buffers[name] = allocate(name, length*p.format.Size)
	}
	testenv.Must(p.T, lib.Launch(0, plan, args))
	outputs := map[string][]float64{}
	for name, data := range buffers {
		for i := range lengths[name] {
			outputs[name] = append(outputs[name], p.format.Get(data[i*p.format.Size:]))
		}
	}
	return outputs
}

func (p problem) forward(solution string, x []float64) []float64 {
	return p.run(solution, map[string][]float64{"input": x}, map[string]int{"output": p.b * p.outputs()})["output"]
}

func (p problem) backward(solution string, x, upstream []float64) (grad, mlpGrad []float64) {
	outputs := p.run(solution, map[string][]float64{"input": x, "upstreamGrad": upstream}, map[string]int{"grad": len(x), "bottomMlpGrad": p.b * p.k})
	return outputs["grad"], outputs["bottomMlpGrad"]
}

// pairs walks the outputs after each sample's first k, with the starts of the two rows that each one joins.
func (p problem) pairs(visit func(output, first, second int)) {
	for sample := range p.b {
		output := sample*p.outputs() + p.k
		for i := range p.m {
			for j := range i {
				visit(output, (sample*p.m+i)*p.k, (sample*p.m+j)*p.k)
				output++
			}
		}
	}
}

// compare applies rocWMMA's tolerance: ten epsilons, relative to |x| + |y| + 1.
func (p problem) compare(name string, got, want []float64) {
	p.Helper()
	for i := range want {
		if distance := math.Abs(got[i]-want[i]) / (math.Abs(got[i]) + math.Abs(want[i]) + 1); !(distance <= 10*2*p.format.Unit()) {
			p.Fatalf("%s[%d] = %v, want %v", name, i, got[i], want[i])
		}
	}
}

func (p problem) check(s launch.Solution) {
	x := p.draw(p.m * p.k)
	if s.Properties["direction"] == "forward" {
		want := make([]float64, p.b*p.outputs())
		for sample := range p.b {
			copy(want[sample*p.outputs():][:p.k], x[sample*p.m*p.k:])
		}
		p.pairs(func(output, first, second int) {
			for c := range p.k {
				want[output] += x[first+c] * x[second+c]
			}
		})
		p.compare("output", p.forward(s.Name, x), want)
		return
	}
	upstream := p.draw(p.outputs())
	wantGrad, wantMLP := make([]float64, len(x)), make([]float64, p.b*p.k)
	for sample := range p.b {
		copy(wantMLP[sample*p.k:][:p.k], upstream[sample*p.outputs():])
	}
	p.pairs(func(output, first, second int) {
		for c := range p.k {
			wantGrad[first+c] += upstream[output] * x[second+c]
			wantGrad[second+c] += upstream[output] * x[first+c]
		}
	})
	grad, mlpGrad := p.backward(s.Name, x, upstream)
	p.compare("grad", grad, wantGrad)
	p.compare("bottomMlpGrad", mlpGrad, wantMLP)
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
			newProblem(t, s.Properties["type"], 5*tileOf(t, s), 3*tileOf(t, s), 2).check(s)
		})
	}
}

// The first three sizes are rocWMMA's. At the last, its MLP copy and its reconstruction both leave values unwritten.
func TestSizesWith128Threads(t *testing.T) {
	for _, s := range library(t).Solutions {
		for _, size := range [][2]int{{32, 32}, {32, 128}, {128, 128}, {48, 192}} {
			if m, k := size[0], size[1]; s.Properties["blockX"] == "128" && s.Properties["blockY"] == "1" && m%tileOf(t, s) == 0 {
				t.Run(fmt.Sprintf("%s/%dx%d", s.Name, m, k), func(t *testing.T) { newProblem(t, s.Properties["type"], m, k, 2).check(s) })
			}
		}
	}
}

// Forward is quadratic, so a central difference is exact for any step, but for rounding.
func TestBackwardIsTheDerivativeOfForward(t *testing.T) {
	p := newProblem(t, "f32", 48, 32, 2)
	x, upstream := p.draw(p.m*p.k), p.draw(p.outputs())
	grad, mlpGrad := p.backward("dlrm_backward_f32_t16_rf_128x1", x, upstream)
	loss := func(i int, value float64) (sum float64) {
		moved := append([]float64{}, x...)
		moved[i] = value
		for output, y := range p.forward("dlrm_forward_f32_t16_rf_128x1", moved) {
			sum += upstream[output] * y
		}
		return sum
	}
	for _, i := range append(p.random.Perm(len(x))[:12], 5, p.m*p.k+7) {
		derivative := grad[i]
		if sample, within := i/(p.m*p.k), i%(p.m*p.k); within < p.k {
			derivative += mlpGrad[sample*p.k+within] // row 0 is also copied to the output
		}
		above, below := p.format.Round(x[i]+1), p.format.Round(x[i]-1)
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
