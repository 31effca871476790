// Package gemmcheck runs the GEMM kernels of a library folder in the simulator, launched as their release of hipBLASLt,
// rocBLAS or their manifest launches them, and compares their results with a plain reference.
package gemmcheck

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
	"rules_rocm/simulator/internal/bundle"
	"rules_rocm/simulator/internal/isa"
)

// A Kernel is a GEMM kernel with all the solutions of one problem type that name it.
type Kernel struct {
	Name   string
	Target string
	// CodeObject is the path of the file that holds the kernel.
	CodeObject string

	// solutions are in catalog order, and the first stands for them all.
	solutions []*host.Solution
	// processor is nil if the simulator does not know the target.
	processor *isa.Target
	llvm      string
	helpers   func() (*simulator.Module, error)
	// classic is set if a manifest launches the kernel, in place of a host.
	classic *classic
}

// loadCodeObject reads an ELF file or, as AMD ships them, an offload bundle.
func loadCodeObject(llvm, path, target string) (*simulator.Module, error) {
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	code, err := bundle.Extract(bytes.NewReader(image), target)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	module, err := simulator.Load(llvm, code)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return module, nil
}

// Load reads the kernel's code object.
func (k *Kernel) Load() (*simulator.Module, error) {
	return loadCodeObject(k.llvm, k.CodeObject, k.Target)
}

// Host returns the host that the kernel's catalog is for, such as "hipblaslt-10.1". It is empty for a manifest's kernel.
func (k *Kernel) Host() string {
	if k.classic != nil {
		return ""
	}
	return k.solutions[0].Release().Name
}

// device returns the target ID with the most rules that the kernel can be loaded on.
func (k *Kernel) device() string {
	if k.processor != nil && k.processor.CDNA != 0 && !strings.HasSuffix(k.CodeObject, "-xnack-"+filepath.Ext(k.CodeObject)) {
		return k.Target + ":xnack+"
	}
	return k.Target
}

// call describes a case to the host, on the kernel's device.
func (k *Kernel) call(c *Case) *host.Call {
	call := c.call(k.computeUnits(c))
	call.KeepsAxes = k.processor != nil && k.processor.Generation == 12
	return call
}

// computeUnits returns the size of the device on which to run a case: that which its solution names, or the
// target's usual one. The dies must share the units evenly, so where the choice is free it takes a smaller device.
func (k *Kernel) computeUnits(c *Case) int {
	if c.computeUnits > 0 {
		return c.computeUnits
	}
	units, named := 1, false
	if k.processor != nil {
		units = k.processor.ComputeUnits
	}
	if p := c.solution.HardwarePredicate.Find("CUCount"); p != nil && len(p.Values) == 1 {
		if n, ok := p.Values[0].(int); ok {
			units, named = n, true
		}
	}
	if dies := c.settings.XCC; dies > 1 && dies < units && (!named || dies != c.solution.Mapping.XCC) {
		units -= units % dies
	}
	return units
}
