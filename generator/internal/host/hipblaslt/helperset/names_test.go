package helperset_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host/hipblaslt/helperset"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/internal/testenv"
)

// respelt lists what hipBLASLt 7.1.1 spells differently from the generator of October 2024, which knew only
// the FNUZ 8-bit floats and gave them the letters that now mean the OCP ones.
var respelt = map[string]string{
	"Cijk_SF8_": "Cijk_SF8N_",
	"Cijk_SB8_": "Cijk_SB8N_",
}

type nameLists struct{ Conversion, BetaOnly, Reduction, ActivationEnum, ActivationFunction []string }

func names(p *logic.ProblemType, s *logic.Solution) nameLists {
	of := func(family helper.Family) []string {
		return append([]string{}, namesOf(slices.DeleteFunc(helperset.Listed(layout, p, s), func(h *helper.Kernel) bool { return h.Family != family }))...)
	}
	return nameLists{of(helper.Conversion), of(helper.BetaOnly), of(helper.Reduction), of(helper.ActivationEnum), of(helper.ActivationFunction)}
}

type recordedNames struct {
	File      string
	Solutions []struct {
		Position  int
		HelperSet int `json:"helper_set"`
	}
	HelperSets    []map[string][]string `json:"helper_sets"`
	HelperSymbols map[string][]string   `json:"helper_symbols"`
}

func TestNamesMatchAMDsGenerator(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "expected/names"), "*.json"))
	testenv.Must(t, err)
	used := map[string]bool{}
	respell := func(names []string) []string {
		names = append([]string{}, names...)
		for old, current := range respelt {
			for i, name := range names {
				if rest, found := strings.CutPrefix(name, old); found {
					names[i], used[old] = current+rest, true
				}
			}
		}
		return names
	}
	var library []*helper.Kernel
	files, solutions := 0, 0
	for _, path := range paths {
		if name := filepath.Base(path); !strings.HasPrefix(name, "bench__") && !strings.HasPrefix(name, "hipblaslt__gfx942__") {
			continue
		}
		data, err := os.ReadFile(path)
		testenv.Must(t, err)
		var recorded recordedNames
		testenv.Must(t, json.Unmarshal(data, &recorded))
		file, err := logic.Read(testenv.Data(t, recorded.File), logic.Options{})
		testenv.Must(t, err)
		group := file.Groups[0]
		if len(group.Solutions) != len(recorded.Solutions) {
			t.Fatalf("%s: read %d solutions of %d: %v", recorded.File, len(group.Solutions), len(recorded.Solutions), file.Diagnostics.Err())
		}
		files++
		for i := range group.Solutions {
			solutions++
			s, set := &group.Solutions[i], recorded.HelperSets[recorded.Solutions[i].HelperSet]
			want := nameLists{
				Conversion: respell(set["conversion"]), BetaOnly: respell(set["beta_only"]), Reduction: respell(set["reduction"]),
				ActivationEnum: respell(set["activation_enum_header"]), ActivationFunction: respell(set["activation_function"]),
			}
			if diff := cmp.Diff(want, names(&group.Problem, s)); diff != "" {
				t.Fatalf("%s: solution %d (-AMD +ours):\n%s", recorded.File, i, diff)
			}
			library = slices.Concat(library, helperset.Launched(layout, &group.Problem, abi.AccumulateMultipleBuffer), helperset.Listed(layout, &group.Problem, s))
		}
		library, err = unique(library)
		testenv.Must(t, err)
		defined := map[string]bool{}
		for _, h := range library {
			for _, symbol := range h.Symbols {
				defined[symbol] = true
			}
		}
		for _, symbols := range recorded.HelperSymbols {
			for _, symbol := range respell(symbols) {
				// AMD gives every kernel a grouped twin; the host asks only for those of grouped conversions.
				asked := !strings.Contains(symbol, "_GG") || group.Problem.GroupedGemm && strings.Contains(symbol, "_PostGSU")
				if asked && !defined[symbol] {
					t.Errorf("%s: no helper defines %s", recorded.File, symbol)
				}
			}
		}
	}
	if len(used) != len(respelt) {
		t.Errorf("of the changed spellings %v, only %v were met", respelt, used)
	}
	t.Logf("%d solutions in %d files need %d helpers", solutions, files, len(library))
}

func namesOf(helpers []*helper.Kernel) []string {
	var names []string
	for _, h := range helpers {
		names = append(names, h.Name)
	}
	return names
}

