package gemmcheck

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"rules_rocm/internal/number"
	"rules_rocm/launch"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
	"rules_rocm/simulator/internal/isa"
)

// A classic is a solution of classic Tensile that was built for no host, so that a manifest says how to launch it.
type classic struct {
	plan *launch.Plan
	// packed means that an element of A and B is four 8-bit integers along K.
	packed bool
	// others loads the code objects of the kernels that are not in the manifest's own, by file name.
	others map[string]func() (*simulator.Module, error)
}

const packedInt8, packedLanes = "Int8x4", 4

// openManifest returns a kernel for each solution of a manifest.
func openManifest(llvm, path string) ([]*Kernel, error) {
	manifest, err := launch.ReadManifest(path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(path)
	target, _, _ := strings.Cut(manifest.Target, ":")
	others := map[string]func() (*simulator.Module, error){}
	for i := range manifest.Kernels {
		k := &manifest.Kernels[i]
		// These steer the choice by speed, and would rule out every size that is small enough to simulate.
		k.Predicates = slices.DeleteFunc(k.Predicates, func(p launch.Predicate) bool { return strings.HasSuffix(p.Reason, "operations per byte") })
		if name := k.CodeObject; name != "" && others[name] == nil {
			others[name] = sync.OnceValues(func() (*simulator.Module, error) { return loadCodeObject(llvm, filepath.Join(dir, name), target) })
		}
	}
	var kernels []*Kernel
	for _, s := range manifest.Solutions {
		plan, planErr := manifest.Plan(s.Name)
		solution, err := classicSolution(s.Properties)
		if err := cmp.Or(planErr, err); err != nil {
			return nil, fmt.Errorf("%s: cannot check solution %s: %w", path, s.Name, err)
		}
		processor, _ := isa.Lookup(target)
		kernels = append(kernels, &Kernel{
			Name: s.Name, Target: target, CodeObject: filepath.Join(dir, manifest.CodeObject),
			solutions: []*host.Solution{solution}, processor: processor, llvm: llvm,
			classic: &classic{plan, s.Properties["typeA"] == packedInt8, others},
		})
	}
	return kernels, nil
}

// classicSolution says what a manifest's properties do, in the terms of a catalog.
func classicSolution(properties map[string]string) (*host.Solution, error) {
	integer := func(key string) int {
		n, _ := strconv.Atoi(properties[key])
		return n
	}
	typ := func(key string) number.Type {
		if properties[key] == packedInt8 {
			return number.Int8
		}
		return number.Type(properties[key])
	}
	s := &host.Solution{
		Index: integer("position"),
		Type: host.ProblemType{
			TransA: properties["transposeA"] == "true", TransB: properties["transposeB"] == "true", StridedBatched: properties["stridedBatched"] == "true",
			A: typ("typeA"), B: typ("typeB"), C: typ("typeD"), D: typ("typeD"), E: typ("typeD"),
			ComputeInput: typ("multiplyType"), Compute: typ("computeType"),
			ConjugateA: properties["conjugateA"] == "true", ConjugateB: properties["conjugateB"] == "true",
			UseBeta: true, Activation: "None", ActivationCompute: number.Float,
		},
		Mapping: host.SizeMapping{
			Settings:  host.Settings{GSU: integer("globalSplitU")},
			MacroTile: [3]int{integer("tileM"), integer("tileN"), 1}, DepthU: integer("depthU"), WorkGroup: [3]int{1, 1, 1},
			// Every mode counts as 1, since modes 2 and 3 have no parallel path under a manifest.
			StreamK: min(1, integer("streamK")),
		},
	}
	if t := &s.Type; t.ComputeInput == number.XFloat32 {
		t.ComputeInput, t.F32MathOp = number.Float, number.XFloat32
	}
	return s, s.Validate()
}

func classicArgs(g *host.GEMM, c *Case) launch.Args {
	args := launch.Args{"m": g.M, "n": g.N, "k": g.K, "batch": g.Batch, "alpha": g.Alpha, "beta": g.Beta, "computeUnits": max(1, c.streamKGrid)}
	if c.solution.Type.Compute.Format().Integer {
		args["alpha"], args["beta"] = int(g.Alpha), int(g.Beta)
	}
	if c.solution.Type.Compute.Parts() > 1 {
		args["alphaImag"], args["betaImag"] = g.Imaginary.Alpha, g.Imaginary.Beta
	}
	for letter, m := range map[string]host.Matrix{"a": g.A, "b": g.B, "c": g.C, "d": g.D} {
		args[letter], args["ld"+letter], args["stride"+strings.ToUpper(letter)] = m.Addr, m.LD, m.Stride
	}
	return args
}

func (s *classic) check(c *Case) error { return s.plan.Check(classicArgs(&c.call(0).GEMMs[0], c)) }

// admit is Case.admit for a manifest's predicates, each of whose reasons begins with the parameter to blame.
func (s *classic) admit(c *Case) (exclusions []string, err error) {
	c.sizes = slices.Clone(c.sizes)
	size := &c.sizes[0]
	var seen []launch.Predicate
	for range maxGrowth {
		var refusal *launch.Refusal
		if err = s.check(c); !errors.As(err, &refusal) {
			c.chooseStreamKGrid()
			return exclusions, err
		}
		p := refusal.Failed[0]
		if !slices.Contains(seen, p) {
			seen = append(seen, p)
			exclusions = append(exclusions, fmt.Sprintf("%q excludes M=%d N=%d K=%d beta=%g", p.Reason, size.M, size.N, size.K, c.beta))
		}
		switch blamed, _, _ := strings.Cut(p.Reason, " "); blamed {
		case "m":
			size.M++
		case "n":
			size.N++
		case "k":
			size.K++
		case "beta":
			c.beta = 0
		default:
			return exclusions, err
		}
	}
	return exclusions, err
}

func (k *Kernel) runClassic(module *simulator.Module, c *Case, options Options) error {
	m, rng, err := k.newMemory(c, options, waveInstructions)
	if err != nil {
		return err
	}
	g, o := k.classic.stage(m, c, rng)
	args := classicArgs(g, c)
	scratch, err := k.classic.plan.Scratch(args)
	m.keep(err)
	var zeroed []byte
	args[launch.ScratchParameter], _ = m.alloc(int(scratch.Bytes))
	args[launch.ZeroedScratchParameter], zeroed = m.alloc(int(scratch.ZeroedBytes))
	clear(zeroed)
	invocations, err := k.classic.plan.Invocations(args)
	if err := cmp.Or(m.err, err); err != nil {
		return err
	}
	// Only a matrix instruction drops XFloat32's low bits, and a manifest does not say whether the kernel has one.
	rounding := k.rounding()
	rounding.xf32 = c.solution.Type.F32MathOp == number.XFloat32 && slices.ContainsFunc(invocations, func(i launch.Invocation) bool {
		return usesXF32(module.Kernel(i.Kernel))
	})
	results := o.expect(rounding)
	m.snapshot()
	for _, invocation := range invocations {
		if err := k.classic.launch(m.device, module, invocation, options); err != nil {
			return err
		}
	}
	return errors.Join(m.verify(results), checkSynchronizer(zeroed))
}

func usesXF32(code *simulator.Kernel) bool {
	if code == nil {
		return false
	}
	figures, err := code.Figures() // A kernel that cannot be decoded fails when it is launched.
	return err == nil && strings.Contains(figures.Loop.MFMAOp, "xf32")
}

// stage makes the operands. It returns the GEMM as the kernels are told it, and as the reference reads it.
func (s *classic) stage(m *memory, c *Case, rng *rand.Rand) (*host.GEMM, *operands) {
	g := &c.call(0).GEMMs[0]
	if !s.packed {
		return g, newOperands(m, c, g, "", rng)
	}
	unpacked := *c
	unpacked.sizes = slices.Clone(c.sizes)
	unpacked.sizes[0].K *= packedLanes
	o := newOperands(m, &unpacked, &unpacked.call(0).GEMMs[0], "", rng)
	g.C, g.D = o.C, o.D
	if o.a != nil {
		g.A.Addr, g.B.Addr = pack(m, o.a, g.A, o.typ.TransA), pack(m, o.b, g.B, !o.typ.TransB)
	}
	return g, o
}

// pack copies 8-bit integers into a tensor whose elements each hold four of them along K.
func pack(m *memory, from *tensor, layout host.Matrix, kIsContiguous bool) uint64 {
	lines, depth := storedShape(from.rows, from.columns, kIsContiguous)
	rows, columns := storedShape(lines, depth/packedLanes, kIsContiguous)
	to := m.tensor("packed "+from.name, number.Int32, rows, columns, from.batches, layout, from.place)
	to.each(func(row, column, batch int) {
		line, k := storedShape(row, column, kIsContiguous)
		region, offset := to.locate(row, column, batch)
		for lane := range packedLanes {
			from.format.Put(to.regions[region][offset+lane:], from.element(line, packedLanes*k+lane, batch, kIsContiguous))
		}
	})
	return to.Addr
}

func (s *classic) launch(device *simulator.Device, module *simulator.Module, invocation launch.Invocation, options Options) (err error) {
	run := options.Launch
	if invocation.CodeObject != "" {
		if module, err = s.others[invocation.CodeObject](); err != nil {
			return err
		}
	}
	if invocation.CodeObject != "" || run == nil {
		run = (*simulator.Device).Launch
	}
	code := module.Kernel(invocation.Kernel)
	if code == nil {
		return fmt.Errorf("the manifest asks for kernel %s, which the library lacks", invocation.Kernel)
	}
	dispatch := simulator.Dispatch{Block: invocation.WorkgroupSize, Args: invocation.Arguments, DynamicLDS: invocation.DynamicLDS}
	for i, workgroups := range invocation.Workgroups {
		dispatch.Grid[i] = workgroups * invocation.WorkgroupSize[i]
	}
	return run(device, code, dispatch)
}
