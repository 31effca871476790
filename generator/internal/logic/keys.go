package logic

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/yamldoc"
)

// Keys is a problem type or a solution as a keyed file would have it: each value is a scalar or a flat list, in YAML.
type Keys map[string]string

// Set spells a value and stores it.
func (k Keys) Set(name string, value any) { k[name] = spell(reflect.ValueOf(value)) }

func spell(value reflect.Value) string {
	switch {
	case value.Type() == reflect.TypeFor[DataType]():
		return DataType(value.Int()).Letter()
	case value.Kind() != reflect.Array && value.Kind() != reflect.Slice:
		return fmt.Sprint(value)
	}
	items := make([]string, value.Len())
	for i := range items {
		items[i] = spell(value.Index(i))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// String is a flow mapping, in the order of docs/parameters.md.
func (k Keys) String() string {
	place := func(name string) int {
		return slices.Index(problemSchema().keys, name) + slices.Index(solutionSchema().keys, name)
	}
	var pairs []string
	for _, name := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(k))), func(a, b string) int { return place(a) - place(b) }) {
		pairs = append(pairs, name+": "+k[name])
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func (k Keys) node() *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(k)) {
		n.Content = append(n.Content, literal(name), literal(k[name]))
	}
	return n
}

func newKeyReader() *reader { return &reader{Doc: &yamldoc.Doc{}, file: &File{}} }

func (r *reader) firstFault() error {
	for _, d := range r.Diagnostics {
		if !d.Warning {
			return refusal.Unsupported("%s", d.Text)
		}
	}
	return nil
}

// Problem completes the keys of a problem type.
func (k Keys) Problem() (ProblemType, error) {
	r := newKeyReader()
	d, _ := r.problemType(k.node())
	return d.ProblemType, r.firstFault()
}

var plainSolution = sync.OnceValue(func() solutionDraft { return newKeyReader().defaultSolution() })

// Solution completes the keys of a solution.
func (k Keys) Solution(p *ProblemType, wavefrontSize int) (Solution, error) {
	plain := plainSolution()
	d := plain.clone()
	return k.layOver(&d, p, wavefrontSize)
}

// layOver sets the keys that a draft does not have yet, and gives the solution that follows.
func (k Keys) layOver(d *solutionDraft, p *ProblemType, wavefrontSize int) (Solution, error) {
	r := newKeyReader()
	for name, value := range k {
		if d.given[name] == nil {
			r.set(d, yamldoc.Field{Key: literal(name), Value: literal(value)})
		}
	}
	if err := r.firstFault(); err != nil {
		return Solution{}, err
	}
	settled := *d
	return settled.deriveOrRefuse(p, wavefrontSize)
}

// keyField is a key, and the place of its field in a struct.
type keyField struct {
	name  string
	index []int
}

// fieldsOf finds T's field for each of the keys in a text.
func fieldsOf[T any](keys string) (fields []keyField) {
	for name := range strings.FieldsSeq(keys) {
		field, _ := reflect.TypeFor[T]().FieldByName(fieldName(name))
		fields = append(fields, keyField{name, field.Index})
	}
	return fields
}

// addDiffering adds the fields in which want differs from what the keys give so far.
func (k Keys) addDiffering(want, got any, fields []keyField) {
	for _, field := range fields {
		a, b := reflect.ValueOf(want).Elem().FieldByIndex(field.index), reflect.ValueOf(got).Elem().FieldByIndex(field.index)
		if !reflect.DeepEqual(a.Addr().Interface(), b.Addr().Interface()) { // pointers, which spare a copy
			k[field.name] = spell(a)
		}
	}
}

