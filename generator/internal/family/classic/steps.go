// Package classic says how to launch the solutions of classic Tensile, the dialect of rocBLAS's logic. They run
// the same kernels as hipBLASLt's, but no host library knows them, so a launch manifest takes the host's part.
package classic

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/launch"
)

// helperThreads is the workgroup size of every helper kernel.
const helperThreads = 256

// builder gathers one solution's launches.
type builder struct {
	p      *logic.ProblemType
	s      *logic.Solution
	design kernel.Design

	steps   []launch.Kernel
	helpers []helper.Helper
}

// Steps lists a solution's launches in order, each named for its part, and the helpers that they run.
func Steps(p *logic.ProblemType, s *logic.Solution, design kernel.Design) ([]launch.Kernel, []helper.Helper) {
	b := &builder{p: p, s: s, design: design}
	workspace := matrix{scratch, "m", "m * n"}
	switch {
	case design.Accumulation == hostabi.AccumulateStreamK:
		b.clearFlags()
		b.multiply(tensor("D"), b.streamWorkspace())
	case design.Accumulation == hostabi.AccumulateInD:
		b.scaleC(tensor("D"))
		b.multiply(tensor("D"), "")
	case s.GlobalSplitU == 1:
		b.multiply(tensor("D"), "")
	case design.Accumulation == hostabi.AccumulateSingleBuffer:
		b.scaleC(workspace)
		b.multiply(workspace, b.sliceWorkspace(1))
		b.convert(workspace, 1, "1", "0")
	default:
		b.multiply(workspace, b.sliceWorkspace(s.GlobalSplitU))
		b.convert(workspace, s.GlobalSplitU, alpha, "beta")
	}
	return b.steps, b.helpers
}

// A matrix is an address, a leading dimension and a batch stride.
type matrix struct{ pointer, leading, stride string }

func tensor(letter string) matrix {
	lower := string(letter[0] - 'A' + 'a')
	return matrix{lower, "ld" + lower, "stride" + letter}
}

const (
	scratch  = launch.ScratchParameter
	elements = "m * n * batch"
	// The kernels skip their loop for an alpha of 0, which an empty sum needs.
	alpha = "choose(k == 0, 0, alpha)"
)

// scalar is the type of alpha and beta, and of sums in the workspace.
func (b *builder) scalar() launch.Type {
	switch {
	case b.p.ComputeDataType.IsInteger():
		return launch.I32
	case b.p.ComputeDataType == logic.Double:
		return launch.F64
	}
	return launch.F32
}

func (b *builder) parameters() []launch.Parameter {
	var all []launch.Parameter
	declare := func(t launch.Type, names ...string) {
		for _, name := range names {
			all = append(all, launch.Parameter{Name: name, Type: t})
		}
	}
	declare(launch.U32, "m", "n", "k", "batch")
	declare(launch.ConstPointer, "a", "b", "c")
	declare(launch.Pointer, "d", scratch)
	declare(launch.U32, "lda", "ldb", "ldc", "ldd", "strideA", "strideB", "strideC", "strideD")
	declare(b.scalar(), "alpha", "beta")
	if b.s.StreamK != 0 {
		declare(launch.U32, computeUnits)
	}
	return all
}

// step is a launch whose arguments are being packed, one straight after another.
type step struct {
	launch.Kernel
	end int
}

func (b *builder) newStep(part, symbol string, threads int, workgroups string) *step {
	return &step{Kernel: launch.Kernel{
		Name: part, Symbol: symbol, Parameters: b.parameters(),
		WorkgroupSize: [3]int{threads, 1, 1}, Workgroups: [3]launch.Expression{launch.Expression(workgroups), "1", "1"},
	}}
}

func (s *step) add(name string, t launch.Type, value any) {
	s.Arguments = append(s.Arguments, launch.Argument{Name: name, Type: t, Offset: s.end, Value: launch.Expression(fmt.Sprint(value))})
	s.end += t.Size()
}

func (s *step) addSizes(names ...string) {
	for _, name := range names {
		s.add(name, launch.U32, name)
	}
}

func (s *step) addStrides(letter string, m matrix) {
	names := tensor(letter)
	s.add(names.leading, launch.U32, m.leading)
	s.add(names.stride, launch.U32, m.stride)
}

func (b *builder) tiles() string {
	return fmt.Sprintf("(ceilDiv(m, %d) * ceilDiv(n, %d) * batch)", b.s.MacroTile0, b.s.MacroTile1)
}

func (b *builder) sliceWorkspace(slices int) string {
	return fmt.Sprintf("%s * %d", elements, slices*b.scalar().Size())
}

