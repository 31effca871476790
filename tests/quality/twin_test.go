package quality

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// spelledParameters are the parameters that AMD's kernel names spell out, by their abbreviation.
var spelledParameters = map[string]string{
	"LDSB": "1LDSBuffer", "GRVWA": "GlobalReadVectorWidthA", "GRVWB": "GlobalReadVectorWidthB",
	"LBSPPA": "LdsBlockSizePerPadA", "LBSPPB": "LdsBlockSizePerPadB", "LPA": "LdsPadA", "LPB": "LdsPadB",
	"LRVW": "LocalReadVectorWidth", "PGR": "PrefetchGlobalRead", "PLR": "PrefetchLocalRead", "SS": "SourceSwap",
	"SVW": "StoreVectorWidth", "TLDS": "TransposeLDS", "VWA": "VectorWidthA", "VWB": "VectorWidthB",
	"NLCA": "NumLoadsCoalescedA", "NLCB": "NumLoadsCoalescedB", "WSGRA": "WaveSeparateGlobalReadA", "WSGRB": "WaveSeparateGlobalReadB",
	"CLR": "ClusterLocalRead", "SIA": "ScheduleIterAlg", "DTVA": "DirectToVgprA", "DTVB": "DirectToVgprB",
}

var namePart = regexp.MustCompile(`_([A-Z]+)(\d+)`)

// recipe returns the logic that asks for the same kernel as one of AMD's.
func recipe(t *testing.T, k *gemmcheck.Kernel) (problem, solution kerneltest.Keys) {
	p, tile := k.Problem(), k.Tile()
	mi := tile.Instruction
	wavesM := tile.Threads[0] / mi[0]
	wavesN := tile.Waves / wavesM / tile.Threads[2]
	solution = kerneltest.Keys{
		"MatrixInstruction": mi, "DepthU": tile.K, "LocalSplitU": tile.Threads[2],
		"MIWaveGroup": []int{wavesM, wavesN}, "MIWaveTile": []int{tile.M / mi[0] / wavesM, tile.N / mi[1] / wavesN},
	}
	for _, part := range namePart.FindAllStringSubmatch(k.Name, -1) {
		if key := spelledParameters[part[1]]; key != "" {
			n, err := strconv.Atoi(part[2])
			testenv.Must(t, err)
			solution[key] = n
		}
	}
	alongM := map[bool]int{true: 1}
	return kerneltest.Keys{
		"DataType": p.Input, "DestDataType": p.Result, "ComputeDataType": p.Compute, "TransposeA": p.TransposeA, "TransposeB": p.TransposeB,
		"UseBias": alongM[p.HasBias], "UseScaleAlphaVec": alongM[p.HasAlphaVector], "Activation": p.HasActivation,
	}, solution
}

// twins are one of AMD's kernels, and ours for the same recipe and target.
type twins struct{ ours, amds *gemmcheck.Kernel }

// summary keeps the parts of one of AMD's names that shape the main loop.
var summary = regexp.MustCompile(`^Cijk_A..._B..._[^_]+|_(MT|LDSB|CLR|DTV.|GRVW|LBSPP[AB]|LP[AB]|LRVW|NLC|PGR|PLR|SS|TLDS|VW|WSGR)[AB]?[0-9x]+|_MIWT\d+_\d+`)

func (w twins) label() (text string) {
	for _, part := range summary.FindAllString(w.amds.Name, -1) {
		text += part
	}
	return text
}

// sampleTwins draws from AMD's kernels that use the matrix core, and builds the recipe of each.
func sampleTwins(t *testing.T, arch string, shipped []*gemmcheck.Kernel, count int) []twins {
	shipped = slices.DeleteFunc(shipped, func(k *gemmcheck.Kernel) bool {
		return !k.Problem().IsPlain || k.Tile().Instruction[3] != 1 || !namePart.MatchString(k.Name)
	})
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(shipped), func(i, j int) { shipped[i], shipped[j] = shipped[j], shipped[i] })
	shipped = shipped[:min(count, len(shipped))]
	dir := t.TempDir()
	for i, k := range shipped {
		problem, solution := recipe(t, k)
		kerneltest.WriteLogicFor(t, arch, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solution)
	}
	names, built := kerneltest.KernelNames(t, dir), kerneltest.BuildFor(t, arch, dir, "--shards=1")
	var all []twins
	for i, amds := range shipped {
		name := names[kerneltest.Place{File: fmt.Sprintf("%d.yaml", i)}]
		ours := built[slices.IndexFunc(built, func(k *gemmcheck.Kernel) bool { return k.Name == name })]
		if ours.Tile() != amds.Tile() {
			t.Fatalf("%s has the tile %v, and our kernel for it %v", amds.Name, amds.Tile(), ours.Tile())
		}
		all = append(all, twins{ours, amds})
	}
	return all
}
