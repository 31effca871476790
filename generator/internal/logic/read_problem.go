package logic

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// problemDraft is a problem type as written: it has fields for the keys that only feed others.
type problemDraft struct {
	ProblemType
	OperationType              string
	MacDataTypeA, MacDataTypeB DataType
	Batched, Activation        bool

	given       map[string]*yaml.Node
	unsupported string
}

var problemSchema = newSchema[problemDraft](ProblemParameters)

// maxProblemTypes is the most that one file may fork.
const maxProblemTypes = 1024

// addGroups reads a problem type, or a list of them, and gives the file a group for each.
// A list in place of a key's single value forks the problem type. It returns the groups' places.
func (r *reader) addGroups(n *yaml.Node) (groups []int, batched bool) {
	mappings := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode && len(n.Content) > 0 {
		mappings, _ = r.List(n, "ProblemType")
	}
	batched = true
	for _, mapping := range mappings {
		for _, forked := range r.forkProblemType(mapping) {
			draft, ok := r.problemType(forked)
			if !ok {
				break
			}
			batched = batched && draft.Batched
			group := slices.IndexFunc(r.file.Groups, func(g Group) bool {
				return g.Unsupported == draft.unsupported && reflect.DeepEqual(g.Problem, draft.ProblemType)
			})
			if group < 0 {
				group = len(r.file.Groups)
				r.file.Groups = append(r.file.Groups, Group{Places: placesOf(forked, draft.given, problemSchema()), Problem: draft.ProblemType, Unsupported: draft.unsupported})
			}
			if len(r.file.Groups) > maxProblemTypes {
				r.Errorf(mapping, "the file has more than %d problem types, which is the limit", maxProblemTypes)
				return nil, batched
			}
			if !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
	}
	return groups, batched
}

func (r *reader) forkProblemType(n *yaml.Node) []*yaml.Node {
	fields, ok := r.Fields(n, "ProblemType")
	if !ok {
		return nil
	}
	// The order of groups must not depend on the order of keys.
	slices.SortStableFunc(fields, func(a, b yamldoc.Field) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	forks := []*yaml.Node{{Kind: yaml.MappingNode, Line: n.Line, Column: n.Column}}
	for _, f := range fields {
		values := []*yaml.Node{f.Value}
		if p := problemSchema().byKey[f.Key.Value]; p != nil && p.Class == Honoured && p.Key != "BiasDataTypeList" &&
			f.Value.Kind == yaml.SequenceNode && len(f.Value.Content) > 0 {
			values = f.Value.Content
		}
		if len(forks)*len(values) > maxProblemTypes {
			r.Errorf(f.Value, "the problem type forks more than %d ways, which is the limit", maxProblemTypes)
			return nil
		}
		var next []*yaml.Node
		for _, fork := range forks {
			for i, value := range values {
				branch := *fork
				if i > 0 {
					branch.Content = slices.Clone(fork.Content)
				}
				branch.Content = append(branch.Content, f.Key, value)
				next = append(next, &branch)
			}
		}
		forks = next
	}
	return forks
}

// problemType reads and completes a problem type.
func (r *reader) problemType(n *yaml.Node) (problemDraft, bool) {
	var d problemDraft
	before := r.Errors()
	fields, ok := r.Fields(n, "ProblemType")
	if !ok {
		return d, false
	}
	schema := problemSchema()
	r.setDefaults(schema, &d)
	d.given = map[string]*yaml.Node{}
	for _, f := range fields {
		switch p := schema.byKey[f.Key.Value]; {
		case p == nil && yamldoc.IsOff(f.Value):
			r.UnknownKey(f.Key, schema.keys)
		case p == nil:
			r.refuseUnknown(&d, f.Key)
		case strings.Contains(p.Key, "DataType") && p.Class != Derived && blockTypes[strings.ToLower(f.Value.Value)] != "":
			r.refuse(&d.unsupported, f.Value, "%s: %s is not supported (MX types)", p.Key, blockTypes[strings.ToLower(f.Value.Value)])
			d.given[p.Key] = f.Value
		case p.Class != Derived && !yamldoc.IsNull(f.Value):
			r.checkSupport(&d.unsupported, p, f.Value)
			r.assign(p, &d, f.Value)
			d.given[p.Key] = f.Value
		}
	}
	if d.OperationType != "GEMM" && r.Errors() == before {
		r.refuse(&d.unsupported, d.given["OperationType"], "OperationType: %s is not supported (convolutions and general contractions)", d.OperationType)
	}
	if d.given["DataType"] == nil {
		r.Errorf(n, "ProblemType has no DataType")
	}
	if r.Errors() == before {
		r.completeTypes(&d)
		r.completeEpilogue(&d)
		r.warnOfIdleKeys(&d)
		if r.isClassic() {
			r.settleClassicProblem(&d, fields)
		}
	}
	return d, r.Errors() == before
}

// refuseUnknown takes a key that is near a known one for a slip, which is never skipped, and any other for a newer feature.
func (r *reader) refuseUnknown(d *problemDraft, key *yaml.Node) {
	text := fmt.Sprintf("unknown problem type key %s is switched on and could change the result", yamldoc.Describe(key))
	if nearest := yamldoc.Suggest(key.Value, problemSchema().keys); nearest != "" {
		r.Errorf(key, "%s%s", text, nearest)
	} else {
		r.refuse(&d.unsupported, key, "%s", text)
	}
}

func (r *reader) completeTypes(d *problemDraft) {
	given := d.given
	inherit := func(key string, field *DataType, from DataType) {
		if given[key] == nil {
			*field = from
		}
	}
	if !d.DataType.IsComplex() { // a real number is its own conjugate
		d.ComplexConjugateA, d.ComplexConjugateB = false, false
	}
	d.Fp16AltImpl = d.Fp16AltImpl || r.altImpl
	d.Fp16AltImplRound = d.Fp16AltImpl && (d.Fp16AltImplRound || r.altImplRound)
	a, b := d.DataType.Split()
	inherit("MacDataTypeA", &d.MacDataTypeA, a)
	inherit("MacDataTypeB", &d.MacDataTypeB, b)
	a, _ = d.MacDataTypeA.Split()
	_, b = d.MacDataTypeB.Split()
	if joined, ok := Join(a, b); ok {
		d.DataType = joined
	} else {
		r.refuse(&d.unsupported, given["DataType"], "multiplying %s by %s is not supported (MacDataTypeA, MacDataTypeB)", a, b)
	}
	inherit("DataTypeA", &d.DataTypeA, a)
	inherit("DataTypeB", &d.DataTypeB, b)
	d.DataTypeA, _ = d.DataTypeA.Split()
	_, d.DataTypeB = d.DataTypeB.Split()
	inherit("DestDataType", &d.DestDataType, d.DataType)
	inherit("DataTypeE", &d.DataTypeE, d.DestDataType)
	inherit("ComputeDataType", &d.ComputeDataType, d.DestDataType)
	if d.HighPrecisionAccumulate && d.ComputeDataType.Bytes() < 4 {
		d.ComputeDataType = Float
		if d.DataType.IsInteger() {
			d.ComputeDataType = Int32
		}
	}
	if given["HighPrecisionAccumulate"] == nil {
		d.HighPrecisionAccumulate = d.ComputeDataType.Bytes() > d.DataType.Bytes()
	}
	inherit("DataTypeAmaxD", &d.DataTypeAmaxD, d.ComputeDataType)
	inherit("ActivationComputeDataType", &d.ActivationComputeDataType, d.ComputeDataType)
	if d.F32XdlMathOp != Float && d.F32XdlMathOp != XFloat32 {
		r.Errorf(given["F32XdlMathOp"], "F32XdlMathOp must be Float or XFloat32, not %s", d.F32XdlMathOp)
	}
}

func (r *reader) completeEpilogue(d *problemDraft) {
	given := d.given
	switch {
	case given["ActivationType"] == nil && d.Activation:
		d.ActivationType = ActivationCommon
	case given["ActivationType"] == nil:
		d.ActivationType = ActivationNone
	case given["Activation"] != nil && d.Activation != d.HasActivation():
		r.Errorf(given["Activation"], "Activation: %t contradicts ActivationType: %s", d.Activation, d.ActivationType)
	}
	d.UseE = d.UseE || d.Gradient && d.HasActivation()
	d.ActivationNoGuard = d.ActivationNoGuard && d.Gradient && d.HasActivation()
	if !d.Gradient {
		d.BiasSrc = "D"
	}
	d.BetaOnlyUseBias = d.UseBias != 0 && d.ComputeDataType == d.DestDataType
	switch {
	case d.UseBias == 0:
		d.BiasDataTypeList = nil
	case len(d.BiasDataTypeList) == 0:
		d.BiasDataTypeList = slices.DeleteFunc([]DataType{d.DataType, d.DestDataType, d.ComputeDataType},
			func(t DataType) bool { return t.Bytes() == 1 })
	}
	slices.Sort(d.BiasDataTypeList)
	d.BiasDataTypeList = slices.Compact(d.BiasDataTypeList)
}

// classicTypes continues classic Tensile's numbering where it parts from TensileLite's, after Int8.
var classicTypes = []DataType{XFloat32, Float8FNUZ, BFloat8FNUZ, Float8BFloat8FNUZ, BFloat8Float8FNUZ}

// dataType reads a type. Before version 5 there was one set of 8-bit floats, which meant the GPU's own.
func (r *reader) dataType(n *yaml.Node, name string) DataType {
	t := r.spelledType(n, name)
	_, isNumber := yamldoc.Number(n)
	switch isFNUZ := t.Format().IsFNUZ(); {
	case !r.predates5():
	case r.processor().HasOCPFloat8 && isFNUZ && isNumber, !r.processor().HasOCPFloat8 && !isFNUZ && !isNumber:
		return t.OtherFloat8()
	}
	return t
}

// spelledType reads a type's number, letter or name.
func (r *reader) spelledType(n *yaml.Node, name string) DataType {
	if _, isNumber := yamldoc.Number(n); isNumber {
		last := len(dataTypes) - 1
		if r.isClassic() {
			last = int(Int8) + len(classicTypes)
		}
		number, _ := r.Int(n, name, 0, last)
		if r.isClassic() && number > int(Int8) {
			return classicTypes[number-int(Int8)-1]
		}
		return DataType(number)
	}
	text := strings.TrimSpace(n.Value)
	if strings.EqualFold(text, "single") {
		return Float
	}
	var letters []string
	for t := range DataType(len(dataTypes)) {
		if strings.EqualFold(text, t.Letter()) || strings.EqualFold(text, t.String()) {
			return t
		}
		letters = append(letters, t.Letter())
	}
	r.Errorf(n, "%s must be a type's number or one of %s, not %s", name, strings.Join(letters, ", "), yamldoc.Describe(n))
	return Float
}

// differences lists the fields in which a solution's problem type differs from its file's.
func differences(own, file *ProblemType) []string {
	var found []string
	a, b := reflect.ValueOf(own).Elem(), reflect.ValueOf(file).Elem()
	for i := range a.NumField() {
		if x, y := a.Field(i).Interface(), b.Field(i).Interface(); !reflect.DeepEqual(x, y) {
			found = append(found, fmt.Sprintf("%s is %v here and %v there", a.Type().Field(i).Name, x, y))
		}
	}
	return found
}
