package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/internal/testenv"
)

func textOf(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	testenv.Must(t, err)
	return string(text)
}

func estimates(t *testing.T, args ...string) (lines []estimateLine) {
	t.Helper()
	for text := range strings.Lines(kernelgen(t, 0, append([]string{"estimate", "--json"}, args...)...)) {
		var line estimateLine
		if json.Unmarshal([]byte(text), &line) == nil {
			lines = append(lines, line)
		}
	}
	return lines
}

const contrastingLogic = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: B, ComputeDataType: S, TransposeA: true, TransposeB: false}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], DepthU: 64, PrefetchGlobalRead: 2, 1LDSBuffer: 1}
Solutions:
  - {MIWaveTile: [1, 1]}
  - {MIWaveTile: [1, 1], GlobalSplitU: 16}
  - {MIWaveTile: [8, 7]}
  - {MIWaveTile: [8, 8], DepthU: 512}
`

func TestEstimate(t *testing.T) {
	path := filepath.Join(folder(t, "a.yaml", contrastingLogic), "a.yaml")
	wantText(t, kernelgen(t, 1, "estimate", path, "8x8x8"), "a.yaml:9:", "--skip-unsupported")
	wantText(t, kernelgen(t, 2, "estimate", path, "8x-8x8"), "is not a size")
	lines := estimates(t, "--skip-unsupported", path, "512x512x1x128", "32x32x1x65536", "4096x4096x4096")
	if len(lines) != 9 || lines[1].Refuses != "K must be 512 or more" || lines[8].Size != (logic.Size{4096, 4096, 1, 4096}) {
		t.Fatalf("got %+v", lines)
	}
	for best := range 3 { // each size suits the solution at its own position
		for _, other := range lines[3*best:][:3] {
			if own := lines[4*best]; other.Position != best && other.Cycles <= own.Cycles {
				t.Errorf("%+v should take longer than %+v", other, own)
			}
		}
	}
	// 304 units do 1,024 multiply-adds a cycle each.
	if peak := int64(4096 * 4096 * 4096 / 304 / 1024); lines[8].Cycles < peak || lines[8].Cycles > 2*peak {
		t.Errorf("4096 cubed takes %d cycles, and %d at the peak rate", lines[8].Cycles, peak)
	}
}

// wantBestRows checks that each row of each file names the solution with the least estimate, and returns how many there are.
func wantBestRows(t *testing.T, dir string, flags ...string) (rows int) {
	t.Helper()
	paths, err := findFiles([]string{dir}, ".yaml")
	testenv.Must(t, err)
	for _, path := range paths {
		file, err := logic.Read(path, logic.Options{})
		testenv.Must(t, err)
		args := append([]string{path, "--strict"}, flags...)
		for _, row := range file.Table {
			args = append(args, row.Size.Text())
		}
		lines, count := estimates(t, args...), len(file.Groups[0].Solutions)
		for i, row := range file.Table {
			named := lines[i*count+row.Position]
			for _, other := range lines[i*count:][:count] {
				if named.Refuses != "" || other.Refuses == "" && other.Cycles < named.Cycles {
					t.Errorf("%s: the row names %+v, and there is %+v", path, named, other)
				}
			}
		}
		rows += len(file.Table)
	}
	return rows
}

func TestProposeForEachFamilyOfTargets(t *testing.T) {
	table := filepath.Join(folder(t, "s.csv", "M,N,K,type,transA\n2048,1,2048,f16,T\n1,70,33,i8,N\n300,200,100,f32,N\n0,4,4,f16,T\n"), "s.csv")
	for _, arch := range []string{"gfx90a", "gfx950", "gfx1030", "gfx11-generic", "gfx1201"} {
		out := t.TempDir()
		kernelgen(t, 0, "propose", table, "--architecture="+arch, "--out="+out, "--candidates=2")
		wantSame(t, 3, wantBestRows(t, out))
	}
}

func TestProposeServesEachKindOfLoggedCall(t *testing.T) {
	const call = "hipblaslt-bench -m 64 -n 48 -k 512 --transA T "
	dir := folder(t, "log", call+"--bias_vector\n"+call+"--bias_vector --bias_type f32_r --activation_type gelu\n"+call+"--swizzleA\n"+
		call+"-r f8_r --d_type f8_r --scaleA 1 --scaleD\n"+call+"-r f8_r --scaleA 2\n"+call+"--a_type f8_r --compute_type f32_f16_r\n"+
		call+"--gradient --use_e --activation_type gelu --bias_vector\n"+call+"--gradient --bias_vector --bias_source b\n"+
		call+"-r f32_r --compute_type xf32_r --scaleAlpha_vector\n"+call+"--grouped_gemm -m 3 -n 3 -k 3\n")
	log, proposed, out := filepath.Join(dir, "log"), filepath.Join(dir, "proposed"), t.TempDir()
	kernelgen(t, 0, "propose", log, "--architecture=gfx942", "--out="+proposed, "--candidates=1")
	create(t, 0, proposed, out, "--strict")
	wantText(t, kernelgen(t, 0, "explain", out, "--calls="+log), "Our tables serve 10 of 10 shapes")
}

func TestProposeForRocBLAS(t *testing.T) {
	dir := folder(t, "log", "./rocblas-bench -f gemm -r f16_r -m 64 -n 8 -k 512\n./rocblas-bench -f gemm_batched -r f32_c --transposeA C -m 9 -n 9 -k 9 --batch_count 2\n")
	log, proposed, out := filepath.Join(dir, "log"), filepath.Join(dir, "proposed"), t.TempDir()
	wantText(t, kernelgen(t, 1, "propose", log, "--architecture=gfx942", "--out="+proposed, "--host=hipblaslt-7.2"), "log:", "--skip-unsupported")
	kernelgen(t, 0, "propose", log, "--architecture=gfx942", "--out="+proposed, "--candidates=1")
	create(t, 0, proposed, out, "--host=rocblas")
	wantText(t, kernelgen(t, 0, "explain", out, "--calls="+log), "Our tables serve 2 of 2 shapes")
}

func TestProposeDrawsFromTunedLogic(t *testing.T) {
	tuned := strings.Replace(contrastingLogic, "FreeSize", "Equality", 1) + "  - {MatrixInstruction: [32, 32, 8, 1], MIWaveTile: [1, 3], StaggerU: 4}\n" +
		"ExactLogic: [[[70, 80, 1, 90], 4]]\n"
	dir := folder(t, "from/a.yaml", tuned, "s", "70 80 90\n")
	kernelgen(t, 0, "propose", filepath.Join(dir, "s"), "--architecture=gfx942", "--out="+dir, "--from="+filepath.Join(dir, "from"))
	wantText(t, textOf(t, dir, "gfx942_Alik_Bljk_BBS_BH.yaml"), "MatrixInstruction: [32, 32, 8, 1], MIWaveTile: [1, 3]", "StaggerU: 4")
	wantText(t, kernelgen(t, 1, "propose", filepath.Join(dir, "s"), "--architecture=gfx90a", "--out="+dir, "--from="+filepath.Join(dir, "from")), "has no logic for gfx90a")
}

func TestProposeWritesAllOrNothing(t *testing.T) {
	const mine = "out/gfx942_Alik_Bljk_BBS_BH.yaml"
	dir := folder(t, "log", "hipblaslt-bench -m 8 -n 8 -k 8\nhipblaslt-bench -m 8 -n 8\n", "table", "8 8 8\n", mine, "mine")
	propose := func(status int, args ...string) string {
		return kernelgen(t, status, append([]string{"propose", "--architecture=gfx942", "--out=" + filepath.Join(dir, "out"), filepath.Join(dir, "log")}, args...)...)
	}
	before := digests(t, filepath.Join(dir, "out"))
	wantText(t, propose(1), "log:2:1: it gives no K")
	wantText(t, propose(1, "--skip-unreadable", filepath.Join(dir, "table")), "was not written by kernelgen")
	wantSame(t, before, digests(t, filepath.Join(dir, "out")))
	propose(0, "--skip-unreadable")
	propose(0, "--skip-unreadable")
	wantSame(t, "mine", textOf(t, dir, mine))
}

const smallSweep = `BenchmarkProblems:
  - - {DataType: s, TransposeA: false, TransposeB: false}
    - ForkParameters:
        - MatrixInstruction: [[16, 16, 4, 1, 1, 1, 1, 1, 1], [16, 16, 4, 1, 1, 2, 1, 2, 1]]
        - GlobalSplitU: [1, 2]
