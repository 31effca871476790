// Package tuning chooses solutions for sizes, by the estimate or by measured times, and writes them as logic.
package tuning

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/estimate"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
)

// DefaultWorkspace is what PyTorch gives hipBLASLt.
const DefaultWorkspace = 76 << 20

// Device is what solutions are chosen for.
type Device struct {
	Host      host.Contract
	Target    target.ID
	CUCount   int // 0: the target's usual one
	Workspace int // bytes
}

// pool is the kernels from which one problem type's solutions are chosen.
type pool struct {
	Device
	problem  *logic.ProblemType
	arch     *amdgpu.Arch
	machine  estimate.Machine
	designer plan.Designer

	kernels        []*kernel
	byKeys         map[string]*kernel
	splits         []int // the counts of slices to try
	splitIsBuiltIn bool  // each split is a kernel of its own
	mayStream      bool
	refusal        error // of the first recipe that was refused
}

// kernel is a solution without its split of K. Until it is generated, its registers are a guess.
type kernel struct {
	keys        logic.Keys
	estimate    estimate.Kernel
	conditions  library.Conditions
	isGenerated bool
	isRefused   bool
}

// launch is a whole solution: a kernel with its number of slices of K.
type launch struct {
	*kernel
	slices int
}

var usualSplits = []int{2, 3, 4, 6, 8, 12, 16, 24, 32}

func newPool(d Device, p *logic.ProblemType) (*pool, error) {
	arch, err := amdgpu.LookupArch(d.Target.Arch)
	if err != nil {
		return nil, err
	}
	machine, err := estimate.Lookup(d.Target.Arch, d.CUCount)
	return &pool{Device: d, problem: p, arch: arch, machine: machine, designer: plan.Designer{Host: d.Host, Target: d.Target}, byKeys: map[string]*kernel{}}, err
}

// fill adds the usual kernels, and learns how the host lets this problem type split K.
func (p *pool) fill() error {
	for _, keys := range recipes(p.arch, &p.machine, p.problem) {
		if _, err := p.add(keys); err != nil {
			return err
		}
	}
	if len(p.kernels) == 0 {
		return p.refusal
	}
	first := p.kernels[0]
	if d, err := p.design(launch{first, 2}.keys(), p.designer.Sketch); err == nil && d.Slices == 2 {
		whole, _ := p.design(first.keys, p.designer.Sketch) // as it was added
		p.splits, p.splitIsBuiltIn = usualSplits, d.KernelName != whole.KernelName
	}
	d, err := p.design(p.streamed(first).keys, p.designer.Sketch)
	p.mayStream = err == nil && d.Accumulation == abi.AccumulateStreamK
	for _, k := range p.kernels {
		if k.isNarrow() && k.conditions.LeastSize != [2]int{1, 1} {
			if _, err := p.add(k.forAnySize()); err != nil {
				return err
			}
		}
	}
	return nil
}

func unlessRefusal(err error) error {
	if refusal.Is(err) {
		return nil
	}
	return err
}

func (p *pool) design(keys logic.Keys, by func(*logic.ProblemType, *logic.Solution) (plan.Design, error)) (plan.Design, error) {
	s, err := keys.Solution(p.problem, p.arch.WavefrontSize)
	if err != nil {
		return plan.Design{}, err
	}
	return by(p.problem, &s)
}

// add gives nil for a recipe that cannot be built.
func (p *pool) add(keys logic.Keys) (*kernel, error) {
	name := keys.String()
	if k, known := p.byKeys[name]; known {
		return k, nil
	}
	d, err := p.design(keys, p.designer.Sketch)
	if err != nil {
		p.byKeys[name], p.refusal = nil, cmp.Or(p.refusal, err)
		return nil, unlessRefusal(err)
	}
	k := &kernel{keys: keys, estimate: p.machine.Kernel(d), conditions: d.Conditions()}
	p.kernels, p.byKeys[name] = append(p.kernels, k), k
	return k, nil
}

// canStream reports whether the host takes Stream-K, and a partial tile for each unit fits the workspace.
func (p *pool) canStream(k *kernel) bool {
	return p.mayStream && p.machine.Units*k.estimate.Tile[0]*k.estimate.Tile[1]*k.conditions.SumBytes <= p.Workspace
}

