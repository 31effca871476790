package quality

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	"ULSGRO": "UnrollLoopSwapGlobalReadOrder", "SPO": "StorePriorityOpt", "ASEM": "AssertSummationElementMultiple",
	"SRVW": "StoreRemapVectorWidth", "SU": "StaggerU", "SUS": "StaggerUStride", "SUM": "StaggerUMapping",
	"MIAV": "MIArchVgpr", "WGM": "WorkGroupMapping",
	// These are classic Tensile's.
	"1LDSB": "1LDSBuffer", "GLVWA": "GlobalLoadVectorWidthA", "GLVWB": "GlobalLoadVectorWidthB", "VW": "VectorWidthA",
}

var namePart = regexp.MustCompile(`_(1?[A-Z]+)(n?\d+)`)

// sizeMultiples matches what a name promises of M and of N, under one abbreviation.
var sizeMultiples = regexp.MustCompile(`_AFEM(\d+)_AFEM(\d+)_`)

// An origin is a target, and the stock host that ships AMD's kernels for it.
type origin struct{ arch, host string }

const hipBLASLt, rocBLAS = "hipblaslt-7.1", "rocblas"

// takesAnySize matches the names of the classic kernels that serve every case here, in one launch.
var takesAnySize = regexp.MustCompile(`_AF0EM1_AF1EM1_.*_ASE_ASGT_ASLT_ASM_.*_ASEM[1248]_.*_GSU1_.*_PK0_`)

// shipped lists AMD's kernels that use the matrix core, on real numbers as they are stored.
func (o origin) shipped(t *testing.T) []*gemmcheck.Kernel {
	var all []*gemmcheck.Kernel
	if o.host == rocBLAS {
		all = slices.DeleteFunc(kerneltest.ShippedWithRocBLAS(t, o.arch), func(k *gemmcheck.Kernel) bool {
			return !takesAnySize.MatchString(k.Name) || !slices.Contains([]string{"Half", "BFloat16", "Float"}, k.Problem().Input) || strings.Contains(k.Name, "_MX_")
		})
	} else {
		all = kerneltest.Shipped(t, o.arch)
	}
	return slices.DeleteFunc(all, func(k *gemmcheck.Kernel) bool {
		return !k.Problem().IsPlain || tileOf(k).Instruction[3] != 1 || !namePart.MatchString(k.Name)
	})
}

var classicInstruction = regexp.MustCompile(`_MI(\d+)x(\d+)x(\d+)x(\d+)_`)

// tileOf adds what rocBLAS's catalogs leave out.
func tileOf(k *gemmcheck.Kernel) gemmcheck.Tile {
	tile := k.Tile()
	if k.Host() == rocBLAS {
		tile.Waves = tile.Threads[0] * tile.Threads[1] * tile.Threads[2] / 64
	}
	if shape := classicInstruction.FindStringSubmatch(k.Name); shape != nil {
		for i := range tile.Instruction {
			tile.Instruction[i], _ = strconv.Atoi(shape[i+1]) // These are a few digits.
		}
	}
	return tile
}

// recipe returns the logic that asks for the same kernel as one of AMD's.
func recipe(t *testing.T, k *gemmcheck.Kernel) (problem, solution kerneltest.Keys) {
	p, tile := k.Problem(), tileOf(k)
	mi := tile.Instruction
	wavesM := tile.Threads[0] / mi[0]
	wavesN := tile.Waves / wavesM / tile.Threads[2]
	solution = kerneltest.Keys{
		"MatrixInstruction": mi, "DepthU": tile.K, "LocalSplitU": tile.Threads[2],
		"MIWaveGroup": []int{wavesM, wavesN}, "MIWaveTile": []int{tile.M / mi[0] / wavesM, tile.N / mi[1] / wavesN},
	}
	set := func(key, spelt string) {
		n, err := strconv.Atoi(strings.Replace(spelt, "n", "-", 1))
		testenv.Must(t, err)
		solution[key] = n
	}
	for _, part := range namePart.FindAllStringSubmatch(k.Name, -1) {
		if key := spelledParameters[part[1]]; key != "" {
			set(key, part[2])
		}
	}
	if multiples := sizeMultiples.FindStringSubmatch(k.Name); multiples != nil {
		set("AssertFree0ElementMultiple", multiples[1])
		set("AssertFree1ElementMultiple", multiples[2])
	}
	problem = kerneltest.Keys{
		"DataType": p.Input, "DestDataType": p.Result, "ComputeDataType": p.Compute, "TransposeA": p.TransposeA, "TransposeB": p.TransposeB,
	}
	if k.Host() == rocBLAS {
		// Fp16AltImpl marks the classic dialect.
		problem["Fp16AltImpl"], problem["HighPrecisionAccumulate"] = false, p.Input != p.Compute
	} else {
		alongM := map[bool]int{true: 1}
		problem["UseBias"], problem["UseScaleAlphaVec"], problem["Activation"] = alongM[p.HasBias], alongM[p.HasAlphaVector], p.HasActivation
	}
	return problem, solution
}

// twins are one of AMD's kernels, and ours for the same recipe and target.
type twins struct{ ours, amds *gemmcheck.Kernel }

// summary keeps the parts of one of AMD's names that shape the main loop.
var summary = regexp.MustCompile(`^Cijk_A..._B..._[^_]+|_(MT|1?LDSB|CLR|DTV.|G[LR]VW|SVW|LBSPP[AB]|LP[AB]|LRVW|NLC|PGR|PLR|SS|TLDS|VW|WSGR)[AB]?[0-9x]+|_(MIW|T)T\d+_\d+`)

func (w twins) label() (text string) {
	for _, part := range summary.FindAllString(w.amds.Name, -1) {
		text += part
	}
	return text
}

// sampleTwins draws from AMD's kernels, and builds the recipe of each.
func sampleTwins(t *testing.T, from origin, count int) []twins {
	shipped := from.shipped(t)
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(shipped), func(i, j int) { shipped[i], shipped[j] = shipped[j], shipped[i] })
	shipped = shipped[:min(count, len(shipped))]
	dir := t.TempDir()
	for i, k := range shipped {
		problem, solution := recipe(t, k)
		kerneltest.WriteLogicFor(t, from.arch, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solution)
	}
	names, built := kerneltest.KernelNames(t, dir, "--host="+from.host), kerneltest.BuildFor(t, from.arch, dir, "--shards=1", "--host="+from.host)
	var all []twins
	for i, amds := range shipped {
		name := names[kerneltest.Place{File: fmt.Sprintf("%d.yaml", i)}]
		ours := built[slices.IndexFunc(built, func(k *gemmcheck.Kernel) bool { return k.Name == name })]
		if a, b := tileOf(ours), tileOf(amds); a.M != b.M || a.N != b.N || a.K != b.K || a.Waves != b.Waves {
			t.Fatalf("%s has the tile %v, and our kernel for it %v", amds.Name, b, a)
		}
		all = append(all, twins{ours, amds})
	}
	return all
}
