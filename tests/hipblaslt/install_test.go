package hipblaslt_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipruntime"
)

// checkCommand runs hipblaslt check, and requires its verdict and some parts of its output.
func checkCommand(t *testing.T, passes bool, args []string, want ...string) {
	t.Helper()
	if *gpu != "" {
		t.Skip("this test needs the simulator")
	}
	cmd := exec.Command(testenv.Built(t, "HIPBLASLT_TOOL"), append([]string{"check", "--llvm=" + testenv.LLVM(t)}, args...)...)
	printed, err := cmd.CombinedOutput()
	if (err == nil) != passes {
		t.Errorf("%s: got %v:\n%s", cmd, err, printed)
	}
	for _, part := range want {
		if !strings.Contains(string(printed), part) {
			t.Errorf("%s did not print %q:\n%s", cmd, part, printed)
		}
	}
}

// link makes a shared library of C source.
func link(t *testing.T, path, source string, flags ...string) {
	t.Helper()
	dir := t.TempDir()
	c, object := filepath.Join(dir, "source.c"), filepath.Join(dir, "source.o")
	testenv.Must(t, os.WriteFile(c, []byte(source), 0o666))
	runLLVM(t, "clang", "--target=x86_64-linux-gnu", "-fPIC", "-nostdinc", "-c", "-o", object, c)
	runLLVM(t, "ld.lld", append([]string{"-shared", "-o", path, object}, flags...)...)
}

// layOut returns a new folder with Debian's hipBLASLt at a path in it. Debian's build needs its own C library, so that comes too.
// The HIP runtime beside it is one that no program could use.
func layOut(t *testing.T, version, path string) string {
	t.Helper()
	root, debian := t.TempDir(), installed(t, version).Libraries()
	libraries := filepath.Join(root, filepath.Dir(path))
	testenv.Must(t, os.MkdirAll(libraries, 0o777))
	library, err := os.ReadFile(filepath.Join(debian, "libhipblaslt.so.1"))
	testenv.Must(t, errors.Join(err, os.WriteFile(filepath.Join(root, path), library, 0o777)))
	for name := range strings.FieldsSeq("ld-linux-x86-64.so.2 libc.so.6 libdl.so.2 libm.so.6 libgcc_s.so.1 libstdc++.so.6 hipblaslt") {
		testenv.Must(t, os.Symlink(filepath.Join(debian, name), filepath.Join(libraries, name)))
	}
	for _, name := range []string{"libamdhip64.so", "libamdhip64.so.6", "libamdhip64.so.7"} {
		testenv.Must(t, os.WriteFile(filepath.Join(libraries, name), []byte("no library"), 0o777))
	}
	return root
}

func TestCheckFindsAndNamesAnInstall(t *testing.T) {
	library := createLibrary(t, "gfx942", []string{"testdata/check.yaml"})
	onEachRelease(t, func(t *testing.T, version string) {
		wheel := layOut(t, version, "torch/lib/libhipblaslt.so")
		for _, install := range []string{
			filepath.Join(installed(t, version).Libraries(), "../../.."),
			layOut(t, version, "lib/libhipblaslt.so.1"),
			layOut(t, version, "_rocm_sdk_libraries_gfx94X_dcgpu/lib/libhipblaslt.so.1"),
			wheel, filepath.Join(wheel, "torch/lib"),
		} {
			checkCommand(t, true, []string{"--install=" + install, "--sample=1", library},
				"of ROCm "+version[:3]+", in "+filepath.Clean(install), fmt.Sprintf(`host = "hipblaslt-%s"`, version[:3]), "1 of 1 solutions passed")
		}
	})
	checkCommand(t, false, []string{"--install=" + t.TempDir(), library}, "has no libhipblaslt.so")
}

func TestCheckExplainsAFailure(t *testing.T) {
	build := func(host string) string {
		return createLibrary(t, "gfx942", []string{"testdata/check.yaml"}, "--host="+host)
	}
	rocm := func(version string) string { return "--install=" + layOut(t, version, "lib/libhipblaslt.so.1") }
	old := build("hipblaslt-7.1")
	checkCommand(t, false, []string{rocm("7.2.4"), old}, "segmentation fault", "its loader says: a catalog lacks the key useSFC",
		`the folder was built for hipblaslt-7.1, and needs host = "hipblaslt-7.2"`, "requires internalArgsSupport.useSFC")

	newest := build("hipblaslt-10.1")
	onEachRelease(t, func(t *testing.T, version string) {
		checkCommand(t, false, []string{rocm(version), newest}, fmt.Sprintf(`the folder was built for hipblaslt-10.1, and needs host = "hipblaslt-%s"`, version[:3]),
			"requires problemType.computeInputType", "reads 5 types in a TypesEqual, not 6", "Silu as 10, not 11", "passes other words to Stream-K kernels",
			"its loader says: invalid array<T, 5>", "only through TensileLiteLibrary_lazy_Mapping.dat")
	})

	// The catalog promises a type of bias that the kernel does not read.
	types := []string{"Float", "Half", "BFloat16"}
	boastful := changeCatalogs(t, old, map[string]any{"biasDataTypeWhiteList": types, "BiasDataTypeWhiteList": types})
	checkCommand(t, false, []string{rocm("7.1.1"), "--solution=0", boastful}, "other calls were right, but none with BFloat16 bias\n")
}

