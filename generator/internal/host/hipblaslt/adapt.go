package hipblaslt

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// Kind implements host.Contract. Every distance becomes the nearest grid point. Trained selectors are not carried over,
// so their solutions are chosen by predicates alone. The exception is Prediction, for a release that has that model.
func (r *Release) Kind(t logic.LibraryType) library.Kind {
	if t == logic.Prediction && r.predicts {
		return library.Prediction
	}
	return library.KindOf(t, library.GridBased)
}

// Adapt implements host.Contract.
func (r *Release) Adapt(e *host.Entry) error {
	if e.IsHandWritten() && r.noHandWritten != "" {
		return fmt.Errorf("%w: CustomKernelName is not supported for %s: %s; ask for such solutions to be left out", host.ErrNoCustomKernel, r.name, r.noHandWritten)
	}
	if err := r.adaptStreamK(e); err != nil {
		return err
	}
	return r.AdaptLaunch(e)
}

// adaptStreamK keeps to the forms of Stream-K that the host launches right.
func (r *Release) adaptStreamK(e *host.Entry) error {
	p, s := e.Problem, e.Solution
	mode, key, reason := 3, "StreamK", ""
	switch {
	case s.StreamK == 0:
		return nil
	case p.Gradient && p.UseBias != 0 && p.BiasSrc == "D":
		mode, reason = 0, "the host's workspace for it has no room for a bias gradient"
	case s.StreamKAtomic:
		key, reason = "StreamKAtomic", "the host would not put beta x C in D first"
	case e.IsHandWritten(): // the host never takes its parallel path with these
		return nil
	case r.noStreamK[s.StreamK] != "":
		reason = r.noStreamK[s.StreamK]
	default:
		return nil
	}
	if e.IsHandWritten() {
		return refusal.OfKey(key, "%s is not supported here: %s", key, reason)
	}
	if mode != 0 && gemm.ScalesOnLoad(p) {
		mode, reason = 0, "the host may split K plainly, and its conversion kernel would scale an input twice"
	}
	s.StreamK, s.StreamKAtomic, s.GlobalSplitU, s.NotFollowed = mode, false, 1, append(s.NotFollowed, key)
	e.Notes = append(e.Notes, fmt.Sprintf("%s is built as StreamK %d, because %s", key, mode, reason))
	return nil
}

// AdaptLaunch is the part of Adapt that follows from the arguments and the helpers, and so holds for launch manifests too.
func (r *Release) AdaptLaunch(e *host.Entry) (err error) {
	s := e.Solution
	if s.StreamK > 3 { // the higher modes need a work queue, which our kernels lack
		s.StreamK, s.NotFollowed = 3, append(s.NotFollowed, "StreamK")
	}
	// The host offers no solution whose count of dies is not a power of two.
	if dies := s.WorkGroupMappingXCC; !amdgpu.IsPowerOfTwo(dies) || dies >= 1<<r.layout.Header.Dies.Width {
		s.WorkGroupMappingXCC, s.NotFollowed = 1, append(s.NotFollowed, "WorkGroupMappingXCC")
	}
	if e.IsHandWritten() {
		err = adaptHandWritten(e)
	} else {
		err = r.chooseAccumulation(e)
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
	for _, promise := range s.Promises {
		switch {
		case tensile.Promise(promise) == nil:
			return refusal.OfKey("CustomKernelName", "custom kernel: %s is not supported: the host cannot check it", promise.Key)
		case strings.HasSuffix(promise.Key, "Value") || promise.Key == "AssertCEqualsD":
			e.Warnings = append(e.Warnings, host.Remark{Key: "CustomKernelName", Text: "custom kernel: " + promise.Key + " is checked only where " +
				"the host knows the call's values; hipblasLtMatmulAlgoGetHeuristic takes alpha and beta for 1, and sees no pointers"})
		}
	}
	if version := s.InternalSupportParams.KernArgsVersion; version > argumentsVersion {
		return refusal.OfKey("CustomKernelName",
			"custom kernel: KernArgsVersion: %d is not supported (the host passes versions 0 to %d)", version, argumentsVersion)
	}
	return nil
}

// chooseAccumulation picks how the slices of a split K are summed, avoiding the host's broken paths.
func (r *Release) chooseAccumulation(e *host.Entry) error {
	p, s := e.Problem, e.Solution
	e.Accumulation = abi.DeclaredAccumulation(s)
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
	singleSlice := func(reason string) {
		if e.Accumulation, e.SingleSlice = abi.AccumulateMultipleBuffer, true; s.GlobalSplitU != 1 {
			e.Notes = append(e.Notes, "GlobalSplitU is built as 1, because "+reason)
		}
	}
	const noGroupConversion = "the host gives no workspace to a group whose arguments are on the device"
	sharesMemory, sumsBias := gemm.SharesMemory(arch, s), p.Gradient && p.UseBias != 0
	switch {
	case gemm.ScalesOnLoad(p) && (s.StreamK > 1 || !sharesMemory || sumsBias): // a conversion kernel would apply the scale again
		return refusal.Unsupported("a scalar UseScaleAB on a narrowing load, where a split K would need a conversion kernel, is not supported")
	case s.StreamK > 0:
	case p.OutputAmaxD:
		singleSlice("the host's conversion kernel has no AmaxD")
	case p.GroupedGemm && (!sharesMemory || sumsBias):
		singleSlice(noGroupConversion)
	case p.GroupedGemm: // even with GlobalSplitU 1, since a caller can split K at launch
		buildAs(abi.AccumulateSingleKernel, logic.MultipleBufferSingleKernel, noGroupConversion)
	case gemm.ScalesOnLoad(p):
		buildAs(abi.AccumulateSingleKernel, logic.MultipleBufferSingleKernel, "the host's conversion kernel would scale an input twice")
	case !sharesMemory:
		multipleBuffer("these workgroups cannot pass sums to each other on " + arch.Arch)
	case sumsBias:
		multipleBuffer("the host sums a bias gradient only in that mode")
	case e.Accumulation != abi.AccumulateSingleBuffer:
	case p.ComputeDataType == logic.Double && !arch.Has(amdgpu.AtomicF64):
		multipleBuffer(arch.Arch + " cannot add Double atomically")
	case r.layout.ArraysKind != 0:
		multipleBuffer("the host does not tell its beta-only kernel when C is an array of pointers")
	case p.UseScaleAB != "" || p.UseScaleCD || p.UseScaleAlphaVec != 0:
		multipleBuffer("the host would scale beta x C too")
	case p.DestDataType == p.ComputeDataType:
		multipleBuffer("the host would overwrite the sum in D")
	case p.DataType.IsInteger() != p.ComputeDataType.IsInteger():
		multipleBuffer("the host cannot prepare the buffer for this problem type")
	}
	return nil
}