// multiply adds the GEMM kernel, which writes to out.
func (b *builder) multiply(out matrix, workspaceBytes string) {
	s := b.s
	workgroups := fmt.Sprintf("%s * %d", b.tiles(), s.GlobalSplitU)
	if s.StreamK != 0 {
		workgroups = fmt.Sprintf("choose(%s == 0, 0, %s)", elements, computeUnits)
	}
	k := b.newStep("gemm", b.design.Kernel.Name, s.NumThreads, workgroups)
	k.Scratch, k.Predicates = launch.Expression(workspaceBytes), b.predicates()
	k.add("gemmCount", launch.U32, 1)
	k.add("tuning", launch.U32, hostabi.TuningWord(b.p, s, s.GlobalSplitU))
	k.add("tileOrder", launch.U32, int(uint16(s.WorkGroupMapping))|s.WorkGroupMappingXCC<<hostabi.XCCShift|
		max(s.WorkGroupMappingXCCGroup, 0)<<hostabi.XCCGroupShift)
	k.add("workgroups", launch.U32, workgroups)

	record := hostabi.GemmRecord(b.p, b.design.Accumulation, s.StreamK)
	seek := func(a hostabi.Argument) bool {
		k.end = hostabi.HeaderBytes + record.Fields[a].Offset
		return record.Fields[a].Bytes > 0
	}
	set := func(a hostabi.Argument, name string, t launch.Type, value string) {
		if seek(a) {
			k.add(name, t, value)
		}
	}
	seek(hostabi.ArgSizes)
	k.addSizes("m", "n", "batch", "k")
	set(hostabi.ArgD, "d", launch.Pointer, out.pointer)
	seek(hostabi.ArgStridesD)
	k.addStrides("D", out)
	for _, in := range []struct {
		letter           string
		pointer, strides hostabi.Argument
	}{{"C", hostabi.ArgC, hostabi.ArgStridesC}, {"A", hostabi.ArgA, hostabi.ArgStridesA}, {"B", hostabi.ArgB, hostabi.ArgStridesB}} {
		m := tensor(in.letter)
		set(in.pointer, m.pointer, launch.ConstPointer, m.pointer)
		seek(in.strides)
		k.addStrides(in.letter, m)
	}
	set(hostabi.ArgAlpha, "alpha", b.scalar(), alpha)
	set(hostabi.ArgBeta, "beta", b.scalar(), "beta")
	for _, a := range b.streamArguments() {
		set(a.field, a.name, a.kind, a.value)
	}
	slices.SortFunc(k.Arguments, func(x, y launch.Argument) int { return x.Offset - y.Offset })
	b.steps = append(b.steps, k.Kernel)
}

// helperStep starts the launch of a helper over a number of threads.
func (b *builder) helperStep(part string, h helper.Helper, threads string) *step {
	b.helpers = append(b.helpers, h)
	return b.newStep(part, h.Name(), helperThreads, fmt.Sprintf("ceilDiv(%s, %d)", threads, helperThreads))
}

// scaleC adds the kernel that puts beta x C where the GEMM will add to it.
func (b *builder) scaleC(out matrix) {
	k := b.helperStep("betaOnly", helper.PlainBetaOnly(b.p, out.pointer == scratch), elements)
	k.add("d", launch.Pointer, out.pointer)
	k.add("c", launch.ConstPointer, "c")
	k.addStrides("D", out)
	k.addStrides("C", tensor("C"))
	k.addSizes("m", "n", "batch")
	k.add("beta", b.scalar(), "beta")
	b.steps = append(b.steps, k.Kernel)
}

// convert adds the kernels that sum the workspace into D. Only the widest whose width divides M has a grid.
func (b *builder) convert(workspace matrix, slices int, alpha, beta string) {
	wide := 16 / b.scalar().Size()
	for _, variant := range []struct {
		width int
		test  string
	}{{wide, "=="}, {1, "!="}} {
		threads := fmt.Sprintf("choose(m %% %d %s 0, %s / %d, 0)", wide, variant.test, elements, variant.width)
		k := b.helperStep(fmt.Sprint("convert", variant.width), helper.PlainConversion(b.p, variant.width), threads)
		k.add("d", launch.Pointer, "d")
		k.add("workspace", launch.ConstPointer, workspace.pointer)
		k.add("c", launch.ConstPointer, "c")
		k.add("alpha", b.scalar(), alpha)
		k.add("beta", b.scalar(), beta)
		k.addStrides("D", tensor("D"))
		k.addStrides("W", workspace)
		k.addStrides("C", tensor("C"))
		k.addSizes("m", "n", "batch")
		k.add("slices", launch.U32, slices)
		b.steps = append(b.steps, k.Kernel)
		if b.s.AssertFree0ElementMultiple%wide == 0 {
			return
		}
	}
}
