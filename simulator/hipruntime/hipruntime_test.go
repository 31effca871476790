package hipruntime

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
)

type fixture struct {
	runtime         *Runtime
	program, module string
}

func newFixture(t *testing.T, target string) fixture {
	llvm, dir := testenv.LLVM(t), t.TempDir()
	runtime, err := New(llvm, dir)
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{runtime, filepath.Join(dir, "program"), filepath.Join(dir, "kernels.co")}
	assembly, object := filepath.Join(dir, "kernels.s"), filepath.Join(dir, "object.o")
	for _, command := range [][]string{
		{"clang", "-x", "hip", "--offload-arch=" + target, "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc",
			"-nogpulib", "-nostdinc", "-O2", "-S", "-o", assembly, "testdata/kernels.hip"},
		{"llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=" + target, "-filetype=obj", "-o", object, assembly},
		{"ld.lld", "-shared", "-o", f.module, object},
		{"clang", "-x", "c", "-ffreestanding", "-nostdinc", "-c", "-o", object, "testdata/program.c.in"},
		{"ld.lld", "-pie", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2", "-o", f.program, object, "-L" + dir, "-lamdhip64",
			"-L/usr/lib/x86_64-linux-gnu", "-L/usr/lib64", "-l:libc.so.6"},
	} {
		if err := runTool(llvm, "", command[0], command[1:]...); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func (f fixture) run(scenario string, options Options) (string, error) {
	var output strings.Builder
	cmd := exec.Command(f.program)
	cmd.Env = []string{"SCENARIO=" + scenario, "MODULE=" + f.module}
	cmd.Stdout, cmd.Stderr = &output, &output
	err := f.runtime.Run(cmd, options)
	return strings.Join(strings.Fields(output.String()), " "), err
}

func TestRun(t *testing.T) {
	f := newFixture(t, "gfx942")
	gfx942 := Options{Target: "gfx942"}
	const scaledSum = "hipSuccess -24384" // -3 times the sum of 0 to 127
	for _, test := range []struct {
		name, scenario string
		options        Options
		want           string
	}{
		{"a file and an array of arguments", "pointers", gfx942, scaledSum},
		{"an image and packed arguments", "packed", gfx942, scaledSum},
		{"a dry run", "pointers", Options{Target: "gfx942", DryRun: true}, "hipSuccess 0"},
		{"another target's module", "pointers", Options{Target: "gfx90a", FallbackProcessor: "gfx942"}, "hipErrorNoBinaryForGpu"},
		{"the usual product", "describe", gfx942, "gfx942 304"},
		{"pairs of compute units", "describe", Options{Target: "gfx1100"}, "gfx1100 48"},
		{"a chosen product", "describe", Options{Target: "gfx90a:xnack-", ComputeUnits: 104}, "gfx90a:xnack- 104"},
		{"memory in use, of which pinned memory is no part", "measure", gfx942, "512"},
		{"rows with gaps", "pitch", gfx942, "ab..de hipErrorInvalidValue hipSuccess"},
		{"long copies that overlap", "overlap", gfx942, "hipSuccess 0 hipSuccess 0"},
		{"a known fault", "overrun", Options{Target: "gfx942", KnownFault: func(f simulator.Finding) bool { return f.Kernel == "scale" }}, "hipSuccess"},
		{"misuse", "misuse", gfx942, "hipErrorInvalidValue hipErrorInvalidValue hipErrorOutOfMemory " +
			"hipErrorFileNotFound hipErrorNotFound hipErrorNotFound hipSuccess"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := f.run(test.scenario, test.options); got != test.want || err != nil {
				t.Errorf("got %q and error %v, want %q", got, err, test.want)
			}
		})
	}

	t.Run("a finding fails a program that exits with 0", func(t *testing.T) {
		output, err := f.run("overrun", gfx942)
		var findings simulator.Findings
		if !errors.As(err, &findings) || findings[0].Rule != "out-of-bounds" || output != "hipErrorLaunchFailure" {
			t.Errorf("got %q and error %v", output, err)
		}
	})

	t.Run("one byte of arguments too few", func(t *testing.T) {
		output, err := f.run("short", gfx942)
		if err == nil || !strings.Contains(err.Error(), "passes 17 bytes of arguments, and the kernel declares 18") || output != "hipErrorInvalidValue" {
			t.Errorf("got %q and error %v", output, err)
		}
	})

	t.Run("the trace", func(t *testing.T) {
		var got []Launch
		_, err := f.run("pointers", Options{Target: "gfx942", Trace: func(l Launch) {
			l.Args = l.Args[16:] // The two addresses are the simulator's choice.
			got = append(got, l)
		}})
		want := []Launch{{"scale", f.module, [3]int{128, 1, 1}, [3]int{64, 1, 1}, []byte{0xfd, 0xff}, 18, false}}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("error %v, and (-want +got):\n%s", err, diff)
		}
	})

	t.Run("an unknown target", func(t *testing.T) {
		if _, err := f.run("describe", Options{Target: "gfx1"}); err == nil || !strings.Contains(err.Error(), "gfx942") {
			t.Errorf("got error %v, want the list of targets", err)
		}
	})

	t.Run("a module that is no code object", func(t *testing.T) {
		broken := f
		broken.module = filepath.Join(t.TempDir(), "text.co")
		if err := os.WriteFile(broken.module, []byte("s_endpgm\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		if output, err := broken.run("pointers", gfx942); output != "hipErrorInvalidImage" || err == nil {
			t.Errorf("got %q and error %v", output, err)
		}
	})
}

func TestGenericModule(t *testing.T) {
	f := newFixture(t, "gfx11-generic")
	for target, want := range map[string]string{"gfx1100": "hipSuccess -24384", "gfx1151": "hipSuccess -24384", "gfx1201": "hipErrorNoBinaryForGpu"} {
		if got, err := f.run("pointers", Options{Target: target}); got != want || err != nil {
			t.Errorf("%s: got %q and error %v, want %q", target, got, err, want)
		}
	}
	if _, err := f.run("describe", Options{Target: "gfx11-generic"}); err == nil || !strings.Contains(err.Error(), "name one of its members") {
		t.Errorf("posing as a generic target gives %v", err)
	}
}
