package hipblaslt

import (
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/hipblaslt/helperset"
	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/logic"
)

// Encode implements host.Contract. The entry lacks its index, which only the whole library settles.
func (r *Release) Encode(e *host.Entry) (host.Encoded, error) {
	bounded, err := r.boundPredicates(e)
	if err != nil {
		return host.Encoded{}, err
	}
	entry, err := catalog.Marshal(r.catalog.Keep(catalog.Solution{
		Name:                e.Name(),
		KernelName:          e.KernelName,
		LibraryLogicIndex:   e.Solution.Position,
		HardwarePredicate:   tensile.Hardware(e.Target.Arch, e.CUCount),
		ProblemPredicate:    and(slices.Concat(r.problemPredicates(e.Problem), sizePredicates(e), launchPredicates(e), bounded)...),
		TaskPredicate:       bare{Type: "WorkspaceCheck"},
		ProblemType:         describeProblem(e.Problem),
		SizeMapping:         describeLaunch(e),
		InternalArgsSupport: describeHeader(e),
	}))
	return host.Encoded{Name: e.Name(), Entry: entry, Helpers: append(helperset.Launched(r.layout, e.Problem, e.Accumulation), r.Helpers(e)...)}, err
}

func describeProblem(p *logic.ProblemType) catalog.ProblemType {
	name := func(t logic.DataType) catalog.TypeName { return catalog.TypeName(t.String()) }
	inputA, inputB := p.DataType.Split()
	described := catalog.ProblemType{
		OperationIdentifier: p.OperationIdentifier(), TransA: p.TransposeA, TransB: p.TransposeB,
		AType: name(p.DataTypeA), BType: name(p.DataTypeB), CType: name(p.DestDataType), DType: name(p.DestDataType), EType: name(p.DataTypeE),
		ComputeInputType: name(p.DataType), ComputeType: name(p.ComputeDataType), F32XdlMathOp: name(p.F32XdlMathOp),
		ComputeInputTypeA: name(inputA), ComputeInputTypeB: name(inputB),
		UseBeta: p.UseBeta, HighPrecisionAccumulate: p.HighPrecisionAccumulate,
		UseBias: p.UseBias, BiasDataTypeWhiteList: names(p.BiasDataTypeList), BiasSrcWhiteList: biasSources(p),
		UseScaleAlphaVec: p.UseScaleAlphaVec, UseScaleAB: p.UseScaleAB, UseScaleCD: p.UseScaleCD,
		UseE: p.UseE, UseGradient: p.Gradient, OutputAmaxD: p.OutputAmaxD,
		SwizzleTensorA: p.SwizzleTensorA, SwizzleTensorB: p.SwizzleTensorB,
		StridedBatched: p.StridedBatched, GroupedGemm: p.GroupedGemm, SupportDeviceUserArguments: p.SupportUserArgs,
		ActivationType: activationTypeNames[p.ActivationType], ActivationComputeDataType: name(p.ActivationComputeDataType), ActivationNoGuard: p.ActivationNoGuard,
	}
	if p.HasActivation() {
		described.ActivationArgLength = activationArguments
	}
	return described
}

var globalAccumulation = map[abi.Accumulation]int{
	abi.AccumulateInD: 0, abi.AccumulateSingleBuffer: 1, abi.AccumulateMultipleBuffer: 2, abi.AccumulateSingleKernel: 3, abi.AccumulateStreamK: 4,
}

func describeLaunch(e *host.Entry) catalog.SizeMapping {
	p, s := e.Problem, e.Solution
	m := catalog.SizeMapping{
		WorkGroup: s.WorkGroup, MacroTile: [3]int{s.MacroTile0, s.MacroTile1, 1}, DepthU: s.DepthU,
		WaveNum: s.NumThreads / s.WavefrontSize, ThreadTile: s.ThreadTile, MatrixInstruction: s.MatrixInstruction,
		GrvwA: s.GlobalReadVectorWidthA, GrvwB: s.GlobalReadVectorWidthB, GwvwC: s.StoreVectorWidth, GwvwD: s.StoreVectorWidth,
		GlobalSplitU: e.Slices, GlobalSplitUPGR: helperset.SliceCap, GlobalAccumulation: globalAccumulation[e.Accumulation],
		GlobalSplitUCoalesced: s.GlobalSplitUCoalesced, GlobalSplitUWorkGroupMappingRoundRobin: s.GlobalSplitUWorkGroupMappingRoundRobin,
		WorkspaceSizePerElemC: max(p.ComputeDataType.Bytes(), 4), SynchronizerSizePerWG: max(e.CountersPerTile, 1),
		StaggerU: s.StaggerU, StaggerUMapping: s.StaggerUMapping, StaggerStrideShift: s.StaggerStrideShift(p),
		WorkGroupMapping: s.WorkGroupMapping, WorkGroupMappingXCC: s.WorkGroupMappingXCC, WorkGroupMappingXCCGroup: s.WorkGroupMappingXCCGroup,
		// The host sizes Stream-K grids by this. Workgroups wait on each other, so it must never be too high.
		// For a release that predicts, Write puts in the linked kernel's.
		CUOccupancy:        1,
		PrefetchGlobalRead: s.PrefetchGlobalRead, NonTemporalA: s.NonTemporalA, NonTemporalB: s.NonTemporalB,
		StreamK: s.StreamK, MagicDivAlg: 2, ActivationFused: true, CustomKernelName: s.CustomKernelName,
		WaveSeparateGlobalReadA: s.WaveSeparateGlobalReadA, WaveSeparateGlobalReadB: s.WaveSeparateGlobalReadB,
		NumLoadsCoalescedA: max(s.NumLoadsCoalescedA, 1), NumLoadsCoalescedB: max(s.NumLoadsCoalescedB, 1),
		UnrollLoopSwapGlobalReadOrder: map[bool]int{true: 1}[s.UnrollLoopSwapGlobalReadOrder],
		NonTemporalD:                  s.NonTemporalD, DirectToLdsA: s.DirectToLdsA, DirectToLdsB: s.DirectToLdsB,
		VectorWidthA: s.VectorWidthA, VectorWidthB: s.VectorWidthB, WaveGroup: [2]int{max(s.MIWaveGroup[0], 1), max(s.MIWaveGroup[1], 1)}, LocalSplitU: s.LocalSplitU,
	}
	if p.Gradient && p.UseBias != 0 {
		m.WorkspaceSizePerElemBias = m.WorkspaceSizePerElemC
	}
	if s.StreamKAtomic {
		m.StreamKAtomic = 1
	}
	return m
}

func describeHeader(e *host.Entry) catalog.InternalArgsSupport {
	header := catalog.InternalArgsSupport{
		Version: argumentsVersion, GSU: e.Solution.StreamK == 0 && !e.SingleSlice, WGM: true, StaggerU: true, UseUniversalArgs: true,
	}
	if own := e.Solution.InternalSupportParams; e.IsHandWritten() {
		header = catalog.InternalArgsSupport{
			Version: own.KernArgsVersion, GSU: own.SupportUserGSU, WGM: own.SupportCustomWGM, StaggerU: own.SupportCustomStaggerU, UseUniversalArgs: own.UseUniversalArgs,
		}
	}
	return header
}
