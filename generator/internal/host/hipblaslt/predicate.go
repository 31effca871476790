package hipblaslt

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
)

// predicate is a test that the host applies to a device or a request.
type predicate struct {
	Type  string `msgpack:"type"`
	Index *int   `msgpack:"index,omitempty"`
	Value any    `msgpack:"value"`
}

// bare is a predicate or a property without a value.
type bare struct {
	Type  string `msgpack:"type"`
	Index *int   `msgpack:"index,omitempty"`
}

func is(name string, value any) predicate { return predicate{Type: name, Value: value} }

func isAt(name string, index int, value any) predicate { return predicate{name, &index, value} }

func and(all ...any) predicate { return is("And", all) }

func anyOf(alternatives []any) any {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return is("Or", alternatives)
}

// HardwarePredicate tests the device. A cuCount of 0 is any.
func HardwarePredicate(arch string, cuCount int) any {
	if cuCount == 0 {
		return is("AMDGPU", is("Processor", arch))
	}
	return is("AMDGPU", and(is("Processor", arch), is("CUCount", cuCount)))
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

// SizePredicates are what the solution asks of a request's sizes and strides.
func SizePredicates(e *host.Entry) []any {
	s := e.Solution
	var all []any
	for _, m := range []struct {
		name         string
		index, value int
	}{
		{"Free0SizeMultiple", 0, s.AssertFree0ElementMultiple},
		{"Free1SizeMultiple", 0, s.AssertFree1ElementMultiple},
		{"BoundSizeMultiple", -1, s.AssertSummationElementMultiple},
	} {
		if m.value > 1 {
			all = append(all, isAt(m.name, m.index, m.value))
		}
	}
	if s.AssertAIGreaterThanEqual > 0 {
		all = append(all, is("AIGreaterThanEqual", s.AssertAIGreaterThanEqual))
	}
	if s.AssertAILessThanEqual > 0 {
		all = append(all, is("AILessThanEqual", s.AssertAILessThanEqual))
	}
	for axis, least := range e.LeastFreeSize {
		if least > 1 {
			all = append(all, is(fmt.Sprintf("LeadingFree%dSizesGreaterOrEqual", axis), least))
		}
	}
	if p := e.Problem; p.Gradient && p.UseBias != 0 && p.BiasSrc == "A" { // without a column there is no workgroup to sum A
		all = append(all, above(bounds.N, 0))
	}
	for _, promise := range s.Promises {
		all = append(all, promisePredicate(promise))
	}
	return all
}

// promisePredicate is nil for a promise that the host cannot check.
func promisePredicate(p logic.Promise) any {
	switch name := strings.TrimPrefix(p.Key, "Assert"); {
	case strings.HasPrefix(name, "Size") || strings.HasPrefix(name, "Stride"):
		return isAt(name, p.Index, p.Value)
	case name == "BetaValue" && p.Value == 0:
		return bare{Type: "BetaZero"}
	case strings.HasSuffix(name, "Value") && p.Value != 0:
		return is(name, fmt.Sprint(p.Value))
	case name == "CEqualsD":
		return bare{Type: name}
	}
	return nil
}

// launchPredicates keep the order of tiles and the way K is split within what the host can launch.
func launchPredicates(e *host.Entry) []any {
	s := e.Solution
	all := []any{is("WorkgroupMappingXCCCheck", []int{s.WorkGroupMappingXCC, s.WorkGroupMappingXCCGroup})}
	if s.StreamK == 0 {
		all = append(all, is("GlobalSplitUCheckMinK", []int{minKPerSplit, e.Slices}))
	}
	if e.Accumulation == abi.AccumulateSingleKernel {
		all = append(all, isAt("SynchronizerSizeCheck", 0, []int{s.MacroTile0, s.MacroTile1, max(e.CountersPerTile, 1), 1, 1, e.Slices}))
	}
	if !e.IsDeterministic() {
		all = append(all, is("DeterministicMode", false))
	}
	return all
}
