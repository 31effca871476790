// Package simulated lets package launch run kernels in the CPU simulator.
package simulated

import (
	"fmt"
	"time"

	"rules_rocm/launch"
	"rules_rocm/simulator"
)

// Device is a simulated GPU as a [launch.Device]. A launch runs to its end before it returns, whatever the stream.
type Device struct {
	// Device holds the memory, and sets the checks.
	*simulator.Device
	// LLVM is the prefix of an LLVM install, with its tools in bin/.
	LLVM string
}

// Load implements [launch.Device].
func (d Device) Load(codeObject []byte) (launch.Module, error) {
	m, err := simulator.Load(d.LLVM, codeObject)
	if err != nil {
		return nil, err
	}
	return module{d.Device, m}, nil
}

// Time implements [launch.Device]. It measures the simulation, which says nothing of a GPU's speed.
func (Device) Time(_ launch.Stream, enqueue func() error) (time.Duration, error) {
	start := time.Now()
	err := enqueue()
	return time.Since(start), err
}

type module struct {
	device *simulator.Device
	code   *simulator.Module
}

func (m module) Launch(_ launch.Stream, invocation launch.Invocation) error {
	kernel := m.code.Kernel(invocation.Kernel)
	if kernel == nil {
		return fmt.Errorf("the code object has no kernel %s", invocation.Kernel)
	}
	dispatch := simulator.Dispatch{Block: invocation.WorkgroupSize, Args: invocation.Arguments, DynamicLDS: invocation.DynamicLDS}
	for i, workgroups := range invocation.Workgroups {
		dispatch.Grid[i] = workgroups * invocation.WorkgroupSize[i]
	}
	return m.device.Launch(kernel, dispatch)
}
