package hipblaslt

import (
	"fmt"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// Kind implements host.Contract. Every distance becomes the nearest grid point. Learned selectors are not
// carried over: their solutions are chosen by their predicates alone.
func (*Release) Kind(t logic.LibraryType) library.Kind {
	switch {
	case !t.HasTable():
		return library.FreeSize
	case t == logic.Equality:
		return library.Equality
	case t == logic.Range:
		return library.Range
	}
	return library.GridBased
}

// AdaptProblem implements host.Contract.
func (*Release) AdaptProblem(*logic.ProblemType) error { return nil }

// Adapt implements host.Contract.
func (r *Release) Adapt(e *host.Entry) (err error) {
	s := e.Solution
	if s.StreamK > 3 { // the host has no work queue
		s.StreamK, s.NotFollowed = 3, append(s.NotFollowed, "StreamK")
	}
	// The host offers no solution whose count of dies is not a power of two.
	if dies := s.WorkGroupMappingXCC; !amdgpu.IsPowerOfTwo(dies) || dies >= 1<<r.layout.Header.Dies.Width {
		s.WorkGroupMappingXCC, s.NotFollowed = 1, append(s.NotFollowed, "WorkGroupMappingXCC")
	}
	if e.IsHandWritten() {
		err = adaptHandWritten(e)
	} else {
		err = chooseAccumulation(e)
	}
	if e.Slices = s.GlobalSplitU; e.SingleSlice || s.StreamK != 0 {
		e.Slices = 1
	}
	return err
}

// adaptHandWritten assumes that a hand-written kernel works as Tensile's do, from which they descend.
func adaptHandWritten(e *host.Entry) error {
	p, s := e.Problem, e.Solution
	storeBatches := 1
	if s.NumElementsPerBatchStore > 0 {
		storeBatches = max(s.MacroTile0*s.MacroTile1/s.NumThreads/s.NumElementsPerBatchStore, 1)
	}
	e.Accumulation = abi.DeclaredAccumulation(s)
	e.CountersPerTile = s.MIWaveTile[0] * s.MIWaveTile[1] * storeBatches * s.NumThreads / s.WavefrontSize
	if !p.TransposeA {
		e.LeastFreeSize[0] = s.GlobalReadVectorWidthA
	}
	if p.TransposeB {
		e.LeastFreeSize[1] = s.GlobalReadVectorWidthB
	}
	if version := s.InternalSupportParams.KernArgsVersion; version > argumentsVersion {
		return refusal.OfKey("CustomKernelName",
			"custom kernel: KernArgsVersion: %d is not supported (the host passes versions 0 to %d)", version, argumentsVersion)
	}
	return nil
}

// chooseAccumulation picks how the slices of a split K are summed, avoiding the host's broken paths.
func chooseAccumulation(e *host.Entry) error {
	p, s := e.Problem, e.Solution
	e.Accumulation, e.SingleSlice = abi.DeclaredAccumulation(s), p.OutputAmaxD
	arch, err := amdgpu.LookupArch(e.Target.Arch)
	if err != nil {
		return refusal.Unsupported("%w", err)
	}
	buildAs := func(a abi.Accumulation, name, reason string) {
		if e.Accumulation != a {
			e.Accumulation = a
			e.Notes = append(e.Notes, fmt.Sprintf("GlobalSplitUAlgorithm %s is built as %s, because %s", s.GlobalSplitUAlgorithm, name, reason))
		}
	}
	multipleBuffer := func(reason string) { buildAs(abi.AccumulateMultipleBuffer, logic.MultipleBuffer, reason) }
	sharesMemory, sumsBias := gemm.SharesMemory(arch, s), p.Gradient && p.UseBias != 0
	switch {
	case gemm.ScalesOnLoad(p) && (s.StreamK > 1 || !sharesMemory || sumsBias): // that kernel would apply the scale again
		return refusal.Unsupported("a scalar UseScaleAB on a narrowing load, where a split K would need a conversion kernel, is not supported")
	case s.StreamK > 0:
	case p.OutputAmaxD:
		if e.Accumulation = abi.AccumulateMultipleBuffer; s.GlobalSplitU != 1 {
			e.Notes = append(e.Notes, "GlobalSplitU is built as 1, because the host's conversion kernel has no AmaxD")
		}
	case gemm.ScalesOnLoad(p): // even with GlobalSplitU 1, since a caller can split K at launch
		buildAs(abi.AccumulateSingleKernel, logic.MultipleBufferSingleKernel, "the host's conversion kernel would scale an input twice")
	case !sharesMemory:
		multipleBuffer("these workgroups cannot pass sums to each other on " + arch.Arch)
	case sumsBias:
		multipleBuffer("the host sums a bias gradient only in that mode")
	case e.Accumulation != abi.AccumulateSingleBuffer:
	case p.UseScaleAB != "" || p.UseScaleCD || p.UseScaleAlphaVec != 0:
		multipleBuffer("the host would scale beta x C too")
	case p.DestDataType == p.ComputeDataType:
		multipleBuffer("the host would overwrite the sum in D")
	case p.GroupedGemm || p.DataType.IsInteger() != p.ComputeDataType.IsInteger():
		multipleBuffer("the host cannot prepare the buffer for this problem type")
	}
	return nil
}