func TestListedOrder(t *testing.T) {
	p := problem(f64, f64, options{ComputeDataType: f64, Gradient: true, UseBias: 1, BiasDataTypeList: types(f64),
		UseE: true, DataTypeE: f64, ActivationType: all, ActivationComputeDataType: f64, ActivationNoGuard: true})
	want := []string{
		"Cijk_D_GA",
		"Cijk_DD_GradD_ADng_PostGSU16_VW1", "Cijk_DD_DBiasD_BiasSrcD_GradD_ADng_PostGSU16_VW1",
		"Cijk_DD_GradD_ADng_PostGSU16_VW2", "Cijk_DD_DBiasD_BiasSrcD_GradD_ADng_PostGSU16_VW2",
		"Dijk_DD_Reduction",
		"TensileGradientActivationNG_D_All",
		"TensileGradientActivationEnum_D",
	}
	got := namesOf(helperset.Listed(layout, &p, &logic.Solution{GlobalSplitU: 2, GlobalSplitUAlgorithm: logic.MultipleBuffer}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestListedConditions(t *testing.T) {
	const multiple, single, fused = logic.MultipleBuffer, logic.SingleBuffer, logic.MultipleBufferSingleKernel
	for _, c := range []struct {
		dest                 logic.DataType
		solution             logic.Solution
		conversion, betaOnly string // the first name, if any
	}{
		{h, logic.Solution{GlobalSplitU: 1, GlobalSplitUAlgorithm: multiple}, "Cijk_SH_PostGSU16_VW1", ""},
		{h, logic.Solution{GlobalSplitU: -1, GlobalSplitUAlgorithm: multiple}, "Cijk_SH_PostGSU16_VW1", "Cijk_H_GA"},
		{h, logic.Solution{GlobalSplitU: 2, GlobalSplitUAlgorithm: single}, "Cijk_SH_PostGSU1_VW1", "Cijk_H_GA"},
		{f32, logic.Solution{GlobalSplitU: 2, GlobalSplitUAlgorithm: single}, "Cijk_SS_PostGSU1_VW1", "Cijk_S"},
		{h, logic.Solution{GlobalSplitU: 2, GlobalSplitUAlgorithm: fused}, "", "Cijk_H_GA"},
		{h, logic.Solution{GlobalSplitU: 1, GlobalSplitUAlgorithm: fused, AdaptiveGemmGSUA: true}, "Cijk_SH_PostGSU16_VW1", ""},
		{f32, logic.Solution{StreamK: 3, GlobalSplitUAlgorithm: multiple}, "Cijk_SS_PostGSU16_VW1", ""},
		{f32, logic.Solution{StreamK: 1, StreamKAtomic: true, GlobalSplitUAlgorithm: multiple}, "Cijk_SS_PostGSU16_VW1", "Cijk_S"},
	} {
		p := problem(h, c.dest, options{})
		names := names(&p, &c.solution)
		if conversion, betaOnly := append(names.Conversion, "")[0], append(names.BetaOnly, "")[0]; conversion != c.conversion || betaOnly != c.betaOnly {
			t.Errorf("got %q and %q, want %q and %q", conversion, betaOnly, c.conversion, c.betaOnly)
		}
	}
}

func TestWideTypesHaveNarrowerLoads(t *testing.T) {
	for input, want := range map[logic.DataType]int{f32: 3, f64: 2, logic.ComplexDouble: 1} {
		p := problem(input, input, options{})
		if got := names(&p, &logic.Solution{GlobalSplitUAlgorithm: logic.MultipleBuffer}).Conversion; len(got) != want {
			t.Errorf("%s has %v, want %d widths", input, got, want)
		}
	}
}

func TestOneNameWithTwoBodiesIsRefused(t *testing.T) {
	whole, scaled := problem(i8, i8, options{ComputeDataType: i32}), problem(i8, i8, options{ComputeDataType: f32})
	mode := abi.AccumulateMultipleBuffer
	_, err := unique(slices.Concat(needed(&whole, unsplit, mode), needed(&scaled, unsplit, mode)))
	if err == nil || !strings.Contains(err.Error(), "Cijk_II8_PostGSU16_VW1") || !strings.Contains(err.Error(), "ComputeDataType") {
		t.Errorf("got %v, want the name and the option", err)
	}
}

func TestKernelsThatAreNeverLaunchedDoNotClash(t *testing.T) {
	problems := []logic.ProblemType{problem(i8, i8, options{ComputeDataType: i32}), problem(i8, i8, options{}), problem(h, h, options{ComputeDataType: h}), problem(h, h, options{})}
	for i := range 32 {
		bias, alphaVector := i%4, i/4%4
		problems = append(problems, problem(f32, f32, options{UseBias: bias, BetaOnlyUseBias: bias != 0, BiasDataTypeList: types(f32),
			UseScaleAlphaVec: alphaVector, UseScaleCD: i >= 16}))
	}
	var helpers []*helper.Kernel
	for _, p := range problems {
		for _, algorithm := range []string{logic.SingleBuffer, logic.MultipleBuffer} {
			helpers = append(helpers, helperset.Listed(layout, &p, &logic.Solution{GlobalSplitU: 2, GlobalSplitUAlgorithm: algorithm})...)
		}
	}
	helpers, err := unique(slices.DeleteFunc(helpers, func(h *helper.Kernel) bool { return h.Family != helper.BetaOnly }))
	if names := namesOf(helpers); err != nil || !slices.Contains(names, "Cijk_I8_GA") || !slices.Contains(names, "Cijk_S_BiasS_FDN") {
		t.Errorf("got %v, %v", names, err)
	}
}

func TestSourceSurvivesJSON(t *testing.T) {
	var helpers, decoded []*helper.Kernel
	for _, c := range conversionCases {
		helpers = append(helpers, needed(&c.problem, unsplit, abi.AccumulateMultipleBuffer)...)
	}
	data, err := json.Marshal(helpers)
	testenv.Must(t, err)
	testenv.Must(t, json.Unmarshal(data, &decoded))
	want, err := source(helpers)
	testenv.Must(t, err)
	got, err := source(decoded)
	testenv.Must(t, err)
	if got != want || want == "" {
		t.Error("the text differs")
	}
}
