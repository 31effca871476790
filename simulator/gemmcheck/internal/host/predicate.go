package host

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// A Predicate is a condition under which the host may pick a solution.
type Predicate struct {
	Type string
	// Children are the operands of And, Or and AMDGPU.
	Children []Predicate
	// Values holds the value of any other predicate, or each element if it is a list.
	// Numbers are int.
	Values []any
}

// DecodeMsgpack reads a predicate, whose value has a shape that depends on its type.
func (p *Predicate) DecodeMsgpack(dec *msgpack.Decoder) error {
	node, err := dec.DecodeMap()
	*p = newPredicate(node)
	return err
}

func newPredicate(node map[string]any) Predicate {
	var p Predicate
	p.Type, _ = node["type"].(string)
	list, isList := node["value"].([]any)
	if limits, ok := node["value"].(map[string]any); ok && p.Type == "BufferLoadOffsetLimitCheck" {
		list = []any{limits["DUorMT0"], limits["ShiftPtrElemA"], limits["DUorMT1"], limits["ShiftPtrElemB"]}
	} else if !isList && node["value"] != nil {
		list = []any{node["value"]}
	}
	for _, item := range list {
		switch value := reflect.ValueOf(item); {
		case value.Kind() == reflect.Map:
			child, _ := item.(map[string]any)
			p.Children = append(p.Children, newPredicate(child))
		case value.CanInt():
			p.Values = append(p.Values, int(value.Int()))
		case value.CanUint():
			p.Values = append(p.Values, int(value.Uint()))
		default:
			p.Values = append(p.Values, item)
		}
	}
	return p
}

func (p *Predicate) String() string { return fmt.Sprint(p.Type, " ", p.Values) }

// Find returns the first predicate of a type in the tree, or nil.
func (p *Predicate) Find(typ string) *Predicate {
	if p.Type == typ {
		return p
	}
	for i := range p.Children {
		if found := p.Children[i].Find(typ); found != nil {
			return found
		}
	}
	return nil
}

// Refusal returns the first of the solution's predicates that keeps it from a GEMM of the call,
// with that GEMM's position, or nil if the host may pick it.
func (s *Solution) Refusal(c *Call) (*Predicate, int, error) {
	for i := range c.GEMMs {
		if p, err := (question{s, c, &c.GEMMs[i]}).refusal(&s.ProblemPredicate); p != nil || err != nil {
			return p, i, err
		}
	}
	return nil, 0, nil
}

// A question asks whether a solution may serve one GEMM. The GEMM is of the solution's problem type.
type question struct {
	*Solution
	call *Call
	g    *GEMM
}

func (q question) refusal(p *Predicate) (*Predicate, error) {
	if p.Type == "And" || p.Type == "Or" {
		var refused *Predicate
		for i := range p.Children {
			var err error
			if refused, err = q.refusal(&p.Children[i]); err != nil || (refused != nil) == (p.Type == "And") {
				return refused, err
			}
		}
		return refused, nil
	}
	passes, known := q.featurePasses(p)
	if !known {
		rule, ok := sizeRules[p.Type]
		if !ok {
			return nil, fmt.Errorf("unknown predicate %q", p.Type)
		}
		var v []int
		for _, value := range p.Values {
			if n, ok := value.(int); ok {
				v = append(v, n)
			}
		}
		if len(v) != rule.values || len(v) != len(p.Values) {
			return nil, fmt.Errorf("predicate %v needs %d integers", p, rule.values)
		}
		passes = rule.passes(q, v)
	}
	if passes {
		return nil, nil
	}
	return p, nil
}

