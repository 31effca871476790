package quality

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// buildWinner builds the recipe that was fastest on a gfx950 for most language-model shapes, runs it, and returns its main loop.
func buildWinner(t *testing.T, transposes string, transposingReads bool) []simulator.Instruction {
	solution := kerneltest.Keys{
		"MatrixInstruction": []int{16, 16, 32, 1, 1, 8, 8, 2, 2}, "DepthU": 64, "DirectToLds": 1, "StreamK": 3, "SourceSwap": true,
		"PrefetchGlobalRead": 2, "VectorWidth": 8, "VectorWidthB": 8, "GlobalReadVectorWidth": 8, "LocalReadVectorWidth": 8, "StoreVectorWidth": 8,
		"LdsPadA": 0, "LdsPadB": 0, "LDSTrInst": transposingReads,
	}
	isRows := map[string]bool{"A": transposes[0] == 'T', "B": transposes[1] == 'N'}
	for side := range isRows {
		if isRows[side] {
			maps.Copy(solution, kerneltest.Keys{"LdsPad" + side: 16, "LdsBlockSizePerPad" + side: 1024})
		}
	}
	dir := t.TempDir()
	kerneltest.WriteLogicFor(t, "gfx950", filepath.Join(dir, "logic.yaml"),
		kerneltest.Keys{"DataType": "B", "DestDataType": "B", "ComputeDataType": "S", "TransposeA": isRows["A"], "TransposeB": !isRows["B"]}, solution)
	k := kerneltest.BuildFor(t, "gfx950", dir, "--shards=1")[0]
	module := kerneltest.Loader(t)(k)
	testenv.Must(t, k.Run(module, k.PlainCase(250, 255, 270, 1, 1), gemmcheck.Options{}).Err)
	return kerneltest.MainLoop(t, module.Kernel(k.Name))
}

var vectorRun = regexp.MustCompile(`\bv\[?(\d+)(?::(\d+))?`)

// namesRegister reports whether an instruction has a vector register among its operands.
func namesRegister(text string, register int) bool {
	return slices.ContainsFunc(vectorRun.FindAllStringSubmatch(text, -1), func(run []string) bool {
		first, _ := strconv.Atoi(run[1])
		last, _ := strconv.Atoi(run[2]) // 0 for a single register
		return first <= register && register <= max(first, last)
	})
}

func TestWinningRecipe(t *testing.T) {
	for _, c := range []struct {
		transposes       string
		transposingReads bool
		most, permutes   int
	}{{"TN", false, 210, 0}, {"NT", true, 250, 0}, {"NT", false, 340, 128}, {"NN", false, 275, 64}} {
		loop, permutes := buildWinner(t, c.transposes, c.transposingReads), 0
		for i, in := range loop {
			if !strings.HasPrefix(in.Text, "v_perm_b32") {
				continue
			}
			permutes++
			result, _ := strconv.Atoi(vectorRun.FindStringSubmatch(in.Text)[1])
			following := slices.Concat(loop[i:], loop)
			next := following[slices.IndexFunc(following, func(in simulator.Instruction) bool { return strings.HasPrefix(in.Text, "v_mfma") })]
			if namesRegister(next.Text, result) {
				t.Errorf("%s: %s is the first MFMA after %s", c.transposes, next.Text, in.Text)
			}
		}
		t.Logf("%s, LDSTrInst %t: %d instructions, %d permutes", c.transposes, c.transposingReads, len(loop), permutes)
		if len(loop) > c.most || permutes != c.permutes {
			t.Errorf("%s, LDSTrInst %t: want at most %d instructions, with %d permutes", c.transposes, c.transposingReads, c.most, c.permutes)
		}
	}
}
