// Package command_test runs command kernels in the simulator, with every check on, against a plain interpreter.
package command_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
	"rules_rocm/simulator/manifestcheck"
)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	testenv.Must(t, err)
	return data
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// kernelgen runs the generator on a text in a new folder, which it returns.
func kernelgen(t *testing.T, text []byte, verbs ...[]string) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "in.yaml"), text, 0o666))
	for _, args := range verbs {
		run := exec.Command(testenv.Built(t, "KERNELGEN"), args...)
		run.Dir = dir
		if output, err := run.CombinedOutput(); err != nil {
			t.Fatalf("kernelgen %s: %v\n%s", args[0], err, output)
		}
	}
	return dir
}

type command = manifestcheck.Command

var uniform = manifestcheck.Uniform

// library is a manifest and its code, on a device.
type library struct {
	manifestcheck.Library
	module *simulator.Module
}

func load(t *testing.T, manifest, code []byte) *library {
	t.Helper()
	m, err := launch.ParseManifest(manifest)
	testenv.Must(t, err)
	l := &library{}
	l.Device, err = simulator.NewDevice(m.Target, simulator.Options{Seed: 1})
	testenv.Must(t, err)
	l.Library.Library, err = launch.Load(simulated.Device{Device: l.Device, LLVM: testenv.LLVM(t)}, m, code)
	testenv.Must(t, err)
	l.module, err = simulator.Load(testenv.LLVM(t), code)
	testenv.Must(t, err)
	return l
}

func build(t *testing.T, arch string, commands ...command) *library {
	t.Helper()
	text, err := yaml.Marshal(map[string]any{"commands": commands})
	testenv.Must(t, err)
	dir := kernelgen(t, text, []string{
		"kernel-library", "--target=" + arch, "--name=k", "--manifest=k.json", "--header=k.h", "--hip=k.hip", "--assembly=k.s", "in.yaml",
	})
	code, err := launch.Assemble(testenv.LLVM(t), arch, read(t, dir, "k.s"))
	testenv.Must(t, err)
	return load(t, read(t, dir, "k.json"), code)
}

func parse(t *testing.T, text string) (c command) {
	t.Helper()
	testenv.Must(t, yaml.Unmarshal([]byte(text), &c))
	return c
}

// problem is one launch's arguments.
type problem struct {
	*testing.T
	*manifestcheck.Problem
	library *library
	command command
}

// exactProducts gives A and B eighths, whose products have one sum in any order.
func exactProducts(others manifestcheck.Source) manifestcheck.Source {
	return func(random *rand.Rand, name string, f *number.Format) float64 {
		if (name == "A" || name == "B") && !f.Integer {
			return float64(random.IntN(33)-16) / 8
		}
		return others(random, name, f)
	}
}

// newProblem fills a command's tensors and scalars. The sizes may include other whole-number parameters.
func (l *library) newProblem(t *testing.T, c command, sizes map[string]int, draw manifestcheck.Source) *problem {
	t.Helper()
	p, err := l.CommandProblem(c, sizes, draw, rand.New(rand.NewPCG(1, 2)))
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, p.Free()) })
	return &problem{t, p, l, c}
}

// A tolerance gives the error allowed in a value of a format.
type tolerance func(f *number.Format, x float64) float64

func exact(*number.Format, float64) float64 { return 0 }

// oneStep allows for a sum in another order, which may round to the next value of the format.
func oneStep(f *number.Format, x float64) float64 {
	const sumError = 2e-5
	if f.Integer {
		return 0
	}
	below, _ := f.Neighbours(x - sumError)
	_, above := f.Neighbours(x + sumError)
	return max(x-below, above-x, 2*f.Unit()*math.Abs(x))
}

// check launches the solution, and compares all of every tensor with the interpreter's.
func (p *problem) check(allowed tolerance) {
	p.Helper()
	if err := p.Check(func(f *number.Format, got float64, want manifestcheck.Value) bool {
		return got == want.X || math.IsNaN(got) && math.IsNaN(want.X) || math.Abs(got-want.X) <= allowed(f, want.X)
	}); err != nil {
		text, _ := yaml.Marshal(p.command)
		p.Fatalf("%v, with %v for\n%s", err, p.Args, text)
	}
}
