// Package command_test runs command kernels in the simulator, with every check on, against a plain interpreter.
package command_test

import (
	"bytes"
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

// library is a manifest and its code, on a device.
type library struct {
	*launch.Library
	device *simulator.Device
	module *simulator.Module
}

func load(t *testing.T, manifest, code []byte) *library {
	t.Helper()
	m, err := launch.ParseManifest(manifest)
	testenv.Must(t, err)
	l := &library{}
	l.device, err = simulator.NewDevice(m.Target, simulator.Options{Seed: 1})
	testenv.Must(t, err)
	l.Library, err = launch.Load(simulated.Device{Device: l.device, LLVM: testenv.LLVM(t)}, m, code)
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

// tensor is memory on the device, and what it should hold.
type tensor struct {
	format   *number.Format
	sizes    []string
	strides  []int
	device   []byte
	expected []float64 // gaps too
}

func (x *tensor) offset(index map[string]int) (offset int) {
	for i, size := range x.sizes {
		offset += index[size] * x.strides[i]
	}
	return offset
}

func (x *tensor) at(index map[string]int) float64            { return x.expected[x.offset(index)] }
func (x *tensor) expect(index map[string]int, value float64) { x.expected[x.offset(index)] = value }
func (x *tensor) got(offset int) float64                     { return x.format.Get(x.device[offset*x.format.Size:]) }

// problem is one launch's arguments.
type problem struct {
	*testing.T
	*library
	arch    string
	plan    *launch.Plan
	command command
	args    launch.Args
	sizes   map[string]int
	scalars map[string]float64
	tensors map[string]*tensor
	zeroed  []byte
}

// A source draws the value of a scalar or of a tensor's element, before it is rounded to its type.
type source func(random *rand.Rand, name string, f *number.Format) float64

func uniform(random *rand.Rand, _ string, f *number.Format) float64 {
	if f.Integer {
		return float64(random.IntN(256) - 128)
	}
	return 2*random.Float64() - 1
}

// exactProducts gives A and B eighths, whose products have one sum in any order.
func exactProducts(others source) source {
	return func(random *rand.Rand, name string, f *number.Format) float64 {
		if (name == "A" || name == "B") && !f.Integer {
			return float64(random.IntN(33)-16) / 8
		}
		return others(random, name, f)
	}
}

// newProblem fills a command's tensors and scalars. The sizes may include other whole-number parameters.
func (l *library) newProblem(t *testing.T, c command, sizes map[string]int, draw source) *problem {
	t.Helper()
	p := &problem{
		T: t, library: l, arch: l.Target, command: c, args: launch.Args{},
		sizes: sizes, scalars: map[string]float64{}, tensors: map[string]*tensor{},
	}
	var err error
	p.plan, err = l.Plan(c.Name)
	testenv.Must(t, err)
	for name, size := range sizes {
		p.args[name] = size
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, k := range c.kernels() {
		for _, name := range sorted(k.Scalars) {
			f := format(p.arch, k.Scalars[name])
			p.setScalar(name, f, draw(random, name, f))
		}
		for _, name := range sorted(k.Tensors) {
			if p.tensors[name] == nil {
				p.addTensor(name, k.Tensors[name], random, draw)
			}
		}
	}
	scratch, err := p.plan.Scratch(p.args)
	testenv.Must(t, err)
	p.allocate(launch.ScratchParameter, int(scratch.Bytes))
	p.zeroed = p.allocate(launch.ZeroedScratchParameter, int(scratch.ZeroedBytes))
	clear(p.zeroed)
	return p
}

func (p *problem) setScalar(name string, f *number.Format, x float64) {
	p.scalars[name], p.args[name] = f.Round(x), f.Round(x)
	if f.Integer {
		p.scalars[name], p.args[name] = float64(int(f.Round(x))), int(f.Round(x))
	}
}

func (p *problem) allocate(name string, size int) []byte {
	if p.args[name] = 0; size == 0 {
		return nil
	}
	address := p.device.Alloc(size)
	p.Cleanup(func() { testenv.Must(p.T, p.device.Free(address)) })
	p.args[name] = address
	data, err := p.device.Bytes(address, size)
	testenv.Must(p.T, err)
	return data
}

// addTensor allocates no more than the tensor spans, and leaves NaNs in the gaps of a strided one.
func (p *problem) addTensor(name string, d declaration, random *rand.Rand, draw source) {
	x := &tensor{format: format(p.arch, d.Type), sizes: d.Sizes}
	stride, span := 1, 1
	for i, size := range d.Sizes {
		if d.Strided && i > 0 {
			stride += random.IntN(4)
			p.args[name+"_stride"+size] = stride
		}
		x.strides = append(x.strides, stride)
		span += (p.sizes[size] - 1) * stride
		stride *= p.sizes[size]
	}
	if slices.ContainsFunc(d.Sizes, func(size string) bool { return p.sizes[size] == 0 }) {
		span = 0
	}
	x.device = p.allocate(name, span*x.format.Size)
	for offset := range span {
		x.format.Put(x.device[offset*x.format.Size:], math.NaN())
	}
	p.each(d.Sizes, func(index map[string]int) {
		x.format.Put(x.device[x.offset(index)*x.format.Size:], draw(random, name, x.format))
	})
	for offset := range span {
		x.expected = append(x.expected, x.got(offset))
	}
	p.tensors[name] = x
}

func (p *problem) each(sizes []string, visit func(index map[string]int)) {
	count, index := 1, map[string]int{}
	for _, size := range sizes {
		count *= p.sizes[size]
	}
	for n := range count {
		for _, size := range sizes {
			index[size], n = n%p.sizes[size], n/p.sizes[size]
		}
		visit(index)
	}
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
	testenv.Must(p.T, p.Launch(0, p.plan, p.args))
	for _, k := range p.command.kernels() {
		p.interpret(k)
		for name := range k.Stores {
			p.compare(name, allowed)
		}
	}
	for name := range p.tensors {
		p.compare(name, exact)
	}
	if !bytes.Equal(p.zeroed, make([]byte, len(p.zeroed))) {
		p.Errorf("zeroedScratch is left as %v", p.zeroed)
	}
}

// compare then takes the device's values as the right ones, so that errors do not add up along a sequence.
func (p *problem) compare(name string, allowed tolerance) {
	p.Helper()
	x := p.tensors[name]
	for offset, want := range x.expected {
		got := x.got(offset)
		if got != want && (!math.IsNaN(got) || !math.IsNaN(want)) && !(math.Abs(got-want) <= allowed(x.format, want)) {
			text, _ := yaml.Marshal(p.command)
			p.Fatalf("%s[%d] is %v, want %v, with %v for\n%s", name, offset, got, want, p.args, text)
		}
		x.expected[offset] = got
	}
}
