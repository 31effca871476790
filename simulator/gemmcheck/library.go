// Package gemmcheck runs the GEMM kernels of a library folder in the simulator, launched as their release of hipBLASLt,
// rocBLAS or their manifest launches them, and compares their results with a plain reference.
package gemmcheck

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/internal/number"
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
	// classic is set if a manifest launches the kernel, in place of hipBLASLt.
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

// ProblemType returns a text that is the same for kernels that serve the same problems on the same target.
func (k *Kernel) ProblemType() string { return fmt.Sprint(k.Target, k.solutions[0].Type) }

// Host returns the host that the kernel's catalog is for, such as "hipblaslt-10.1". It is empty for a classic kernel.
func (k *Kernel) Host() string {
	if k.classic != nil {
		return ""
	}
	return k.solutions[0].Release().Name
}

// A Tile is the block of a GEMM that one workgroup computes in one step of its main loop.
type Tile struct {
	M, N, K int
	Waves   int
	// Threads is the workgroup's shape along M, N and K.
	Threads [3]int
	// Instruction is the matrix instruction's M, N, K and number of blocks.
	Instruction [4]int
}

// Tile returns the kernel's tile, as its catalog gives it.
func (k *Kernel) Tile() Tile {
	m := &k.solutions[0].Mapping
	tile := Tile{M: m.MacroTile[0], N: m.MacroTile[1], K: m.DepthU, Waves: m.Waves, Threads: m.WorkGroup}
	copy(tile.Instruction[:], m.MatrixInstruction)
	return tile
}

// A rounding says where a kernel's arithmetic departs from rounding to nearest.
type rounding struct {
	// stochastic lets a conversion to an 8-bit float take either neighbour.
	stochastic bool
	// xf32 drops the low bits of A and B.
	xf32 bool
	// sums, if set, is the type that the kernel adds in, which is wider than its compute type.
	sums number.Type
}

func (k *Kernel) rounding() rounding {
	var sums number.Type
	// With f16 compute, a lost term would hide in the allowance. Only AMD's kernels, with their mark, really add in f16.
	if s := k.solutions[0]; s.Release() == host.RocBLAS && s.Type.Compute == number.Half && !strings.Contains(k.Name, "_HB_") {
		sums = number.Float
	}
	return rounding{
		sums: sums,
		// Catalogs have no key for it, but AMD's kernel names and ours have a mark.
		stochastic: strings.Contains(k.Name, "_SR_"),
		// Only gfx942's matrix instructions drop bits. Everything else multiplies in full.
		xf32: k.solutions[0].Type.F32MathOp == number.XFloat32 && k.Target == "gfx942" && k.Tile().Instruction[0] > 0,
	}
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

// Sample returns n of the kernels, chosen by the seed and in their order. It takes one of every
// problem type first, even if that makes more than n.
func Sample(kernels []*Kernel, n int, seed uint64) []*Kernel {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(kernels))
	chosen, covered := map[*Kernel]bool{}, map[string]bool{}
	for _, i := range order {
		if typ := kernels[i].ProblemType(); !covered[typ] {
			covered[typ], chosen[kernels[i]] = true, true
		}
	}
	for _, i := range order {
		if len(chosen) < n {
			chosen[kernels[i]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(kernels), func(k *Kernel) bool { return !chosen[k] })
}
