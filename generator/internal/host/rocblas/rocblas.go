// Package rocblas makes libraries that stock rocBLAS of ROCm 6.4 to 7.2 loads.
package rocblas

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// Host is rocBLAS's contract.
type Host struct{}

// Name implements host.Contract.
func (Host) Name() string { return "rocblas" }

// Serves implements host.Contract.
func (Host) Serves(logic.Dialect) bool { return true }

// TakesSource implements host.Contract.
func (Host) TakesSource() bool { return true }

// Layout implements host.Contract.
func (Host) Layout() *abi.Layout { return layout }

// Kind implements host.Contract.
func (Host) Kind(t logic.LibraryType) library.Kind { return library.KindOf(t, library.Euclidean) }

// requested lists the input, output and compute types that rocBLAS asks for.
var requested = [][3]logic.DataType{
	{logic.Float, logic.Float, logic.Float},
	{logic.Double, logic.Double, logic.Double},
	{logic.ComplexFloat, logic.ComplexFloat, logic.ComplexFloat},
	{logic.ComplexDouble, logic.ComplexDouble, logic.ComplexDouble},
	{logic.Half, logic.Half, logic.Half},
	{logic.Half, logic.Half, logic.Float},
	{logic.Half, logic.Float, logic.Float},
	{logic.BFloat16, logic.BFloat16, logic.Float},
	{logic.BFloat16, logic.Float, logic.Float},
	{logic.Int8, logic.Int32, logic.Int32},
}

// AdaptProblem implements host.Contract.
func (Host) AdaptProblem(p *logic.ProblemType) (remarks []host.Remark, err error) {
	if !slices.Contains(requested, [3]logic.DataType{p.DataType, p.DestDataType, p.ComputeDataType}) || p.DataTypeA != p.DataType || p.DataTypeB != p.DataType {
		return nil, refusal.OfKey("DataType", "%s x %s to %s, computed in %s, is not supported for rocBLAS", p.DataTypeA, p.DataTypeB, p.DestDataType, p.ComputeDataType)
	}
	if err := host.RefuseFeatures(p, "for rocBLAS", "GroupedGemm", "Gradient", "StochasticRounding", "SwizzleTensorA", "SwizzleTensorB"); err != nil {
		return nil, err
	}
	if p.UseBias != 0 || p.HasActivation() || p.UseScaleAB != "" || p.UseScaleCD || p.UseScaleAlphaVec != 0 || p.UseE || p.OutputAmaxD {
		remarks = append(remarks, host.Remark{Kind: host.Note, Text: "it is built as a plain GEMM, because rocBLAS asks for no epilogue"})
	}
	p.UseBias, p.BiasDataTypeList, p.BetaOnlyUseBias, p.ActivationType = 0, nil, false, logic.ActivationNone
	p.UseScaleAB, p.UseScaleCD, p.UseScaleAlphaVec, p.UseE, p.OutputAmaxD, p.SupportUserArgs = "", false, 0, false, false, false

	p.HighPrecisionAccumulate = p.ComputeDataType != p.DataType
	if hasHalfScalars(p) { // the kernels sum halves in f32, which is no less exact
		p.ComputeDataType = logic.Float
	}
	p.DataTypeE, p.ActivationComputeDataType, p.DataTypeAmaxD = p.DestDataType, p.ComputeDataType, p.ComputeDataType
	return remarks, nil
}

func hasHalfScalars(p *logic.ProblemType) bool {
	return p.DataType == logic.Half && !p.HighPrecisionAccumulate
}

// Adapt implements host.Contract.
func (Host) Adapt(e *host.Entry) error {
	p, s := e.Problem, e.Solution
	arch, err := amdgpu.LookupArch(e.Target.Arch)
	if err != nil {
		return refusal.Unsupported("%w", err)
	}
	buildAs := func(key string, value any, reason string) {
		s.NotFollowed, e.Notes = append(s.NotFollowed, key), append(e.Notes, fmt.Sprintf("%s is built as %v, because %s", key, value, reason))
	}
	if s.KernelLanguage == "Source" && !s.UsesMatrixInstruction() && s.NumThreads%arch.WavefrontSize == 0 {
		s.WavefrontSize = arch.WavefrontSize // as a compiler would choose, whatever fallback logic says
	}
	if e.IsHandWritten() {
		s.CustomKernelName = ""
		buildAs("CustomKernelName", "a generated kernel with the solution's parameters", "a hand-written one needs launch settings that the catalog leaves out")
	}
	switch {
	case s.StreamK == 0:
	case !gemm.SharesMemory(arch, s):
		s.StreamK, s.GlobalSplitU = 0, 1
		buildAs("StreamK", 0, "these workgroups cannot pass sums to each other")
	case s.StreamKAtomic || s.StreamK != 2 && s.StreamK != 3:
		s.StreamK = 3
		buildAs("StreamK", "3, without atomics", "only modes 2 and 3 are told the size of their grid")
	}
	switch {
	case s.GlobalSplitU == logic.Auto:
		s.GlobalSplitU = 1
		buildAs("GlobalSplitU", 1, "rocBLAS does not choose a split")
	case s.GlobalSplitU <= 1:
	case hasHalfScalars(p):
		s.GlobalSplitU = 1
		buildAs("GlobalSplitU", 1, "rocBLAS has one name for the conversion kernels of f16 and of f32 compute")
	case s.GlobalSplitUAlgorithm != logic.MultipleBuffer:
		buildAs("GlobalSplitUAlgorithm", logic.MultipleBuffer, "rocBLAS may forbid atomics, and has no counters for a single kernel")
	}
	if s.WorkGroupMappingXCC != 1 {
		s.NotFollowed = append(s.NotFollowed, "WorkGroupMappingXCC")
	}
	s.GlobalSplitUAlgorithm, s.StreamKAtomic, s.WorkGroupMappingXCC, s.WorkGroupMappingXCCGroup = logic.MultipleBuffer, false, 1, logic.Auto
	s.PreloadKernArgs = false // the first arguments are spans that no kernel reads
	e.Accumulation, e.Slices = abi.DeclaredAccumulation(s), max(s.GlobalSplitU, 1)
	return nil
}
