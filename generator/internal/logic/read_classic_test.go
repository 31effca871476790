package logic

import (
	"fmt"
	"strings"
	"testing"
)

const classicFile = `- {MinimumRequiredVersion: 4.36.0}
- aquavanjaram
- gfx942
- [Device 0049]
- {DataType: 4, DestDataType: 4, HighPrecisionAccumulate: true, TransposeA: true}
- - {ProblemType: derive, MatrixInstruction: [32, 32, 8, 1], ThreadTile: [1, 64], WorkGroup: [64, 4, 1], DepthU: 32, GlobalSplitU: 2}
- [2, 3, 0, 1]
- [[[8, 8, 1, 8], [0, 1.0]]]
- null
- null
- DeviceEfficiency
`

func TestClassicDefaults(t *testing.T) {
	g := parseClean(t, classicFile).Groups[0]
	s := g.Solutions[0]
	got := fmt.Sprintln(g.Problem.Name(), s.MacroTile0, s.MacroTile1, s.GlobalSplitUAlgorithm, s.TransposeLDS, s.ClusterLocalRead)
	if want := "Cijk_Alik_Bjlk_HHS_BH 64 128 SingleBuffer 0 false\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestClassicTypeNumbers(t *testing.T) {
	for number, want := range map[string]DataType{"8": Int8, "9": XFloat32, "10": Float8FNUZ, "11": BFloat8FNUZ, "12": Float8BFloat8FNUZ, "13": BFloat8Float8FNUZ} {
		if got := parseClean(t, replaced(t, classicFile, "{DataType: 4", "{DataType: "+number)).Groups[0].Problem.DataType; got != want {
			t.Errorf("type %s is %s, not %s", number, got, want)
		}
	}
}

func TestClassicKeysHaveTheirOwnMeaning(t *testing.T) {
	read := func(pairs ...string) (ProblemType, Solution) {
		g := parseClean(t, replaced(t, classicFile, pairs...)).Groups[0]
		return g.Problem, g.Solutions[0]
	}
	read("DepthU", "Valid: false, DepthU") // Tensile overwrites it, and shipped files have it stale
	if _, s := read("DepthU", "DirectToLdsB: true, DepthU"); s.DirectToLdsA || !s.DirectToLdsB {
		t.Errorf("DirectToLdsB alone gives A %t and B %t", s.DirectToLdsA, s.DirectToLdsB)
	}
}

func TestClassicFaults(t *testing.T) {
	const end = "- DeviceEfficiency\n"
	for _, c := range [][3]string{
		{"DepthU", "Fp16AltImpl: true, DepthU", "solution 0: Fp16AltImpl and Fp16AltImplRound must be set in the ProblemType"},
		{end, end + "- null\n- Equal\n", `f:13:3: the library type must be one of`},
		{end, end + "- null\n- null\n- null\n- null\n", "f:15:3: the file's list has 15 items"},
		{"- null\n- null\n" + end, "", "the file is cut short"},
		{"{DataType: 4", "{DataType: 14", "f:5:14: DataType must be"},
		{"DestDataType: 4", "DestDataType: 10, Fp32toFp8SWClip: false", "Fp32toFp8SWClip: false is not supported"},
		{"derive", "{DataType: 4, HighPrecisionAccumulate: true}", "solution 0: ProblemType differs from the file's: TransposeA is false here and true there"},
		{"DepthU", "DepthV", `unknown key "DepthV"; did you mean DepthU?`},
	} {
		if got := messages(replaced(t, classicFile, c[0], c[1]), Options{}); !strings.Contains(got, c[2]) {
			t.Errorf("with %q, got %q; want %q", c[1], got, c[2])
		}
	}
}