`

func TestSelectFromASweep(t *testing.T) {
	out, winners := t.TempDir(), t.TempDir()
	create(t, 0, folder(t, "sweep.yaml", smallSweep), out, "--architecture=gfx942")
	r, err := readReport(out)
	testenv.Must(t, err)
	ours := r.Files[0].Problems[0].Solutions
	timed := func(m int, microseconds, name string) string {
		return fmt.Sprintf("[0]:transA,transB,m,n,k,a_type,b_type,d_type,hipblaslt-Gflops,us,atol\r\n    N,N,%d,8,64,f32_r,f32_r,f32_r,1,%s\r\n", m, microseconds) +
			map[bool]string{true: "    --Solution index: 999\r\n    --Solution name:  " + name + "\r\n"}[name != ""]
	}
	dir := folder(t, "times", timed(1, "9,0", ours[0].Name)+timed(1, "4,0", ours[3].Name)+timed(1, "1,failed", ours[1].Name)+timed(1, "6,0", "AMDs")+
		timed(2, "7,0", ours[2].Name)+timed(3, "7,0", ours[2].Name),
		"installed", timed(2, "5,0", ""),
		"check.json", fmt.Sprintf(`{"sizes": [{"m": 5, "n": 8, "k": 64, "batch": 1, "library": {"solution": 0, "microseconds": 3}, "installed": {"solution": 1, "microseconds": 1},
			"candidates": [{"solution": 2, "microseconds": 2, "kernel": %q}]}]}`, ours[2].Kernel))
	selectFrom := func(status int, name string, args ...string) string {
		return kernelgen(t, status, append([]string{"select", out, filepath.Join(dir, name), "--out=" + winners}, args...)...)
	}
	wantText(t, selectFrom(1, "installed"), "installed:2: the time names no solution", "--print_kernel_info")
	wantText(t, selectFrom(0, "times", "--installed="+filepath.Join(dir, "installed")), "times:10: warning: the result was wrong",
		"4.0          6.0  1.50x  1x8x1x64 NN f32: solution 3, 64 x 16, K in 2", "0.71x  2x8x1x64 NN f32: dropped, as the installed library was faster", "2 shapes, 2 solutions")

	again := t.TempDir()
	create(t, 0, winners, again, "--strict")
	wantText(t, kernelgen(t, 0, "explain", again, "1x8x64"), ours[3].Name)
	wantText(t, kernelgen(t, 0, "explain", again, "3x8x64"), ours[2].Name)
	kernelgen(t, 1, "explain", again, "2x8x64")
	rebuilt := filepath.Join(folder(t, "one.yaml", kernelgen(t, 0, "explain", "--yaml", out, "3")), "one.yaml")
	wantText(t, kernelgen(t, 0, "names", rebuilt), ours[3].Kernel)

	wantText(t, selectFrom(0, "check.json"), "2.0          1.0  0.50x", "no file, since no shape is left")
	wantSame(t, map[string]string{}, digests(t, winners))
}

func TestCover(t *testing.T) {
	const head = "# Mine.\nArchitectureName: gfx942\nLibraryType: GridBased\nProblemType: {DataType: I8, DestDataType: I, TransposeB: false}\n# kernelgen cover: 2 kernels\n"
	dir, out := folder(t, "a.yaml", head+"Solutions: old\n", "b.yaml", contrastingLogic[:strings.LastIndex(contrastingLogic, "  - ")]), t.TempDir()
	before := digests(t, dir)["b.yaml"]
	kernelgen(t, 0, "cover", dir)
	wantSame(t, before, digests(t, dir)["b.yaml"])
	wantText(t, textOf(t, dir, "a.yaml"), head+"DefaultSolution:")
	wantText(t, create(t, 0, filepath.Join(dir, "a.yaml"), out, "--strict"), "2 kernels")
	for _, size := range []string{"1x1x1", "1x9000x7x9000", "50000x50000x50000"} {
		wantText(t, kernelgen(t, 0, "explain", out, size), "the grid's row for this size")
	}
}

// benchmarkPropose reports CPU seconds, and the memory that the process has taken from the system.
func benchmarkPropose(b *testing.B, write func(log *bufio.Writer)) {
	file, err := os.Create(filepath.Join(b.TempDir(), "log"))
	testenv.Must(b, err)
	log := bufio.NewWriter(file)
	write(log)
	testenv.Must(b, log.Flush())
	testenv.Must(b, file.Close())
	var before, after syscall.Rusage
	testenv.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	for b.Loop() {
		var output strings.Builder
		if run(b.Context(), console{&output, &output}, []string{"propose", file.Name(), "--architecture=gfx942", "--out=" + b.TempDir()}) != 0 {
			b.Fatal(output.String())
		}
	}
	testenv.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(time.Duration(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano()).Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}

const loggedCall = "hipblaslt-bench --api_method c -m %d -n %d -k %d --lda 8 --ldb 8 --ldc 8 --ldd 8  --stride_a 0 --stride_b 0 --stride_c 0 --stride_d 0  " +
	"--alpha %d.000000 --beta 0.000000 --transA %c --transB %c --batch_count 1 --scaleA 0 --scaleB 0 --bias_vector --bias_source d --a_type %s --b_type %[7]s " +
	"--c_type f32_r --d_type f32_r --scale_type f32_r --bias_type f32_r --compute_type f32_r --algo_method index --solution_index 6 --activation_type none\n"

// A program repeats its calls, but here every tenth has an alpha of its own, so the distinct lines grow with the log.
func BenchmarkProposeLongLog(b *testing.B) {
	for _, megabytes := range []int{10, 1000} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			benchmarkPropose(b, func(log *bufio.Writer) {
				for line, size := 0, 0; size < megabytes*1e6; line++ {
					written, _ := fmt.Fprintf(log, loggedCall+"step %[8]d is done\n", 4096, 1+line%20, 4096, line*(line%10/9), 'T', 'N', "bf16_r", line)
					size += written
				}
			})
		})
	}
}

func BenchmarkProposeThousandShapes(b *testing.B) {
	benchmarkPropose(b, func(log *bufio.Writer) {
		random := rand.New(rand.NewPCG(1, 2))
		extent := func() int { return int(math.Pow(2, 15*random.Float64())) }
		for i := range 1000 {
			transposes := []string{"TN", "NN", "NT"}[i%3]
			fmt.Fprintf(log, loggedCall, extent(), extent(), 32+16*i, 1, transposes[0], transposes[1], []string{"f16_r", "bf16_r", "f8_r", "f32_r"}[i%4])
		}
	})
}
