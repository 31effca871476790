package hipblaslt

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

type (
	predicate = tensile.Predicate
	bare      = tensile.Bare
)

var is, isAt, and = tensile.Is, tensile.IsAt, tensile.And

func anyOf(alternatives []any) any {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return is("Or", alternatives)
}

func types7(p *logic.ProblemType) []any { return []any{typesEqual(p, p.DataType)} }

// types10 must name the block scales, since the host does not count them among a request's UseScaleAB.
func types10(p *logic.ProblemType) []any {
	a, b := p.DataType.Split()
	return []any{typesEqual(p, a, b), is("MXBlockA", 0), is("MXBlockB", 0), is("FusedGemmA2A", false)}
}

func typesEqual(p *logic.ProblemType, multiplied ...logic.DataType) predicate {
	return is("TypesEqual", names(append([]logic.DataType{p.DataTypeA, p.DataTypeB, p.DestDataType, p.DestDataType}, multiplied...)))
}

// typePredicates decide whether a request can be served by a problem type, but for its transposes.
func (r *Release) typePredicates(p *logic.ProblemType) []any {
	bias := p.UseBias
	if refusesBias(p) != "" {
		bias = 0
	}
	return append(r.types(p),
		is("HighPrecisionAccumulate", p.HighPrecisionAccumulate),
		is("Activation", activationTypeNames[p.ActivationType]),
		is("ActivationComputeType", p.ActivationComputeDataType.String()),
		is("ActivationNoGuard", p.ActivationNoGuard),
		is("UseGradient", p.Gradient),
		is("UseBias", bias),
		is("UseE", p.UseE),
		is("DataTypeE", p.DataTypeE.String()),
		is("StridedBatched", p.StridedBatched),
		is("GroupedGemm", p.GroupedGemm),
		is("UseScaleAB", p.UseScaleAB),
		is("UseScaleCD", p.UseScaleCD),
		is("UseScaleAlphaVec", p.UseScaleAlphaVec),
		is("Sparse", 0),
		is("F32XdlMathOp", p.F32XdlMathOp.String()),
		is("SupportDeviceUserArguments", p.SupportUserArgs),
		is("SwizzleTensorA", p.SwizzleTensorA),
		is("SwizzleTensorB", p.SwizzleTensorB),
	)
}

var activationTypeNames = map[string]string{
	logic.ActivationNone: "None", logic.ActivationCommon: "Hipblaslt_all", logic.ActivationAll: "All",
}

func names[T interface{ String() string }](values []T) []string {
	spelt := make([]string, len(values))
	for i, value := range values {
		spelt[i] = value.String()
	}
	return spelt
}

func biasSources(p *logic.ProblemType) []int {
	if p.UseBias == 0 {
		return []int{tensorNumbers["D"]}
	}
	return []int{tensorNumbers[p.BiasSrc]}
}

var tensorNumbers = map[string]int{"A": 0, "B": 1, "D": 3}

// problemPredicates are all that a request must meet, whatever its size.
func (r *Release) problemPredicates(p *logic.ProblemType) []any {
	all := append([]any{
		is("OperationIdentifierEqual", p.OperationIdentifier()),
		is("BiasDataTypeWhiteList", names(p.BiasDataTypeList)),
		is("BiasSrcWhiteList", biasSources(p)),
		is("AmaxDCheck", p.OutputAmaxD),
	}, r.typePredicates(p)...)
	if p.HasActivation() {
		all = append(all, is("ActivationEnumWhiteList", names(r.layout.Activations(p))))
	}
	if !p.UseBeta {
		all = append(all, bare{Type: "BetaZero"})
	}
	return all
}

func sizePredicates(e *host.Entry) []any {
	all := tensile.Sizes(e)
	if p := e.Problem; p.Gradient && p.UseBias != 0 && p.BiasSrc == "A" { // without a column there is no workgroup to sum A
		all = append(all, above(bounds.N, 0))
	}
	return all
}

// launchPredicates keep the order of tiles and the way K is split within what the host can launch.
func launchPredicates(e *host.Entry) []any {
	s := e.Solution
	all := []any{is("WorkgroupMappingXCCCheck", []int{s.WorkGroupMappingXCC, s.WorkGroupMappingXCCGroup})}
	if s.StreamK == 0 {
		all = append(all, is("GlobalSplitUCheckMinK", []int{library.LeastKPerSlice, e.Slices}))
	}
	if e.Accumulation == abi.AccumulateSingleKernel {
		all = append(all, isAt("SynchronizerSizeCheck", 0, []int{s.MacroTile0, s.MacroTile1, max(e.CountersPerTile, 1), 1, 1, e.Slices}))
	}
	if !e.IsDeterministic() {
		all = append(all, is("DeterministicMode", false))
	}
	return all
}
