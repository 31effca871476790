package gemmcheck

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// Options say how to run a case.
type Options struct {
	// Seed chooses the data and the order in which waves run.
	Seed uint64
	// Unchecked turns the simulator's hardware-rule checks off.
	Unchecked bool
	// Launch, if set, replaces Device.Launch for the GEMM kernel.
	Launch func(*simulator.Device, *simulator.Kernel, simulator.Dispatch) error
}

// A Result is the outcome of one case.
type Result struct {
	Kernel *Kernel
	// Case has the sizes that ran. They are the nearest that the solution's predicates admit.
	Case Case
	// Exclusions names each predicate that refused a smaller size, with that size.
	Exclusions []string
	// Err is nil if the kernel kept the hardware's rules and every result is right.
	Err error
}

// waveInstructions is far more than a wave runs in any case, and stops an endless loop soon.
const waveInstructions = 10_000_000

// Run runs one of the kernel's cases on a new device. module is what Load returned, or a variant of it.
func (k *Kernel) Run(module *simulator.Module, c Case, options Options) Result {
	result := Result{Kernel: k, Case: c}
	switch computeUnits := k.computeUnits(&c); {
	case c.large != nil:
		result.Err = k.runLarge(module, &c, options)
	case k.classic != nil:
		if result.Exclusions, result.Err = k.classic.admit(&result.Case); result.Err == nil {
			result.Err = k.runClassic(module, &result.Case, options)
		}
	default:
		if result.Exclusions, result.Err = result.Case.admit(computeUnits); result.Err == nil {
			result.Err = k.run(module, &result.Case, k.call(&result.Case), options)
		}
	}
	return result
}

func (k *Kernel) run(module *simulator.Module, c *Case, call *host.Call, options Options) error {
	m, rng, err := k.newMemory(c, options, waveInstructions)
	if err != nil {
		return err
	}
	results := k.stage(m, c, call.GEMMs, rng)
	plan, synchronizer := prepare(m, c, call)
	if m.err != nil {
		return m.err
	}
	for _, launch := range plan.Launches {
		if err := k.launch(m.device, module, launch, nil, options); err != nil {
			return err
		}
	}
	return errors.Join(m.verify(results), checkSynchronizer(synchronizer))
}

// newMemory returns that of a new device for a case, and the source of the case's data.
func (k *Kernel) newMemory(c *Case, options Options, maxInstructions int64) (*memory, *rand.Rand, error) {
	seed := options.Seed ^ hash(c.Name)
	device, err := simulator.NewDevice(k.device(), simulator.Options{Seed: seed, Unchecked: options.Unchecked, MaxInstructions: maxInstructions})
	return &memory{device: device}, rand.New(rand.NewPCG(seed, 1)), err
}

func checkSynchronizer(synchronizer []byte) error {
	if i := slices.IndexFunc(synchronizer, func(b byte) bool { return b != 0 }); i >= 0 {
		return fmt.Errorf("word %d of the synchronizer was not left zero", i/4)
	}
	return nil
}

// synchronizerBytes is the part of a GEMM's share of the synchronizer that is allocated.
// It has a counter for each wave and output element group of every tile in the largest case of a suite.
const synchronizerBytes = 1 << 16

// prepare does what the host and its caller do before the first launch. The workspace starts as garbage.
func prepare(m *memory, c *Case, call *host.Call) (plan host.Plan, synchronizer []byte) {
	s := c.solution
	if c.userArguments {
		call.UserArguments = m.upload(s.UserArguments(call.GEMMs))
		if c.spareWorkgroups {
			call.GEMMs[0].N += s.Mapping.MacroTile[1]
		}
	}
	if s.UsesSynchronizer() {
		size := (len(call.GEMMs)-1)*host.SynchronizerStride + synchronizerBytes
		if c.large != nil {
			size = host.SynchronizerBytes
		}
		if s.Mapping.StreamK > 0 {
			size = cmp.Or(s.Release().StreamKFlagBytes, size)
		}
		call.Synchronizer, synchronizer = m.alloc(size)
		clear(synchronizer)
	}
	if size := s.WorkspaceSize(call); size > 0 {
		call.Workspace = m.device.Alloc(size)
	}
	if plan = s.Plan(call); len(plan.Upload) > 0 {
		m.keep(m.device.Write(call.Workspace, plan.Upload))
	}
	return plan, synchronizer
}

// launch runs the given workgroups or, with none, all of them.
func (k *Kernel) launch(device *simulator.Device, module *simulator.Module, launch host.Launch, workgroups [][3]int, options Options) error {
	grid, err := launch.Grid()
	if err != nil {
		return err
	}
	dispatch := simulator.Dispatch{Grid: grid, Block: [3]int{launch.Threads, 1, 1}, Args: launch.Args, Workgroups: workgroups}
	code := module.Kernel(launch.Kernel)
	if launch.Kernel != k.Name {
		// The host asks the helpers' code object first.
		helpers, err := k.helpers()
		if err != nil {
			return err
		}
		if helpers != nil && helpers.Kernel(launch.Kernel) != nil {
			code = helpers.Kernel(launch.Kernel)
		}
	}
	switch {
	case code == nil:
		return fmt.Errorf("the host asks for kernel %s, which the library lacks", launch.Kernel)
	case launch.Kernel == k.Name && options.Launch != nil:
		return options.Launch(device, code, dispatch)
	}
	return device.Launch(code, dispatch)
}