// A wheel's library names the runtime in its own way, and its RPATH leads to the wheel's copy before any variable does.
// This one uses the system's C library.
func TestStandInSuitsAnUnknownInstall(t *testing.T) {
	dir := t.TempDir()
	source, err := os.ReadFile("testdata/newer.c.in")
	testenv.Must(t, err)
	runtime, versions := filepath.Join(dir, "libamdhip64-0a1b.so"), filepath.Join(dir, "versions")
	testenv.Must(t, os.WriteFile(versions, []byte("hip_11.0 { global: *; };"), 0o666))
	link(t, runtime, "int hipFutureUnused(void) { return 0; } int hipFutureCall(void) { return 0; }",
		"-soname", filepath.Base(runtime), "--version-script", versions)
	link(t, filepath.Join(dir, "libhipblaslt.so"), string(source), runtime, "--disable-new-dtags", "-rpath", "$ORIGIN")
	checkCommand(t, false, []string{"--install=" + dir, createLibrary(t, "gfx942", []string{"testdata/check.yaml"})},
		"hipBLASLt 1.6.0, of ROCm 10.1 or later", "the program called hipFutureCall, which the stand-in HIP runtime lacks",
		`needs host = "hipblaslt-10.1"`, "Silu as 11, not 10")
}

// loaderName is the file through which the command starts each client of an install.
const loaderName = "ld-linux-x86-64.so.2"

// TestMain lets this program pose as a machine with a GPU. Started as an install's loader, it runs the client with a HIP
// runtime that the command knows nothing of.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != loaderName {
		os.Exit(m.Run())
	}
	libraries := os.Getenv("POSED_LIBRARIES")
	cmd := exec.Command(filepath.Join(libraries, loaderName), os.Args[1:]...)
	cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+libraries)
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = []*os.File{os.NewFile(3, "socket"), os.NewFile(4, "arena")}, os.Stdout, os.Stderr
	dir, err := os.MkdirTemp("", "posed")
	var runtime *hipruntime.Runtime
	if err == nil {
		runtime, err = hipruntime.New(os.Getenv("POSED_LLVM"), dir)
	}
	if err == nil {
		err = runtime.Run(cmd, hipruntime.Options{Target: "gfx90a:sramecc+:xnack-", ComputeUnits: 104})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestCheckTimesBothLibraries(t *testing.T) {
	library, debian := createLibrary(t, "gfx90a", []string{"testdata/timed.yaml"}), installed(t, "7.1.1").Libraries()
	withGPU := t.TempDir()
	self, err := os.Executable()
	testenv.Must(t, errors.Join(err, os.Symlink(self, filepath.Join(withGPU, loaderName))))
	for _, name := range []string{"libhipblaslt.so.1", "hipblaslt"} {
		testenv.Must(t, os.Symlink(filepath.Join(debian, name), filepath.Join(withGPU, name)))
	}
	t.Setenv("POSED_LIBRARIES", debian)
	t.Setenv("POSED_LLVM", testenv.LLVM(t))

	for clock, flags := range map[string][]string{
		"these are no GPU's times": {"--install=" + debian, "--target=gfx90a"},
		"HIP events on":            {"--install=" + withGPU, "--gpu", "--max-work=1e7", "--rounds=3", "--calls=2"},
	} {
		file := filepath.Join(t.TempDir(), "times.json")
		checkCommand(t, true, append(flags, "--json="+file, library), "2 of 2 solutions passed", clock, "2 sizes timed, and 1 left out")
		var report struct {
			Install struct{ Simulated bool }
			Clock   string
			Sizes   []hostcheck.Timing
		}
		data, err := os.ReadFile(file)
		testenv.Must(t, errors.Join(err, json.Unmarshal(data, &report)))
		if !strings.Contains(report.Clock, clock) || report.Install.Simulated == (flags[1] == "--gpu") || len(report.Sizes) != 2 {
			t.Fatalf("the report is\n%s", data)
		}
		for i, size := range report.Sizes {
			// AMD's solutions have other indices than these two.
			if size.Ours.Microseconds <= 0 || *size.Ours.Solution != i || size.Installed.Microseconds <= 0 || *size.Installed.Solution < 2 {
				t.Errorf("size %d is wrong in\n%s", i, data)
			}
		}
	}
}
