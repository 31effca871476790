package tuning

import (
	"cmp"
	"fmt"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/shapes"
)

// Group is the shapes that one problem type serves.
type Group struct {
	Type    shapes.Type
	Problem logic.ProblemType
	Shapes  []*shapes.Shape // one for each size
}

// GroupShapes sorts calls into problem types. Calls that differ only in options share one, which has them all.
func GroupShapes(all []*shapes.Shape, arch *amdgpu.Arch) (groups []*Group, err error) {
	type groupKey struct {
		shapes.Type
		hasRowScales bool
	}
	byKey, options, sizes := map[groupKey]*Group{}, map[*Group]*logic.ProblemType{}, map[*Group]map[logic.Size]*shapes.Shape{}
	for _, s := range all {
		call := s.On(arch)
		if slices.Contains(call.Size[:], 0) {
			continue
		}
		key := groupKey{call.Type, call.ScaleAB == logic.ScaleVector}
		g := byKey[key]
		if g == nil {
			g = &Group{Type: call.Type}
			groups, byKey[key], options[g], sizes[g] = append(groups, g), g, &logic.ProblemType{}, map[logic.Size]*shapes.Shape{}
		}
		addOptions(options[g], call.Options)
		if same := sizes[g][call.Size]; same != nil {
			same.Count += s.Count
		} else {
			sizes[g][call.Size] = &shapes.Shape{Call: call, Count: s.Count, File: s.File, Line: s.Line}
			g.Shapes = append(g.Shapes, sizes[g][call.Size])
		}
	}
	for _, g := range groups {
		if g.Problem, err = problemKeys(g.Type, options[g]).Problem(); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", g.Shapes[0].Place(), g.Type, err)
		}
	}
	return groups, nil
}

// addOptions gives a bias an activation too, since TunableOp does not record which one follows it.
func addOptions(p *logic.ProblemType, o shapes.Options) {
	if o.Bias && !slices.Contains(p.BiasDataTypeList, o.BiasType) {
		p.UseBias, p.BiasDataTypeList = 1, append(p.BiasDataTypeList, o.BiasType)
	}
	if o.Activation == abi.Sigmoid {
		p.ActivationType = logic.ActivationAll
	} else if o.Activation != "" || o.Bias {
		p.ActivationType = cmp.Or(p.ActivationType, logic.ActivationCommon)
	}
	if o.AlphaVector {
		p.UseScaleAlphaVec = 1
	}
	p.UseScaleAB, p.UseScaleCD = cmp.Or(p.UseScaleAB, o.ScaleAB), p.UseScaleCD || o.ScaleCD
}

func problemKeys(t shapes.Type, options *logic.ProblemType) logic.Keys {
	keys := logic.Keys{}
	for name, value := range map[string]any{
		"DataType": t.Input, "DataTypeA": t.A, "DataTypeB": t.B, "DestDataType": t.D, "ComputeDataType": t.Compute,
		"TransposeA": t.TransposeA, "TransposeB": t.TransposeB, "ComplexConjugateA": t.ConjugateA, "ComplexConjugateB": t.ConjugateB,
		"SwizzleTensorA": t.SwizzleA, "SwizzleTensorB": t.SwizzleB, "GroupedGemm": t.Grouped, "StridedBatched": !t.Pointers,
		"UseE": t.UseE, "Gradient": t.Gradient, "OutputAmaxD": t.Amax, "BiasSrc": cmp.Or(t.BiasSource, "D"),
		"UseBias": options.UseBias, "BiasDataTypeList": options.BiasDataTypeList, "UseScaleAlphaVec": options.UseScaleAlphaVec,
		"UseScaleAB": cmp.Or(options.UseScaleAB, "false"), "UseScaleCD": options.UseScaleCD,
	} {
		keys.Set(name, value)
	}
	if options.UseBias == 0 {
		delete(keys, "BiasDataTypeList")
	}
	if options.ActivationType != "" && t.BiasSource == "" {
		keys.Set("ActivationType", options.ActivationType)
	}
	if t.UseE {
		keys.Set("DataTypeE", t.E)
	}
	if t.XFloat32 {
		keys.Set("F32XdlMathOp", logic.XFloat32)
	}
	return keys
}
