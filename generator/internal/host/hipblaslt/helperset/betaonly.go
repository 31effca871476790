package helperset

import (
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

// betaOnly is the kernel that sets D, or the workspace, to beta * C before a GEMM adds to it atomically.
// It is never grouped: the host does not launch one for a group.
func betaOnly(p *logic.ProblemType, toWorkspace bool) helper.Helper {
	h := helper.Helper{Family: helper.BetaOnly, Compute: p.ComputeDataType, Dest: p.DestDataType, PointerArrays: !p.StridedBatched, ToWorkspace: toWorkspace}
	if !toWorkspace {
		h.ScaleAB, h.ScaleCD, h.AlphaVector = p.UseScaleAB, p.UseScaleCD, helper.Axis(p.UseScaleAlphaVec)
		h.FactorDim = h.AlphaVector == helper.AlongEither
	}
	return h
}

// plainest is the simplest kernel of the same name. One that is listed but never launched takes this form,
// so that options which its name leaves out cannot keep two problem types from sharing a library.
func plainest(h helper.Helper) helper.Helper {
	h.IsIdle = true
	axis := h.Bias | h.AlphaVector
	h.ScaleAB, h.ScaleCD, h.AlphaVector, h.FactorDim = "", false, helper.Absent, axis == helper.AlongEither
	if h.Bias != helper.Absent {
		h.Bias = axis
	} else if axis != helper.AlongM {
		h.AlphaVector = axis
	}
	switch {
	case h.Dest.IsInteger():
		h.Compute = logic.Int32
	case h.Dest != logic.Double:
		h.Compute = logic.Float
	}
	return h
}

func betaOnlyName(h helper.Helper) string {
	return "Cijk_" + h.Dest.Letter() + batchSuffix(h) + when(h.Bias != helper.Absent, "_Bias"+h.BiasType.Letter()) +
		axisSuffixes[h.Bias|h.AlphaVector] + when(h.ToWorkspace, "_GA")
}

func defineBetaOnly(k *helper.Kernel) {
	k.Name = betaOnlyName(k.Helper)
	k.Symbols = []string{k.Name}
	k.Arguments = arguments("d c", when(k.BiasPointer, "bias"), scaleArguments(k.Helper), "dLeading dStride cLeading cStride",
		when(k.BiasPointer, "biasStride"), when(k.FactorDim, "factorDim"), "m n batches beta")
}
