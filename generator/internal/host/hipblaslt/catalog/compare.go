package catalog

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// Changes lists, as "key: old -> new", how another record launches differently. Names and indices are passed over.
func (l Listing) Changes(other Listing) []string {
	var changes []string
	for _, section := range []string{"problemType", "sizeMapping", "internalArgsSupport"} {
		old, updated := at[object](l.record, section), at[object](other.record, section)
		for i := 0; i < len(old); i += 2 {
			key, _ := old[i].(string)
			if value, ok := updated.get(key); ok && !reflect.DeepEqual(old[i+1], value) {
				changes = append(changes, fmt.Sprintf("%s: %v -> %v", key, old[i+1], value))
			}
		}
	}
	if len(changes) == 0 && !reflect.DeepEqual(at[object](l.record, "problemPredicate"), at[object](other.record, "problemPredicate")) {
		changes = append(changes, "predicates")
	}
	return changes
}

// Purpose describes the solution's problem type and device, alike for our catalogs and AMD's.
func (l Listing) Purpose() string {
	p := at[object](l.record, "problemType")
	transpose := func(key string) string { return map[bool]string{false: "N", true: "T"}[at[bool](p, key)] }
	purpose := fmt.Sprintf("%s%s %s x %s -> %s in %s", transpose("transA"), transpose("transB"),
		at[string](p, "aType"), at[string](p, "bType"), at[string](p, "dType"), inputTypes(p))
	if l.IsClassic() {
		purpose = fmt.Sprintf("%s %s -> %s highPrecisionAccumulate=%t stridedBatched=%t", at[string](p, "operationIdentifier"),
			at[string](p, "aType"), at[string](p, "dType"), at[bool](p, "highPrecisionAccumulate"), at[bool](p, "stridedBatched"))
	}
	for _, key := range []string{
		"f32XdlMathOp", "useBias", "activationType", "useScaleAlphaVec", "useScaleAB", "useScaleCD", "useE", "useGradient", "outputAmaxD", "groupedGemm",
		"mxBlockA", "mxBlockB", "fp16AltImpl", "fp16AltImplRound",
	} {
		switch value, _ := p.get(key); value {
		case nil, false, 0, "", "None", "Float":
		case true, 1:
			purpose += " " + key
		default:
			purpose += fmt.Sprintf(" %s=%v", key, value)
		}
	}
	if at[int](p, "useBias") != 0 {
		purpose += fmt.Sprint(" bias=", at[[]any](p, "biasDataTypeWhiteList"), at[[]any](p, "biasSrcWhiteList"))
	}
	if at[bool](p, "useE") {
		purpose += " eType=" + at[string](p, "eType")
	}
	for _, condition := range at[[]any](l.record, "hardwarePredicate", "value", "value") {
		if at[string](condition, "type") == "CUCount" {
			purpose += fmt.Sprintf(" on %d CUs", at[int](condition, "value"))
		}
	}
	return purpose
}

// inputTypes spells the types that are multiplied as the formats with one key do: Float8 and BFloat8 are Float8BFloat8.
func inputTypes(p object) string {
	a, b := at[string](p, "computeInputTypeA"), at[string](p, "computeInputTypeB")
	if a != b {
		b = strings.TrimSuffix(a, "_fnuz") + b
	}
	return cmp.Or(at[string](p, "computeInputType"), b)
}
