package hipblaslt_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/tests/internal/kerneltest"
)

// benchOutput runs hipblaslt-bench once, and returns all that it and the host print.
func benchOutput(t *testing.T, host hipblaslt.Host, arguments string, environment ...string) string {
	t.Helper()
	cmd := host.Command(host.Install.BenchProgram(), strings.Fields(arguments+" --iters 1 --cold_iters 0")...)
	var printed strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.Env = &printed, &printed, append(cmd.Env, environment...)
	if err := host.Run(cmd); err != nil {
		t.Fatalf("hipblaslt-bench %s: %v\n%s", arguments, err, &printed)
	}
	return printed.String()
}

// logCalls has the host log some calls without running them.
func logCalls(t *testing.T, host hipblaslt.Host, mask string, calls ...string) string {
	t.Helper()
	var log string
	host.Options.DryRun = true
	for _, call := range calls {
		log += benchOutput(t, host, call, "HIPBLASLT_LOG_MASK="+mask)
	}
	path := filepath.Join(t.TempDir(), "gemms.log")
	testenv.Must(t, os.WriteFile(path, []byte(log), 0o666))
	return path
}

var (
	benchWinner = regexp.MustCompile(`(?s)Winner:.*Solution name: +(\S+)_GSU(\d+)_`)
	explained   = regexp.MustCompile(`(?m)calls?\): (?:ours: .* kernel (\w+)|base: (.*))`)
)

func TestTuningFromTheHostsOwnLog(t *testing.T) {
	const linear = "--transA T --transB N "
	const deep = linear + "-m 32 -n 1 -k 8192"
	calls := []string{linear + "-m 96 -n 80 -k 64", deep, "-r bf16_r -m 40 -n 24 -k 96 --batch_count 3 --bias_vector --activation_type relu"}
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	stock := simulated(t, "7.2.4", "gfx90a", "")
	build := func(logic, out string, flags ...string) hipblaslt.Host {
		kerneltest.Kernelgen(t, append([]string{"create-library", in(logic), in(out), "HIP"}, flags...)...)
		host := stock
		host.Library = filepath.Join(in(out), "library")
		return host
	}

	kerneltest.Kernelgen(t, "propose", logCalls(t, stock, "32", calls...), "--architecture=gfx90a", "--candidates=2", "--out="+in("proposed"))
	candidates := build("proposed", "candidates")
	var times string
	var winners [][]string
	for _, call := range calls {
		printed := benchOutput(t, candidates, call+" --algo_method all --print_kernel_info")
		times, winners = times+printed, append(winners, benchWinner.FindStringSubmatch(printed))
	}
	testenv.Must(t, os.WriteFile(in("times.txt"), []byte(times), 0o666))
	kerneltest.Kernelgen(t, "select", in("candidates"), in("times.txt"), "--out="+in("winners"))
	overlay := build("winners", "overlay", "--base="+stock.Library)

	for i, call := range calls {
		if got := choiceOf(bench(t, overlay, call)[0]); winners[i] == nil || got.Kernel != winners[i][1] || strconv.Itoa(got.GlobalSplitU) != winners[i][2] {
			t.Errorf("%s launched %v, but hipblaslt-bench's winner was %q", call, got, winners[i][1:])
		}
	}

	// Which solution wins on the simulator is chance, so the case of a split without workspace uses the estimate's choices.
	estimated := build("proposed", "estimated", "--base="+stock.Library)
	agree := func(host hipblaslt.Host, call, cause string, flags ...string) {
		t.Helper()
		said := string(kerneltest.Kernelgen(t, append([]string{"explain", filepath.Dir(host.Library), "--calls=" + logCalls(t, stock, "64", call)}, flags...)...))
		host.Options.DryRun = true
		launches := traceLibrary(&host)
		benchOutput(t, host, call+" "+strings.ReplaceAll(strings.Join(flags, " "), "=", " "))
		launched, verdict := (*launches)[0].Kernel, explained.FindStringSubmatch(said)
		report, err := os.ReadFile(filepath.Join(filepath.Dir(host.Library), "report.json"))
		testenv.Must(t, err)
		isOurs := strings.Contains(string(report), launched)
		if verdict == nil || isOurs != (cause == "") || isOurs && verdict[1] != launched || !strings.Contains(verdict[2], cause) {
			t.Errorf("%s launched %s, and explain should give the cause %q. It says:\n%s", call, launched, cause, said)
		}
	}
	for _, call := range calls {
		agree(overlay, call, "")
	}
	agree(overlay, strings.TrimSuffix(calls[2], "--bias_vector --activation_type relu"), "")
	agree(overlay, calls[0]+" --bias_vector", "has no bias")
	agree(overlay, calls[2]+" --bias_type f32_r", "has no bias of type S")
	agree(overlay, calls[0]+" -r bf16_r", "no logic has the problem type TN bf16")
	agree(estimated, linear+"-m 96 -n 81 -k 64", "no row has the size; the nearest is 96x80x1x64")
	agree(estimated, deep, "")
	agree(estimated, deep, "bytes of workspace", "--workspace=1024")
}

func TestExplainFollowsTheHostThroughAGeneratedGrid(t *testing.T) {
	host := simulated(t, "7.2.4", "gfx942", createLibrary(t, "gfx942", []string{"../../kernels/logic/gfx942/f16_bf16_tn.yaml"}))
	random, table := rand.New(rand.NewPCG(1, 1)), "M N batch K\n"
	extent := func(bits float64) int { return int(math.Pow(2, bits*random.Float64())) }
	var problems []string
	for i := range 400 {
		size := fmt.Sprint(extent(15), extent(15), extent(float64(i%2*6)), i+extent(15))
		problems, table = append(problems, "14 1 0 0 "+size), table+size+"\n"
	}
	path := filepath.Join(t.TempDir(), "sizes")
	testenv.Must(t, os.WriteFile(path, []byte(table), 0o666))
	said := strings.Split(string(kerneltest.Kernelgen(t, "explain", filepath.Dir(host.Library), "--calls="+path)), "\n")
	indices, _ := probe(t, host, buildProbe(t, host.Install), problems, nil)
	for i, index := range indices {
		if !strings.Contains(said[i], fmt.Sprintf("ours: solution %d at", index)) {
			t.Errorf("the host chose solution %d, and explain says %s", index, said[i])
		}
	}
}
