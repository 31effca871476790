// Package manifestcheck runs the solutions of a rocm_kernel_library in the simulator, and compares them with a reference:
// for a command, an interpreter of its own expressions. It shares no code with the generator.
package manifestcheck

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"rules_rocm/internal/number"
	"rules_rocm/launch"
	"rules_rocm/simulator"
)

// A Library is loaded on a simulated device.
type Library struct {
	*launch.Library
	Device *simulator.Device
}

// Format returns the format of a type, as kernel files spell it, on a GPU target.
func Format(target string, t Word) *number.Format {
	if t == "fp8" || t == "bf8" {
		if processor, _, _ := strings.Cut(target, ":"); processor == "gfx942" {
			t += "fnuz"
		}
	}
	return types[t].Format()
}

var types = map[Word]number.Type{
	"f64": number.Double, "f32": number.Float, "f16": number.Half, "bf16": number.BFloat16, "i32": number.Int32, "i8": number.Int8,
	"fp8": number.Float8, "bf8": number.BFloat8, "fp8fnuz": number.Float8FNUZ, "bf8fnuz": number.BFloat8FNUZ,
}

// A Tensor is memory on the device, and what it should hold.
type Tensor struct {
	Format *number.Format
	Memory []byte

	sizes    []string
	strides  []int
	expected []Value // gaps too
}

// Get returns the element at an offset, as the device has it.
func (x *Tensor) Get(offset int) float64 { return x.Format.Get(x.Memory[offset*x.Format.Size:]) }

// Set changes an input.
func (x *Tensor) Set(offset int, value float64) {
	x.Format.Put(x.Memory[offset*x.Format.Size:], value)
	x.expected[offset] = exactly(x.Get(offset))
}

func (x *Tensor) offset(index map[string]int) (offset int) {
	for i, size := range x.sizes {
		offset += index[size] * x.strides[i]
	}
	return offset
}

// A Source draws the value of a scalar or of a tensor's element, before it is rounded to its type.
type Source func(random *rand.Rand, name string, f *number.Format) float64

// Uniform draws integers of 8 bits, and real numbers from -1 to 1.
func Uniform(random *rand.Rand, _ string, f *number.Format) float64 {
	if f.Integer {
		return float64(random.IntN(256) - 128)
	}
	return 2*random.Float64() - 1
}

// A Problem is one launch of a solution, with its data. Free releases its memory.
type Problem struct {
	*Library
	Plan    *launch.Plan
	Args    launch.Args
	Sizes   map[string]int
	Tensors map[string]*Tensor

	random    *rand.Rand
	draw      Source
	scalars   map[string]float64
	zeroed    []byte
	addresses []uint64
	// steps work out what the kernels store, in their order.
	steps []step
}

type step struct {
	stores []string
	expect func() error
}

// newProblem takes sizes that may include other whole-number parameters.
func (l *Library) newProblem(solution string, sizes map[string]int, draw Source, random *rand.Rand) (*Problem, error) {
	plan, err := l.Plan(solution)
	if err != nil {
		return nil, err
	}
	p := &Problem{
		Library: l, Plan: plan, Args: launch.Args{}, Sizes: sizes, Tensors: map[string]*Tensor{},
		random: random, draw: draw, scalars: map[string]float64{},
	}
	for name, size := range sizes {
		p.Args[name] = size
	}
	return p, nil
}

// CommandProblem fills a command's tensors and scalars.
func (l *Library) CommandProblem(c Command, sizes map[string]int, draw Source, random *rand.Rand) (*Problem, error) {
	p, err := l.newProblem(c.Name, sizes, draw, random)
	if err != nil {
		return nil, err
	}
	for _, k := range c.kernels() {
		for _, name := range sorted(k.Scalars) {
			f := Format(l.Target, k.Scalars[name])
			p.SetScalar(name, f, draw(p.random, name, f))
		}
		for _, name := range sorted(k.Tensors) {
			if p.Tensors[name] == nil {
				p.addTensor(name, k.Tensors[name])
			}
		}
		p.steps = append(p.steps, step{sorted(k.Stores), func() error { return p.interpret(k) }})
	}
	return p, p.addScratch()
}