// In these tables, a key's default depends only on the keys of earlier rows.
var (
	problemKeyRounds = [][]keyField{
		fieldsOf[ProblemType](`DataTypeA DataTypeB DestDataType F32XdlMathOp StridedBatched GroupedGemm SwizzleTensorA SwizzleTensorB ComplexConjugateA ComplexConjugateB
			Fp16AltImpl Fp16AltImplRound UseBeta UseBias UseScaleAB UseScaleCD UseScaleAlphaVec Gradient OutputAmaxD StochasticRounding ActivationType SupportUserArgs`),
		fieldsOf[ProblemType](`ComputeDataType DataTypeE BiasSrc UseE ActivationNoGuard`),
		fieldsOf[ProblemType](`HighPrecisionAccumulate DataTypeAmaxD ActivationComputeDataType BiasDataTypeList`),
	}
	solutionKeyRounds = [][]keyField{
		fieldsOf[Solution](`AssertFree0ElementMultiple AssertFree1ElementMultiple AssertSummationElementMultiple AssertAIGreaterThanEqual AssertAILessThanEqual
			GlobalSplitU GlobalSplitUAlgorithm GlobalSplitUCoalesced GlobalSplitUWorkGroupMappingRoundRobin StreamK StreamKAtomic StreamKXCCMapping
			WorkGroupMapping WorkGroupMappingXCC WorkGroupMappingXCCGroup StaggerU StaggerUMapping StaggerUStride
			PrefetchGlobalRead PrefetchLocalRead ClusterLocalRead DirectToVgprA DirectToVgprB ConvertAfterDS LocalDotLayout AggressivePerfMode
			WaveSeparateGlobalReadA WaveSeparateGlobalReadB NumLoadsCoalescedA NumLoadsCoalescedB UnrollLoopSwapGlobalReadOrder LDSTrInst StorePriorityOpt StoreRemapVectorWidth
			1LDSBuffer TransposeLDS LdsPadA LdsPadB LdsBlockSizePerPadA LdsBlockSizePerPadB SourceSwap MIArchVgpr
			NonTemporalA NonTemporalB NonTemporalC NonTemporalD NonTemporalE PreloadKernArgs KernelLanguage WavefrontSize`),
		fieldsOf[Solution](`GlobalReadVectorWidthA GlobalReadVectorWidthB LocalReadVectorWidth VectorWidthA VectorWidthB`),
		fieldsOf[Solution](`StoreVectorWidth`),
	}
)

// Keys gives the few keys from which the problem type follows.
func (p *ProblemType) Keys() Keys {
	k := Keys{"DataType": p.DataType.Letter(), "TransposeA": fmt.Sprint(p.TransposeA), "TransposeB": fmt.Sprint(p.TransposeB)}
	for _, fields := range problemKeyRounds {
		got, _ := k.Problem() // the keys come from a valid type, so they cannot be refused
		k.addDiffering(p, &got, fields)
	}
	return k
}

// Keys gives the few keys that rebuild a generated kernel and its launch, on a target with a wave size.
func (s *Solution) Keys(p *ProblemType, wavefrontSize int) Keys {
	k := s.tileKeys()
	k.Set("DepthU", s.DepthU)
	if mode := slices.Index([][2]bool{{false, false}, {true, true}, {true, false}, {false, true}}, [2]bool{s.DirectToLdsA, s.DirectToLdsB}); mode > 0 {
		k.Set("DirectToLds", mode)
	}
	if s.WavefrontSize != wavefrontSize {
		k.Set("WavefrontSize", s.WavefrontSize)
	}
	plain := plainSolution()
	d := plain.clone()
	for _, fields := range solutionKeyRounds {
		got, _ := k.layOver(&d, p, wavefrontSize) // the keys come from a valid solution; what they give so far is all that matters
		k.addDiffering(s, &got, fields)
	}
	return k
}

func (s *Solution) tileKeys() Keys {
	k, mi := Keys{}, s.MatrixInstruction
	if !s.UsesMatrixInstruction() {
		k.Set("WorkGroup", s.WorkGroup)
		k.Set("ThreadTile", s.ThreadTile)
		return k
	}
	k.Set("MatrixInstruction", mi)
	k.Set("MIWaveTile", s.MIWaveTile)
	k.Set("MIWaveGroup", s.MIWaveGroup)
	if s.MatrixInstBM > 1 {
		k.Set("MIBlock", append(mi[:], s.MatrixInstBM, s.MatrixInstBN))
	}
	if s.LocalSplitU > 1 {
		k.Set("LocalSplitU", s.LocalSplitU)
	}
	return k
}
