package helper

import (
	_ "embed"

	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/logic"
)

// betaOnly is the kernel that sets D, or the workspace, to beta * C before a GEMM adds to it atomically.
// It is never grouped: the host does not launch one for a group.
func betaOnly(p *logic.ProblemType, toWorkspace bool) Helper {
	h := Helper{Family: BetaOnly, Compute: p.ComputeDataType, Dest: p.DestDataType, PointerArrays: !p.StridedBatched, ToWorkspace: toWorkspace}
	if !toWorkspace {
		h.ScaleAB, h.ScaleCD, h.AlphaVector = p.UseScaleAB, p.UseScaleCD, Axis(p.UseScaleAlphaVec)
		h.FactorDim = h.AlphaVector == AlongEither
	}
	return h
}

// plainest is the simplest kernel of the same name. One that is listed but never launched takes this form,
// so that options which its name leaves out cannot keep two problem types from sharing a library.
func (h Helper) plainest() Helper {
	axis := h.Bias | h.AlphaVector
	h.ScaleAB, h.ScaleCD, h.AlphaVector, h.FactorDim = "", false, Absent, axis == AlongEither
	if h.Bias != Absent {
		h.Bias = axis
	} else if axis != AlongM {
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

func betaOnlyName(h Helper) string {
	return "Cijk_" + h.Dest.Letter() + h.batchSuffix() + when(h.Bias != Absent, "_Bias"+h.BiasType.Letter()) +
		(h.Bias | h.AlphaVector).suffix() + when(h.ToWorkspace, "_GA")
}

func betaOnlySymbols(h Helper) []string { return []string{h.Name()} }

//go:embed betaonly.hip.tmpl
var betaOnlySource string

var betaOnlyTemplate = hip.Template("betaOnly", betaOnlySource)

func betaOnlyText(h Helper) (string, error) { return hip.Expand(betaOnlyTemplate, h.view()) }