// SetScalar gives a scalar another value.
func (p *Problem) SetScalar(name string, f *number.Format, x float64) {
	p.scalars[name], p.Args[name] = f.Round(x), f.Round(x)
	if f.Integer {
		p.scalars[name], p.Args[name] = float64(int(f.Round(x))), int(f.Round(x))
	}
}

func (p *Problem) addScratch() error {
	scratch, err := p.Plan.Scratch(p.Args)
	if err != nil {
		return err
	}
	p.allocate(launch.ScratchParameter, int(scratch.Bytes))
	p.zeroed = p.allocate(launch.ZeroedScratchParameter, int(scratch.ZeroedBytes))
	clear(p.zeroed)
	return nil
}

func (p *Problem) allocate(name string, size int) []byte {
	p.Args[name] = 0
	if size == 0 {
		return nil
	}
	address := p.Device.Alloc(size)
	p.Args[name], p.addresses = address, append(p.addresses, address)
	data, _ := p.Device.Bytes(address, size) // the range is the allocation
	return data
}

// Free releases the device's memory.
func (p *Problem) Free() (err error) {
	for _, address := range p.addresses {
		err = errors.Join(err, p.Device.Free(address))
	}
	p.addresses = nil
	return err
}

// addTensor allocates no more than the tensor spans, and leaves NaNs in the gaps of a strided one.
func (p *Problem) addTensor(name string, d Declaration) {
	x := &Tensor{Format: Format(p.Target, d.Type), sizes: d.Sizes}
	stride, span := 1, 1
	for i, size := range d.Sizes {
		if d.Strided && i > 0 {
			stride += p.random.IntN(4)
			p.Args[name+"_stride"+size] = stride
		}
		x.strides = append(x.strides, stride)
		span += (p.Sizes[size] - 1) * stride
		stride *= p.Sizes[size]
	}
	if slices.ContainsFunc(d.Sizes, func(size string) bool { return p.Sizes[size] == 0 }) {
		span = 0
	}
	x.Memory, x.expected = p.allocate(name, span*x.Format.Size), make([]Value, span)
	for offset := range span {
		x.Set(offset, math.NaN())
	}
	p.each(d.Sizes, func(index map[string]int) { x.Set(x.offset(index), p.draw(p.random, name, x.Format)) })
	p.Tensors[name] = x
}

func (p *Problem) each(sizes []string, visit func(index map[string]int)) {
	count, index := 1, map[string]int{}
	for _, size := range sizes {
		count *= p.Sizes[size]
	}
	for n := range count {
		for _, size := range sizes {
			index[size], n = n%p.Sizes[size], n/p.Sizes[size]
		}
		visit(index)
	}
}

// A Judge reports whether a stored element is right.
type Judge func(f *number.Format, got float64, want Value) bool

// InRange accepts whatever a right kernel may give.
func InRange(_ *number.Format, got float64, want Value) bool { return want.Admits(got) }

// Check launches the solution, and compares all of every tensor with the reference. A *launch.Refusal says that predicates failed.
func (p *Problem) Check(judge Judge) error {
	if err := p.Launch(0, p.Plan, p.Args); err != nil {
		return err
	}
	for i, s := range p.steps {
		if err := s.expect(); err != nil {
			return err
		}
		for _, name := range s.stores {
			if slices.ContainsFunc(p.steps[i+1:], func(later step) bool { return slices.Contains(later.stores, name) }) {
				continue
			}
			if err := p.compare(name, judge); err != nil {
				return err
			}
		}
	}
	for _, name := range sorted(p.Tensors) {
		if err := p.compare(name, InRange); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(p.zeroed, func(b byte) bool { return b != 0 }) {
		return fmt.Errorf("zeroedScratch is left as %v", p.zeroed)
	}
	return nil
}

// compare judges a tensor. It then takes the device's values as the right ones, so that errors do not add up along a sequence.
func (p *Problem) compare(name string, judge Judge) error {
	x := p.Tensors[name]
	for offset, want := range x.expected {
		got := x.Get(offset)
		if !judge(x.Format, got, want) {
			return fmt.Errorf("%s[%d] is %v, want %v", name, offset, got, want)
		}
		x.expected[offset] = exactly(got)
	}
	return nil
}