func (q question) featurePasses(p *Predicate) (passes, known bool) {
	t, g := &q.Type, q.g
	is := func(values ...any) bool { return slices.Equal(p.Values, values) }
	lists := func(value any) bool { return slices.Contains(p.Values, value) }
	switch p.Type {
	case "TruePred", "KernelLanguageCompatible", "SupportDeviceUserArguments":
		return true, true
	case "AIGreaterThanEqual", "AILessThanEqual":
		// These steer the choice by speed, and would rule out every size that is small enough to simulate.
		return true, true
	case "OperationIdentifierEqual":
		return is(t.Operation), true
	case "TypesEqual":
		return is(string(t.A), string(t.B), string(t.C), string(t.D), string(t.ComputeInput)), true
	case "HighPrecisionAccumulate":
		return is(t.HighPrecisionAccumulate), true
	case "F32XdlMathOp":
		return is(string(t.F32MathOp)), true
	case "StridedBatched":
		return is(t.StridedBatched), true
	case "GroupedGemm":
		return is(t.Grouped), true
	case "UseGradient":
		return is(t.Gradient), true
	case "UseE":
		return is(t.UseE), true
	case "DataTypeE":
		return !t.UseE || is(string(t.E)), true
	case "AmaxDCheck":
		return is(t.AmaxD) && (!t.AmaxD || !q.overridesGSU() || q.call.Settings.GSU <= 1), true
	case "UseBias":
		return g.Bias == 0 || is(t.UseBias), true
	case "BiasDataTypeWhiteList":
		return g.Bias == 0 || lists(string(g.BiasType)), true
	case "BiasSrcWhiteList":
		return g.Bias == 0 || lists(t.BiasSource()), true
	case "UseScaleAlphaVec":
		return g.AlphaVector == 0 || is(t.UseAlphaVector), true
	case "UseScaleAB":
		return g.ScaleA|g.ScaleB == 0 || is(t.UseScaleAB), true
	case "UseScaleCD":
		return g.ScaleC|g.ScaleD == 0 || is(true), true
	case "Activation":
		return g.Activation == "" || is(t.Activation), true
	case "ActivationEnumWhiteList":
		return g.Activation == "" || lists(string(g.Activation)), true
	case "ActivationComputeType":
		return g.Activation == "" || is(string(t.ActivationCompute)), true
	case "ActivationNoGuard":
		return g.Activation == "" || is(t.ActivationNoGuard), true
	case "DeterministicMode", "SwizzleTensorA", "SwizzleTensorB":
		return is(false), true
	case "Sparse":
		return is(0), true
	}
	return false, false
}

func (q question) overridesGSU() bool { return q.call.Settings.GSU != q.Mapping.GSU }

// slices returns the caller's GSU if it gave one, and else the predicate's own.
func (q question) slices(own int) int {
	if q.overridesGSU() {
		return q.call.Settings.GSU
	}
	return max(1, own)
}

func (q question) tiles(mt0, mt1 int) int {
	return ceilDiv(q.g.M, max(1, mt0)) * ceilDiv(q.g.N, max(1, mt1)) * q.g.Batch
}

func multiple(n, of int) bool { return of > 0 && n%of == 0 }

const bufferLimit = 1 << 32

var sizeRules = map[string]struct {
	values int
	passes func(q question, v []int) bool
}{
	"Free0SizeMultiple":               {1, func(q question, v []int) bool { return multiple(q.g.M, v[0]) }},
	"Free1SizeMultiple":               {1, func(q question, v []int) bool { return multiple(q.g.N, v[0]) }},
	"BoundSizeMultiple":               {1, func(q question, v []int) bool { return multiple(q.g.K, v[0]) }},
	"LeadingFree0SizesGreaterOrEqual": {1, func(q question, v []int) bool { return q.g.M >= v[0] }},
	"LeadingFree1SizesGreaterOrEqual": {1, func(q question, v []int) bool {
		return q.g.N >= v[0] || q.g.N == 0 && q.Type.Grouped
	}},
	"GlobalSplitUCheckMinK": {2, func(q question, v []int) bool {
		return q.slices(v[1]) == 1 || q.g.K >= v[0]*q.slices(v[1])
	}},
	"WorkgroupNumberCheck": {3, func(q question, v []int) bool { return q.tiles(v[0], v[1])*q.slices(v[2]) <= 1<<24 }},
	"SynchronizerSizeCheck": {6, func(q question, v []int) bool {
		return q.slices(v[5]) == 1 || q.tiles(v[0], v[1])*v[2]*v[3]*v[4] <= countersPerGEMM && len(q.call.GEMMs) <= maxGroup
	}},
	"WorkgroupMappingXCCCheck": {2, func(q question, v []int) bool {
		xcc, group := v[0], v[1]
		if set := q.call.Settings; set.XCC != q.Mapping.XCC || set.XCCGroup != q.Mapping.XCCGroup {
			xcc, group = set.XCC, set.XCCGroup
		}
		if group == -1 {
			group = q.call.ComputeUnits
		}
		return xcc&(xcc-1) == 0 && multiple(group, xcc)
	}},
	"BufferLoadOffsetLimitCheck": {4, func(q question, v []int) bool {
		return (q.g.A.LD*v[0]+v[1])*q.Type.A.Format().Size < bufferLimit && (q.g.B.LD*v[2]+v[3])*q.Type.B.Format().Size < bufferLimit
	}},
	"BufferLoadOffsetLimitCheck_Beta": {1, func(q question, v []int) bool {
		return q.g.Beta == 0 || q.g.C.LD*v[0]*q.Type.C.Format().Size < bufferLimit
	}},
	"BufferStoreOffsetLimitCheck": {1, func(q question, v []int) bool {
		return q.g.D.LD*v[0]*q.Type.D.Format().Size < bufferLimit
	}},
}
