// Package simulator runs linked AMDGPU code objects on the CPU and checks them against the
// hardware's rules.
//
// A Module and its Kernels may be shared by any number of goroutines and devices. A Device
// serves one goroutine at a time.
package simulator

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/machine"
	"rules_rocm/simulator/internal/memory"
)

// Options configure a Device. The zero value has every check on.
type Options struct {
	// Unchecked turns off the hardware-rule checks. Memory stays bounds-checked.
	Unchecked bool
	// Seed chooses the order in which workgroups and waves run.
	Seed uint64
	// OtherTargets lets the device run code objects built for another target, under that target's rules.
	OtherTargets bool
	// MaxInstructions is how many instructions one wave may run before the launch counts as
	// never ending. Zero means 200 million.
	MaxInstructions int64
}

// A Device is one GPU and its memory.
type Device struct {
	target    *isa.Target
	xnack     bool
	options   Options
	memory    memory.Space
	tolerates func(Finding) bool
}

// NewDevice returns a device for a target such as "gfx942" or "gfx942:xnack-". With xnack+,
// kernels must also be safe to replay after a page fault. A device also runs code for its generic target, under its
// own rules. A generic target as a device has the strictest of its members' rules.
func NewDevice(target string, options Options) (*Device, error) {
	t, err := isa.Lookup(target)
	if err != nil {
		return nil, err
	}
	return &Device{target: t, xnack: t.CDNA != 0 && strings.Contains(target, ":xnack+"), options: options}, nil
}

// Tolerate has launches run on past the findings that known picks out, and not report them. known sees
// each once in a launch. One after which a kernel cannot go on, such as an access out of bounds, still ends the launch.
func (d *Device) Tolerate(known func(Finding) bool) { d.tolerates = known }

// Alloc returns the address of size new bytes, each 0xff. The bounds are exact, and the
// address is a multiple of 256. A large allocation takes memory only for the pages that are written.
func (d *Device) Alloc(size int) uint64 { return d.memory.Alloc(size).Base }

// Map makes the caller's own bytes visible to kernels at addr, as pinned host memory is.
func (d *Device) Map(addr uint64, data []byte) error {
	_, err := d.memory.Map(addr, data)
	return err
}

// Free releases what Alloc or Map put at addr.
func (d *Device) Free(addr uint64) error { return d.memory.Free(addr) }

// Holds reports whether the size bytes at addr lie in one allocation.
func (d *Device) Holds(addr uint64, size int) bool { return d.memory.Find(addr, uint64(size)) != nil }

// Bytes returns the size bytes at addr, which must lie in one allocation. They are the
// device's own, not a copy, so the whole allocation is committed. Read and Write do not do that.
func (d *Device) Bytes(addr uint64, size int) ([]byte, error) {
	b, err := d.memory.Require(addr, size)
	if err != nil {
		return nil, err
	}
	b.Flatten()
	return b.Data[addr-b.Base:][:size], nil
}

// Read fills p from the device's memory at addr.
func (d *Device) Read(addr uint64, p []byte) error {
	b, err := d.memory.Require(addr, len(p))
	if err == nil {
		b.Read(addr, p)
	}
	return err
}

// Write copies p to the device's memory at addr.
func (d *Device) Write(addr uint64, p []byte) error {
	b, err := d.memory.Require(addr, len(p))
	if err == nil {
		b.Write(addr, p)
	}
	return err
}

// Committed yields, in order and with their addresses, the parts of the allocation around addr that
// take memory. All its other bytes are still 0xff. The parts are for reading, until the device is next used.
func (d *Device) Committed(addr uint64) iter.Seq2[uint64, []byte] {
	if b := d.memory.Find(addr, 1); b != nil {
		return b.Committed()
	}
	return func(func(uint64, []byte) bool) {}
}

// A Dispatch is the shape and the arguments of one launch. A dimension of 0 counts as 1.
type Dispatch struct {
	// Grid is counted in work-items, not workgroups. Block is the size of a workgroup.
	Grid, Block [3]int
	// Args is the explicit kernel arguments, packed. Hidden ones are added from the metadata.
	Args []byte
	// DynamicLDS is added to the LDS that the kernel declares, in bytes.
	DynamicLDS int
	// Workgroups, if not empty, are the ids of the only ones that run. The grid may then be of any size.
	Workgroups [][3]int
}

// Launch runs a kernel to its end. If the kernel breaks a hardware rule, the error is Findings.
func (d *Device) Launch(k *Kernel, dispatch Dispatch) error {
	_, err := d.run(k, dispatch, false)
	return err
}

func (d *Device) run(k *Kernel, dispatch Dispatch, measure bool) (machine.Counters, error) {
	const defaultMaxInstructions = 200_000_000
	if target := k.module.Target(); !d.target.Runs(target) && !d.options.OtherTargets {
		return machine.Counters{}, fmt.Errorf("%s is built for %s, and the device is a %s", k.Name(), target, d.target.Name)
	}
	var tolerates func(machine.Finding) bool
	if d.tolerates != nil {
		tolerates = func(f machine.Finding) bool { return d.tolerates(Finding(f)) }
	}
	program := cmp.Or(k.module.members[d.target], k.module.program)
	counters, found, err := program.Run(k.object, &d.memory, machine.Config{
		Grid: dispatch.Grid, Block: dispatch.Block, Args: dispatch.Args, DynamicLDS: dispatch.DynamicLDS, Chosen: dispatch.Workgroups,
		Seed: d.options.Seed, Unchecked: d.options.Unchecked, XNACK: d.xnack, Measure: measure, Tolerates: tolerates,
		MaxInstructions: cmp.Or(d.options.MaxInstructions, defaultMaxInstructions),
	})
	if err != nil || len(found) == 0 {
		return counters, err
	}
	findings := make(Findings, len(found))
	for i, f := range found {
		findings[i] = Finding(f)
	}
	return counters, findings
}
