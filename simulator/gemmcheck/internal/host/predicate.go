package host

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// A Predicate is a condition under which the host may pick a solution.
type Predicate struct {
	Type string
	// Index says which size or stride it is about.
	Index int
	// Children are the operands of And, Or, Not and AMDGPU.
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

// fieldsOf lists, for each predicate whose value is a map, the keys in order and their defaults.
var fieldsOf = map[string][]struct {
	key    string
	absent any
}{
	"BufferLoadOffsetLimitCheck": {{key: "DUorMT0"}, {key: "ShiftPtrElemA"}, {key: "DUorMT1"}, {key: "ShiftPtrElemB"}},
	"SizeInRange":                {{"min", 0}, {"max", math.MaxInt}},
}

func newPredicate(node map[string]any) Predicate {
	var p Predicate
	p.Type, _ = node["type"].(string)
	p.Index, _ = plainValue(node["index"]).(int)
	list, isList := node["value"].([]any)
	if fields, ok := node["value"].(map[string]any); ok && fieldsOf[p.Type] != nil {
		for _, f := range fieldsOf[p.Type] {
			value, present := fields[f.key]
			if !present {
				value = f.absent
			}
			list = append(list, value)
		}
	} else if !isList && node["value"] != nil {
		list = []any{node["value"]}
	}
	for _, item := range list {
		if child, ok := item.(map[string]any); ok {
			p.Children = append(p.Children, newPredicate(child))
		} else {
			p.Values = append(p.Values, plainValue(item))
		}
	}
	return p
}

// plainValue turns an integer of any type into an int, or the greatest int.
func plainValue(item any) any {
	switch value := reflect.ValueOf(item); {
	case value.CanInt():
		return int(value.Int())
	case value.CanUint():
		return int(min(value.Uint(), math.MaxInt))
	}
	return item
}

func (p *Predicate) String() string {
	switch {
	case len(p.Children) > 0:
		children := make([]string, len(p.Children))
		for i := range children {
			children[i] = p.Children[i].String()
		}
		return p.Type + "(" + strings.Join(children, ", ") + ")"
	case sizeRules[p.Type].indices > 0:
		return fmt.Sprintf("%s %v at index %d", p.Type, p.Values, p.Index)
	}
	return fmt.Sprint(p.Type, " ", p.Values)
}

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

// Required is Find for a predicate that must hold whenever the tree does. One among alternatives need not.
func (p *Predicate) Required(typ string) *Predicate {
	if p.Type == typ {
		return p
	}
	for i := 0; (p.Type == "And" || p.Type == "AMDGPU") && i < len(p.Children); i++ {
		if found := p.Children[i].Required(typ); found != nil {
			return found
		}
	}
	return nil
}

// IsAboutK reports whether the predicate reads the length of the sum.
func (p *Predicate) IsAboutK() bool {
	return p.Type == "GlobalSplitUCheckMinK" || p.Type == "BoundSizeMultiple" || sizeRules[p.Type].indices == 4 && p.Index == 3
}

// Unit returns the 1 or -1 that an AlphaValue or a BetaValue wants.
func (p *Predicate) Unit() float64 {
	if slices.Contains(p.Values, "-1") {
		return -1
	}
	return 1
}

// Refusal returns the first of the solution's predicates that keeps it from a GEMM of the call,
// with that GEMM's position, or nil if the host may pick it.
func (s *Solution) Refusal(c *Call) (*Predicate, int, error) {
	for i := range c.GEMMs {
		if p, err := (question{s, c, s.asked(&c.GEMMs[i])}).refusal(&s.ProblemPredicate); p != nil || err != nil {
			return p, i, err
		}
	}
	limits := s.TaskPredicate.Find("LaunchLimits")
	if limits != nil && s.Mapping.StreamK == 0 && float64(s.Tiles(c.GEMMs[0].Size))*float64(s.threads()) > math.MaxUint32 {
		return limits, 0, nil
	}
	return nil, 0, nil
}

// A question asks whether a solution may serve one GEMM. The GEMM is of the solution's problem type.
type question struct {
	*Solution
	call *Call
	g    *GEMM
}

// refusal returns p if it fails or, for an And, the first part of it that does.
func (q question) refusal(p *Predicate) (*Predicate, error) {
	var refusals []*Predicate
	for i := range p.Children {
		refused, err := q.refusal(&p.Children[i])
		if err != nil {
			return nil, err
		} else if refused != nil {
			refusals = append(refusals, refused)
		}
	}
	passes, known := q.featurePasses(p)
	var err error
	switch {
	case p.Type == "And" && len(refusals) > 0:
		return refusals[0], nil
	case p.Type == "And":
		passes = true
	case p.Type == "Or":
		passes = len(refusals) < len(p.Children)
	case p.Type == "Not":
		passes = len(refusals) > 0
	case !known:
		passes, err = q.sizePasses(p)
	}
	if passes || err != nil {
		return nil, err
	}
	return p, nil
}

func (q question) sizePasses(p *Predicate) (bool, error) {
	rule, ok := q.Release().ownRules[p.Type]
	if !ok {
		rule, ok = sizeRules[p.Type]
	}
	if !ok {
		return false, fmt.Errorf("unknown predicate %q", p.Type)
	}
	var v []int
	for _, value := range p.Values {
		if n, ok := value.(int); ok {
			v = append(v, n)
		}
	}
	switch {
	case len(v) != rule.values || len(v) != len(p.Values):
		return false, fmt.Errorf("predicate %v needs %d integers", p, rule.values)
	case rule.indices > 0 && (p.Index < 0 || p.Index >= rule.indices):
		return false, fmt.Errorf("predicate %v needs an index below %d", p, rule.indices)
	}
	return rule.passes(q, p.Index, v), nil
}

func (q question) featurePasses(p *Predicate) (passes, known bool) {
	t, g := &q.Type, q.g
	is := func(values ...any) bool { return slices.Equal(p.Values, values) }
	isUnit := func(x complex128) bool { return (x == 1 || x == -1) && is(fmt.Sprint(real(x))) }
	lists := func(value any) bool { return slices.Contains(p.Values, value) }
	switch p.Type {
	case "TruePred", "KernelLanguageCompatible", "SupportDeviceUserArguments", "EqualityMatching", "FreeSizeMatching", "RangeMatching",
		"GridBasedMatching", "PredictionMatching", "DataTypeMXSA", "DataTypeMXSB", "GateResidualDataTypeWhiteList", "FusedA2ATileDivisible",
		"ArithmeticUnitCompatible", "PersistentKernelCheck":
		return true, true
	case "FalsePred":
		return false, true
	case "BetaZero":
		return g.ComplexBeta() == 0, true
	case "BetaOne":
		return g.ComplexBeta() == 1, true
	case "AlphaValue":
		return is("Any") || isUnit(g.passedAlpha()), true
	case "BetaValue":
		return is("Any") || isUnit(g.ComplexBeta()), true
	case "CEqualsD":
		return g.InPlace, true
	case "AIGreaterThanEqual", "AILessThanEqual":
		// These steer the choice by speed, and would rule out every size that is small enough to simulate.
		return true, true
	case "OperationIdentifierEqual":
		return is(t.Operation), true
	case "TypesEqual":
		inputs := [][]any{nil, {string(t.ComputeInput)}, {string(t.InputA), string(t.InputB)}}[q.Release().inputTypes]
		return is(append([]any{string(t.A), string(t.B), string(t.C), string(t.D)}, inputs...)...), true
	case "Fp16AltImpl":
		return t.AltHalf, true
	case "Fp16AltImplRound":
		return t.AltRounds, true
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
		return g.Activation == "" || is(t.Activation) && !is("None"), true
	case "ActivationEnumWhiteList":
		return g.Activation == "" || lists(string(g.Activation)), true
	case "ActivationComputeType":
		return g.Activation == "" || is(string(t.ActivationCompute)), true
	case "ActivationNoGuard":
		return g.Activation == "" || is(t.ActivationNoGuard), true
	case "DeterministicMode":
		return is(false), true
	case "SwizzleTensorA":
		return is(t.SwizzleA), true
	case "SwizzleTensorB":
		return is(t.SwizzleB), true
	case "UseGateResidual", "FusedGemmA2A", "StochasticRounding":
		return is(false), true
	case "Sparse", "MXBlockA", "MXBlockB":
		return is(0), true
	}
	return false, false
}