func (p *pool) addStreamed() {
	for _, k := range p.kernels {
		if p.canStream(k) {
			p.kernels = append(p.kernels, p.streamed(k))
		}
	}
}

func (p *pool) streamed(k *kernel) *kernel {
	twin := *k
	twin.keys, twin.estimate.Accumulation = maps.Clone(k.keys), abi.AccumulateStreamK
	twin.keys.Set("StreamK", 3)
	if p.machine.Dies > 1 {
		twin.keys.Set("StreamKXCCMapping", p.machine.Dies)
	}
	return &twin
}

func (k *kernel) streams() bool { return k.estimate.Accumulation == abi.AccumulateStreamK }

// price is what a kernel's estimates are multiplied by when kernels are chosen. Stream-K holds the whole device, so it must clearly help.
func (k *kernel) price() float64 {
	if k.streams() {
		return 1.04
	}
	return 1
}

func (k *kernel) isNarrow() bool { return min(k.estimate.Tile[0], k.estimate.Tile[1]) <= 2*matrixSize }

// forAnySize narrows the loads that keep a kernel of 1-byte elements from an M or N of 1.
func (k *kernel) forAnySize() logic.Keys {
	keys := maps.Clone(k.keys)
	for i, name := range []string{"GlobalReadVectorWidthA", "GlobalReadVectorWidthB"} {
		if k.conditions.LeastSize[i] > 1 {
			keys.Set(name, 2)
		}
	}
	return keys
}

// generate replaces the guess by the real kernel's figures.
func (p *pool) generate(k *kernel) error {
	d, err := p.design(k.keys, p.designer.Design)
	k.isGenerated, k.isRefused = true, err != nil
	if err == nil {
		k.estimate, k.conditions = p.machine.Kernel(d), d.Conditions()
	}
	return unlessRefusal(err)
}

// cycles is infinite if the solution refuses the size.
func (p *pool) cycles(l launch, size logic.Size) float64 {
	k, conditions := l.estimate, l.conditions
	k.Slices, conditions.GlobalSplitU = l.slices, l.slices
	if l.isRefused || !conditions.Takes(size, p.Workspace) {
		return math.Inf(1)
	}
	return p.machine.Cycles(&k, size)
}

// usefulSplits lists the counts of slices that might help a kernel at a size: each has a step, and they do not flood the device.
func (p *pool) usefulSplits(k *kernel, size logic.Size) []int {
	const mostPerUnit = 8
	e := &k.estimate
	tiles := math.Ceil(float64(size[0])/float64(e.Tile[0])) * math.Ceil(float64(size[1])/float64(e.Tile[1])) * float64(size[2])
	for i, slices := range p.splits {
		if k.streams() || slices*e.DepthU > size[3] || tiles*float64(slices) > float64(mostPerUnit*p.machine.Units) {
			return p.splits[:i]
		}
	}
	return p.splits
}

// bestLaunch finds the split of K with the least estimate.
func (p *pool) bestLaunch(k *kernel, size logic.Size) (best launch, least float64) {
	best, least = launch{k, 1}, p.cycles(launch{k, 1}, size)
	for _, slices := range p.usefulSplits(k, size) {
		if cycles := p.cycles(launch{k, slices}, size); cycles < least {
			best, least = launch{k, slices}, cycles
		}
	}
	return best, least
}

func (l launch) keys() logic.Keys {
	keys := maps.Clone(l.kernel.keys)
	if l.slices > 1 {
		keys.Set("GlobalSplitU", l.slices)
	}
	return keys
}

func (l launch) remark() string {
	return describe(l.conditions.Tile, l.slices, l.streams())
}

func describe(tile [3]int, slices int, streams bool) string {
	text := fmt.Sprintf("%d x %d", tile[0], tile[1])
	if streams {
		return text + ", Stream-K"
	} else if slices > 1 {
		return fmt.Sprintf("%s, K in %d", text, slices)
	}
	return text
}

// bySize puts small tiles first.
func bySize(a, b launch) int {
	x, y := a.conditions.Tile, b.conditions.Tile
	if order := cmp.Or(x[0]*x[1]-y[0]*y[1], slices.Compare(x[:], y[:]), cmp.Compare(a.price(), b.price())); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.kernel.keys.String(), b.kernel.keys.String()), a.slices-b.slices)
}
