package logic

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

// parseClean requires text to be read without so much as a warning.
func parseClean(t *testing.T, text string) *File {
	t.Helper()
	file, err := Parse("f", []byte(text), Options{Strict: true})
	if err == nil {
		err = file.Diagnostics.Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func messages(text string, options Options) string {
	file, err := Parse("f", []byte(text), options)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, d := range file.Diagnostics {
		lines = append(lines, d.Error())
	}
	return strings.Join(lines, "\n")
}

func replaced(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("the fixture has no %q", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func TestDefaultsAndDerivedValues(t *testing.T) {
	file := parseClean(t, fixture(t, "keyed.yaml"))
	wantProblem := ProblemType{
		DataType: Half, DataTypeA: Half, DataTypeB: Half, DestDataType: Half, DataTypeE: Half, HighPrecisionAccumulate: true,
		TransposeA: true, StridedBatched: true, UseBeta: true, UseBias: 1, BiasDataTypeList: []DataType{Float, Half}, BiasSrc: "D",
		ActivationType: ActivationCommon, SupportUserArgs: true,
	}
	if diff := cmp.Diff(wantProblem, file.Groups[0].Problem); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Row{{Size: Size{256, 64, 1, 4096}, Position: 1}, {Size: Size{128, 128, 2, 128}}}, file.Table); diff != "" {
		t.Error(diff)
	}
	for i, want := range []string{
		"at {17 5}: tile 64x32x32, group [32 8 1] of 256, loads 8 4, read 8, lanes 2 1, store 2, stagger shift 2",
		"at {21 5}: tile 32x64x64, group [32 4 2] of 256, loads 8 8, read 8, lanes 1 1, store 4, stagger shift 1",
	} {
		s := file.Groups[0].Solutions[i]
		got := fmt.Sprintf("at %v: tile %dx%dx%d, group %v of %d, loads %d %d, read %d, lanes %d %d, store %d, stagger shift %d",
			s.Pos, s.MacroTile0, s.MacroTile1, s.DepthU, s.WorkGroup, s.NumThreads, s.GlobalReadVectorWidthA, s.GlobalReadVectorWidthB,
			s.LocalReadVectorWidth, s.VectorWidthA, s.VectorWidthB, s.StoreVectorWidth, s.StaggerStrideShift(&wantProblem))
		if got != want {
			t.Errorf("solution %d is\n%s; want\n%s", i, got, want)
		}
	}
}

func TestEveryLayoutAndSavingReadsTheSame(t *testing.T) {
	want := parseClean(t, fixture(t, "keyed.yaml"))
	savings := map[string]func(string) string{
		"as it is":     func(s string) string { return s },
		"CRLF and BOM": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"comments":     func(s string) string { return "# a: [\n" + strings.ReplaceAll(s, "\n", "  # why\n\n") },
		"no last EOL":  strings.TrimSpace,
		"UTF-16": func(s string) string {
			encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+s)))
			return string(encoded)
		},
	}
	for _, name := range []string{"keyed.yaml", "keyed.json", "positional.yaml", "positional_defaults.yaml"} {
		for how, save := range savings {
			t.Run(name+"/"+how, func(t *testing.T) {
				if diff := cmp.Diff(want, parseClean(t, save(fixture(t, name))), cmpopts.IgnoreTypes(Places{}, Pos{})); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestMessages(t *testing.T) {
	for _, c := range []struct{ fixture, old, new, want string }{
		{"keyed.yaml", "DepthU: 64", "DepthU: deep", `f:25:13: solution 1: DepthU must be a whole number, not "deep"`},
		{"keyed.yaml", "DepthU: 64", "DepthU: 64.5", `f:25:13: solution 1: DepthU must be a whole number, not "64.5"`},
		{"keyed.yaml", "GlobalSplitU: 4", "GlobalSplitU: 99999", `f:26:19: solution 1: GlobalSplitU must be from -1 to 16383, not "99999"`},
		{"keyed.yaml", "GlobalSplitU: 4", "DepthU: 16", `f:26:5: solution 1: duplicate key "DepthU"; it is first set on line 25`},
		{"keyed.yaml", "GlobalSplitU: 4", "GlobalSplit: 4", `f:26:5: warning: solution 1: unknown key "GlobalSplit"; did you mean GlobalSplitU?`},
		{"keyed.yaml", "GlobalSplitU: 4", "StaggerU: 3", `f:26:15: solution 1: StaggerU must be 0 or a power of two, not 3`},
		{"keyed.yaml", "GlobalSplitU: 4", "PackBatchDims: 1", `f:26:20: solution 1: PackBatchDims: 1 is not supported (packed indices)` + SkipAdvice},
		{"keyed.yaml", "GlobalSplitU: 4", `CustomKernelName: "a\n.text"`, `f:26:23: solution 1: CustomKernelName "a\n.text" is not a symbol: use letters, digits and _`},
		{"keyed.yaml", "GlobalSplitU: 4", "MacroTile0: 128", `f:26:17: warning: solution 1: MacroTile0: 128 is ignored; the instruction, wave tile and wave group make it 32`},
		{"keyed.yaml", "SourceSwap: true", "SourceSwap: 2", `f:20:17: solution 0: SourceSwap must be true or false, not "2"`},
		{"keyed.yaml", "[2, 1]", "[2, 1, 1]", `f:18:17: solution 0: MIWaveTile must have 2 numbers, not 3`},
		{"keyed.yaml", "    MIWaveTile: [2, 1]\n", "", `f:17:24: solution 0: a MatrixInstruction of 4 numbers needs MIWaveTile and MIWaveGroup`},
		{"keyed.yaml", "[2, 2]", "[8, 4]", `f:17:5: solution 0: the workgroup has 2048 threads; it needs a multiple of 64, up to 1024`},
		{"keyed.yaml", "4096], 1]", "4096], 2]", `f:28:26: the table row names solution 2, but the file has 2, counted from 0`},
		{"keyed.yaml", "256, 64, 1,", "256, 64,", `f:28:6: a table row needs M, N, batch and K, and may add 4 leading dimensions; this has 3 numbers`},
		{"keyed.yaml", "UseBias: 1", "UseBiass: 1", `f:11:3: unknown problem type key "UseBiass" is switched on and could change the result; did you mean UseBias?`},
		{"keyed.yaml", "UseBias: 1", "UseRotary: false", `f:11:3: warning: unknown key "UseRotary"`},
		{"keyed.yaml", "UseBias: 1", "Sparse: 1", `f:11:11: Sparse: 1 is not supported (structured sparsity)` + SkipAdvice},
		{"keyed.yaml", "UseBias: 1", "OperationType: TensorContraction", `f:11:18: OperationType: TensorContraction is not supported (convolutions and general contractions)` + SkipAdvice},
		{"keyed.yaml", "UseBias: 1", "ActivationType: none", `f:12:15: Activation: true contradicts ActivationType: none`},
		{"keyed.yaml", "gfx942", "MI300", `f:3:19: the architecture must be a name such as gfx942, not "MI300"`},
		{"keyed.yaml", "5.0.0", "6.1.0", `f:2:25: the file needs Tensile "6.1.0"; versions up to 5 are understood`},
		{"keyed.yaml", "LibraryType: Equality\n", "", `f:2:1: the file has no LibraryType; it is cut short, or is neither logic nor a sweep`},
		{"positional.yaml", "- Equality\n", "", `f:48:3: the file is cut short: item 12 of its list, the library type, is missing`},
		{"positional.yaml", "ProblemType: *problem", "ProblemType: {<<: *problem, TransposeA: 0}", `f:27:18: solution 0: ProblemType differs from the file's: TransposeA is false here and true there`},
		{"sweep.yaml", "[64, 128]", "[64, big]", `f:13:24: DepthU must be a whole number, not "big"`},
		{"sweep.yaml", "[64, 128]", fmt.Sprintf("[%s]\n        - StaggerU: [%[1]s]", strings.Repeat("64, ", 20000)), `f:6:7: the sweep has 1600000000 combinations by here; the limit is 1000000000`},
	} {
		if got := messages(replaced(t, fixture(t, c.fixture), c.old, c.new), Options{}); got != c.want {
			t.Errorf("with %.40q:\n got %s\nwant %s", c.new, got, c.want)
		}
	}
}

func TestAllErrorsComeInOneRun(t *testing.T) {
	text := replaced(t, fixture(t, "keyed.yaml"), "UseBias: 1", "UseBias: 9", "SourceSwap: true", "SourceSwap: x", "DepthU: 64", "DepthU: y", "128], 0]", "128], 5]")
	if got := messages(text, Options{}); strings.Count(got, "\n") != 3 {
		t.Errorf("want four errors, got\n%s", got)
	}
}

func TestEachSolutionsCopyOfTheProblemTypeIsChecked(t *testing.T) {
	text := "ArchitectureName: gfx942\nLibraryType: FreeSize\nProblemType: {DataType: S}\nSolutions:\n"
	for _, dataType := range []string{"S", "S", "D", "D", "S"} {
		text += "  - {WorkGroup: [8, 8, 1], ThreadTile: [2, 2], ProblemType: {DataType: " + dataType + "}}\n"
	}
	got := strings.Split(messages(text, Options{}), "\n")
	if len(got) != 2 || !strings.Contains(got[0], "solution 2: ProblemType differs") || !strings.Contains(got[1], "solution 3: ProblemType differs") {
		t.Errorf("got %q, want errors for solutions 2 and 3", got)
	}
}

func TestStrictMakesAnUnknownKeyAnError(t *testing.T) {
	for _, strict := range []bool{false, true} {
		file, err := Parse("f", []byte(replaced(t, fixture(t, "keyed.yaml"), "SourceSwap", "SourceSwop")), Options{Strict: strict})
		if err != nil || (file.Diagnostics.Err() != nil) != strict {
			t.Errorf("strict is %t: got %v, %v", strict, err, file.Diagnostics)
		}
	}
}

func TestEveryCutOfAPositionalFileIsRefused(t *testing.T) {
	text := strings.TrimSpace(fixture(t, "positional.yaml"))
	for length := range len(text) {
		if file, err := Parse("f", []byte(text[:length]), Options{}); err == nil && file.Diagnostics.Err() == nil {
			t.Errorf("accepted a file that ends in %q", text[max(length-20, 0):length])
		}
	}
}

func TestAFileForAnotherArchitectureIsPassedOver(t *testing.T) {
	text := replaced(t, fixture(t, "keyed.yaml"), "DepthU: 64", "DepthU: deep")
	file, err := Parse("f", []byte(text), Options{Architecture: "gfx90a"})
	if err != nil || file.Architecture != "gfx942" || len(file.Groups)+len(file.Diagnostics) != 0 {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestLaterLibraryTypes(t *testing.T) {
	keyed := fixture(t, "keyed.yaml")
	if file := parseClean(t, replaced(t, keyed, "Equality", "Prediction")); file.LibraryType != "Prediction" || file.Table != nil {
		t.Errorf("Prediction gives %v with %v", file.LibraryType, file.Table)
	}
	file := parseClean(t, replaced(t, keyed, "Equality", "Range", "256, 64, 1, 4096", "1, 256, 1, 64, -1, -1, 1, 99", "128, 128, 2, 128", "257, -1, 1, 8, 1, 1, 1, 9"))
	if got, want := fmt.Sprint(file.LibraryType, " ", file.Table), "Range [{[1 1 -1 1] [256 64 -1 99] 1 0} {[257 1 1 1] [-1 8 1 9] 0 0}]"; got != want {
		t.Errorf("Range gives %s; want %s", got, want)
	}
}

func TestLaterStreamKSpellings(t *testing.T) {
	for keys, want := range map[string]string{"StreamK: 5": "5 []", "TileProcessingStrategy: StreamK": "3 []", "TileProcessingStrategy: None": "0 []"} {
		s := parseClean(t, replaced(t, fixture(t, "keyed.yaml"), "GlobalSplitU: 4", keys)).Groups[0].Solutions[1]
		if got := fmt.Sprint(s.StreamK, s.NotFollowed); got != want {
			t.Errorf("%s gives %s; want %s", keys, got, want)
		}
	}
}

func TestClassicDialect(t *testing.T) {
	const nineItems = `[{MinimumRequiredVersion: 4.6.0}, vega, gfx942, [], {DataType: 10, DestDataType: 0},
[{WorkGroup: [8, 16, 1], ThreadTile: [4, 2], VectorWidth: 2, GlobalReadVectorWidth: 4, GlobalLoadVectorWidthB: 1, DepthU: 8}],
[2, 3, 0, 1], [[[8, 8, 1, 8], [0, 1.0]]], null`
	for tail, kind := range map[string]LibraryType{"]": "Euclidean", ", null, DeviceEfficiency]": "Euclidean", ", null, DeviceEfficiency, null, Equality]": Equality} {
		file := parseClean(t, nineItems+tail)
		s := file.Groups[0].Solutions[0]
		got := fmt.Sprint(file.Dialect == Classic, file.Groups[0].Problem.DataType, s.MacroTile0, s.MacroTile1, s.VectorWidthB, s.GlobalReadVectorWidthA, s.GlobalReadVectorWidthB)
		if want := "true Float8_fnuz 32 32 2 4 1"; got != want || file.LibraryType != kind {
			t.Errorf("ending in %s: got %s, %v; want %s, %v", tail, got, file.LibraryType, want, kind)
		}
	}
}

func TestAWorkGroupNarrowerThanItsInstruction(t *testing.T) {
	file := parseClean(t, `[{MinimumRequiredVersion: 4.6.0}, any, gfx90a, [], {DataType: 7, HighPrecisionAccumulate: true, IndexAssignmentLDA: 6},
[{MatrixInstruction: [32, 32, 2, 2], WorkGroup: [16, 16, 1], ThreadTile: [1, 32], MIWG0: 32, InstSplit: 1}], [2, 3, 0, 1], [], null]`)
	if s := file.Groups[0].Solutions[0]; s.MacroTile0 != 32 || s.MacroTile1 != 256 {
		t.Errorf("the tile is %d x %d; want 32 x 256", s.MacroTile0, s.MacroTile1)
	}
}

func TestProblemTypeForks(t *testing.T) {
	file := parseClean(t, replaced(t, fixture(t, "keyed.yaml"), "DataType: H", "DataType: [H, B]", "TransposeA: true", "TransposeA: [false, true, true]"))
	var got []string
	for _, g := range file.Groups {
		got = append(got, fmt.Sprint(g.Problem.Name()[5:18], len(g.Solutions)))
	}
	if diff := cmp.Diff([]string{"Ailk_Bljk_HHS2", "Alik_Bljk_HHS2", "Ailk_Bljk_BBS2", "Alik_Bljk_BBS2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSweep(t *testing.T) {
	file := parseClean(t, fixture(t, "sweep.yaml"))
	var got []string
	for s := range file.Solutions(0) {
		got = append(got, fmt.Sprint(s.Position, s.Pos.Line, s.MacroTile0, s.DepthU, s.GlobalSplitU, s.SourceSwap))
	}
	if diff := cmp.Diff([]string{"0 11 64 64 1 true", "1 11 64 64 2 false", "2 11 64 128 1 true", "3 11 64 128 2 false"}, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]int{"the workgroup has 2048 threads; it needs a multiple of 64, up to 1024": 4}, file.Sweep.Rejected); diff != "" {
		t.Error(diff)
	}
	if got := file.Groups[0].Problem.DataType; got != Float8FNUZ {
		t.Errorf("F8 before version 5 is %v", got)
	}
	if got := parseClean(t, replaced(t, fixture(t, "sweep.yaml"), "4.33.0", "5.0.0")).Groups[0].Problem.DataType; got != Float8 {
		t.Errorf("F8 in version 5 is %v", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"keyed.yaml", "keyed.json", "positional.yaml", "positional_defaults.yaml", "sweep.yaml"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("f", []byte(text), Options{})
		if err != nil || file.Diagnostics.Err() != nil {
			return
		}
		for i, g := range file.Groups {
			for s := range file.Solutions(i) {
				if min(s.MacroTile0, s.MacroTile1, s.DepthU, s.NumThreads, s.LocalSplitU, s.StoreVectorWidth) < 1 || s.StaggerStrideShift(&g.Problem) > 31 {
					t.Errorf("accepted %+v", s)
				}
			}
			for _, row := range file.Table {
				if row.Position >= len(g.Solutions) {
					t.Errorf("accepted a row for solution %d of %d", row.Position, len(g.Solutions))
				}
			}
		}
	})
}

func BenchmarkSweepRefusal(b *testing.B) {
	values := "[" + strings.Repeat("1, ", 1000) + "]"
	text := strings.Replace(fixture(b, "sweep.yaml"), "- DepthU: [64, 128]", fmt.Sprintf("- {DepthU: %s, StaggerU: %[1]s, WorkGroupMapping: %[1]s}", values), 1)
	b.ReportAllocs()
	for b.Loop() {
		if got := messages(text, Options{}); !strings.Contains(got, "the limit is") {
			b.Fatal(got)
		}
	}
}

// BenchmarkRead reads files whose solutions store every derived value, as shipped ones do.
// Time and memory should grow in proportion to the size.
func BenchmarkRead(b *testing.B) {
	solution := "  - MatrixInstruction: [16, 16, 16, 1, 1, 2, 2, 2, 2]\n"
	for _, p := range SolutionParameters {
		if p.Class == Derived && p.Key != "CustomKernel" && !strings.HasPrefix(p.Key, "MacroTile") {
			solution += "    " + p.Key + ": 0\n"
		}
	}
	for _, megabytes := range []int{4, 40} {
		text := []byte("ArchitectureName: gfx942\nLibraryType: FreeSize\nProblemType: {DataType: H}\nSolutions:\n" + strings.Repeat(solution, megabytes<<20/len(solution)))
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if file, err := Parse("f", text, Options{}); err != nil || len(file.Diagnostics) > 0 {
					b.Fatal(err, file)
				}
			}
		})
	}
}
