// Package hipblaslt_test has stock hipBLASLt judge our libraries.
package hipblaslt_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/tests/internal/kerneltest"
)

var (
	gpu    = flag.String("gpu", "", "run the conformance tests for this `target` on the system's HIP runtime, and skip the rest")
	rounds = flag.Int("rounds", 2, "how often to repeat each Stream-K size, with another solution and order of workgroups")
)

func installed(t *testing.T, version string) hipblaslt.Install {
	t.Helper()
	release, err := hipblaslt.FindRelease(version)
	testenv.Must(t, err)
	install, err := release.Open(testenv.HipBLASLtRelease(t, release.Version, release.Variable))
	testenv.Must(t, err)
	return install
}

// onEachRelease runs a subtest for each release.
func onEachRelease(t *testing.T, test func(t *testing.T, version string)) {
	t.Helper()
	for _, release := range hipblaslt.Releases {
		t.Run(release.Version, func(t *testing.T) { test(t, release.Version) })
	}
}

// simulated returns a release of hipBLASLt on the simulator. An empty library means AMD's own.
func simulated(t *testing.T, version, target, library string) hipblaslt.Host {
	t.Helper()
	if *gpu != "" {
		t.Skip("this test needs the simulator")
	}
	install := installed(t, version)
	runtime, err := hipruntime.New(testenv.LLVM(t), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if library == "" {
		library = install.ShippedLibrary()
	}
	return hipblaslt.Host{Install: install, Library: library, Runtime: runtime, Options: hipruntime.Options{Target: target, Seed: 1}}
}

// anyDevice is simulated, unless -gpu names the target.
func anyDevice(t *testing.T, version, target, library string) hipblaslt.Host {
	t.Helper()
	if *gpu != target {
		return simulated(t, version, target, library)
	}
	return hipblaslt.Host{Install: installed(t, version), Library: library, Options: hipruntime.Options{Target: target}}
}

// traceLibrary makes the host record the launches of the library's kernels, and not the client's own.
func traceLibrary(host *hipblaslt.Host) *[]hipruntime.Launch {
	var launches []hipruntime.Launch
	host.Options.Trace = func(l hipruntime.Launch) {
		if l.File != "" {
			launches = append(launches, l)
		}
	}
	return &launches
}

// bench runs one GEMM of small integers, fails the test unless the result is exact, and returns the launches.
func bench(t *testing.T, host hipblaslt.Host, arguments string) []hipruntime.Launch {
	t.Helper()
	launches := traceLibrary(&host)
	arguments += " --verify --initialization rand_int --iters 1 --cold_iters 0"
	cmd := host.Command(host.Install.BenchProgram(), strings.Fields(arguments)...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := host.Run(cmd); err != nil {
		t.Fatalf("hipblaslt-bench %s: %v\n%s", arguments, err, &output)
	}
	// It exits with 0 whatever the result, which it prints as a row under a header.
	_, table, _ := strings.Cut(output.String(), "[0]:")
	header, rest, _ := strings.Cut(table, "\n")
	row, _, _ := strings.Cut(rest, "\n")
	column, values := slices.Index(strings.Split(header, ","), "norm_error"), strings.Split(row, ",")
	if column < 0 || column >= len(values) || len(*launches) == 0 {
		t.Fatalf("hipblaslt-bench %s gave no result:\n%s", arguments, &output)
	}
	if difference, err := strconv.ParseFloat(values[column], 64); err != nil || difference != 0 {
		t.Fatalf("hipblaslt-bench %s: the error is %s, with %s", arguments, values[column], (*launches)[0].Kernel)
	}
	return *launches
}

// createLibrary builds logic files into a library folder.
func createLibrary(t *testing.T, target string, files []string, flags ...string) string {
	t.Helper()
	logic, out := t.TempDir(), t.TempDir()
	for _, file := range files {
		copyFile(t, file, logic)
	}
	kerneltest.Kernelgen(t, append([]string{"create-library", logic, out, "HIP", "--architecture=" + target}, flags...)...)
	return filepath.Join(out, "library")
}

func copyFile(t *testing.T, file, dir string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, filepath.Base(file)), data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func runLLVM(t *testing.T, tool string, args ...string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(testenv.LLVM(t), "bin", tool), args...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}
