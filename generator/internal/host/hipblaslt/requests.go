package hipblaslt

import (
	"fmt"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// AdaptProblem implements host.Contract. The host makes a problem type from each request, and compares it with ours.
// Where ours could never be equal, it is changed if that leaves the result alone, and otherwise warned of.
func (r *Release) AdaptProblem(p *logic.ProblemType) (remarks []host.Remark, err error) {
	if p.DataType.IsComplex() {
		return nil, refusal.OfKey("DataType", "DataType: %s is not supported by %s (complex types)", p.DataType, r.name)
	}
	if p.Fp16AltImpl {
		return nil, refusal.OfKey("Fp16AltImpl", "Fp16AltImpl is not supported by %s (f16 computed as bf16)", r.name)
	}
	if asked := p.ComputeDataType.Bytes() > p.DataTypeA.Bytes(); p.HighPrecisionAccumulate != asked {
		p.HighPrecisionAccumulate = asked // the kernels sum in the compute type either way
		remarks = append(remarks, host.Remark{Kind: host.Note, Text: fmt.Sprintf("HighPrecisionAccumulate is built as %t, which the host asks for with these types", asked)})
	}
	// Such a type is chosen only for a gradient without a bias, and the host then packs the arguments of another type.
	if p.Gradient && p.UseE && p.UseBias != 0 && p.BiasSrc != "D" {
		remarks = append(remarks, host.Remark{Key: "BiasSrc", Text: "UseBias is built as 0: no epilogue has a bias gradient of " + p.BiasSrc +
			" together with E or an activation"})
		p.UseBias, p.BiasSrc, p.BiasDataTypeList, p.BetaOnlyUseBias = 0, "D", nil, false
	}
	if !p.StridedBatched && p.UseE {
		return nil, refusal.OfKey("StridedBatched", "StridedBatched: false with E is not supported: the host passes no array of pointers for E")
	}
	if why := refusesBias(p); why != "" {
		remarks = append(remarks, host.Remark{Key: "UseBias", Text: "these solutions will serve only requests without a bias: " + why})
	}
	if key, why := r.neverAsked(p); why != "" {
		remarks = append(remarks, host.Remark{Kind: host.NeverChosen, Key: key, Text: why})
	}
	return remarks, nil
}

// refusesBias says why a request with a bias would be served wrongly, if it would.
func refusesBias(p *logic.ProblemType) string {
	switch {
	case p.UseBias == 2 && !p.Gradient:
		return "the host's bias runs along M, and UseBias 2 along N; 1 or 3 would do"
	case p.UseBias != 0 && p.Gradient && p.BiasSrc == "D" && p.GroupedGemm:
		return "the host sums no bias gradient of D for a group"
	}
	return ""
}

// neverAsked gives a key whose value no request has, and the reason, or nothing.
func (r *Release) neverAsked(p *logic.ProblemType) (key, why string) {
	switch {
	case !p.StridedBatched && r.layout.ArraysKind != 0:
		return "StridedBatched", "the host gives arrays of pointers to the solutions whose StridedBatched is true"
	case !p.StridedBatched:
		return "StridedBatched", "the host has no call for arrays of pointers, and StridedBatched is false"
	case !p.UseBeta && !p.GroupedGemm:
		return "UseBeta", "hipblasLtMatmulAlgoGetHeuristic takes beta for 1, and UseBeta is false; only the C++ API can ask with beta 0"
	case p.UseE && !p.HasActivation():
		return "UseE", "every epilogue with E has an activation; set Activation"
	case p.Gradient && !p.UseE && (p.UseBias == 0 || p.BiasSrc == "D"):
		return "Gradient", "a gradient epilogue has an activation, or else a bias gradient of A or B"
	case p.ActivationNoGuard:
		return "ActivationNoGuard", "every request has ActivationNoGuard false"
	case p.GroupedGemm && !p.SupportUserArgs:
		return "SupportUserArgs", "every group asks for SupportUserArgs"
	case p.ComputeDataType.IsInteger() && !p.DestDataType.IsInteger():
		return "DestDataType", "an integer compute type takes only integer results"
	case p.F32XdlMathOp == logic.XFloat32 && (p.DestDataType != logic.Float || p.DataTypeA != logic.Float || p.DataTypeB != logic.Float):
		return "F32XdlMathOp", "the compute type xf32 takes only f32 matrices"
	case !canAskToMultiplyIn(p):
		return "DataType", fmt.Sprintf("no compute type asks to multiply %s and %s as %s", p.DataTypeA, p.DataTypeB, p.DataType)
	}
	return "", ""
}

// canAskToMultiplyIn reports whether a request can have the problem's DataType. By default it has the narrower of the stored types.
func canAskToMultiplyIn(p *logic.ProblemType) bool {
	byDefault, isPair := logic.Join(p.DataTypeA, p.DataTypeB)
	if !isPair {
		if byDefault = p.DataTypeA; p.DataTypeB.Bytes() < p.DataTypeA.Bytes() {
			byDefault = p.DataTypeB
		}
	}
	namesFloat8 := !p.GroupedGemm || p.DataTypeA == p.DataTypeB
	return p.DataType == byDefault || p.DataType == logic.Half || p.DataType == logic.BFloat16 || p.DataType.IsFloat8() && namesFloat8
}
