package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rules_rocm/internal/testenv"
)

// These tests have no timer. The work that they stop would never end, so a fault shows as the test's time-out.

const actAsKernelgen = "KERNELGEN_TEST_RUNS_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(actAsKernelgen) != "" {
		main()
	}
	os.Exit(m.Run())
}

func start(t *testing.T, temporary string, args ...string) (*exec.Cmd, *strings.Builder) {
	self, err := os.Executable()
	testenv.Must(t, err)
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), self, args...)
	// Under Bazel, a test's program would otherwise start a copy of itself to collect its results.
	cmd.Env, cmd.Stderr = append(os.Environ(), actAsKernelgen+"=1", "TMPDIR="+temporary, "GO_TEST_WRAP=0"), &output
	testenv.Must(t, cmd.Start())
	return cmd, &output
}

func pipe(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	testenv.Must(t, syscall.Mkfifo(path, 0o666))
	return path
}

func TestSignalStopsEveryVerb(t *testing.T) {
	for _, line := range []string{
		"check IN", "names IN", "explain IN 0", "create-library IN OUT/new/out HIP --keep-build-tmp --llvm=LLVM", "benchmark IN --llvm=LLVM",
		"verify DIR", "diff DIR DIR", "emit --target=gfx942 --out=OUT/a.s IN",
	} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			in, out := pipe(t, "TensileLibrary_lazy_gfx942.dat"), t.TempDir()
			args, paths := strings.Fields(line), strings.NewReplacer("IN", in, "DIR", filepath.Dir(in), "OUT", out, "LLVM", testenv.LLVM(t))
			for i := range args {
				args[i] = paths.Replace(args[i])
			}
			cmd, output := start(t, out, args...)
			// This returns once the verb is reading its input, which never comes.
			input, err := os.OpenFile(in, os.O_WRONLY, 0)
			testenv.Must(t, errors.Join(err, cmd.Process.Signal(signal)))
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(output.String(), signal.String()) {
				t.Errorf("%s: %v\n%s", line, err, output)
			}
			wantSame(t, "", list(t, out))
			testenv.Must(t, input.Close())
		}
	}
}

func TestStoppedBuildEndsItsToolsAndLosesNothing(t *testing.T) {
	out, logic := folder(t, "library/TensileNotes.md", "notes"), folder(t, "a.yaml", gridLogic)
	create(t, 0, folder(t, "a.yaml", smallLogic), out)
	before := describe(t, out, "library", "report.json", "report.html")

	// A linker that never ends, and holds a pipe open while it lives. After SIGKILL only the tool itself can be ended, not its children.
	for _, c := range []struct {
		signal syscall.Signal
		linker string
	}{{syscall.SIGTERM, "sleep 3600 3>\"$ALIVE\"; true"}, {syscall.SIGKILL, "exec sleep 3600 3>\"$ALIVE\""}} {
		llvm, alive := folder(t, "bin/ld.lld", "#!/bin/sh\n"+c.linker), pipe(t, "alive")
		t.Setenv("ALIVE", alive)
		testenv.Must(t, os.Chmod(llvm+"/bin/ld.lld", 0o777))
		for _, name := range []string{"/bin/clang", "/bin/llvm-mc"} {
			testenv.Must(t, os.Symlink(testenv.LLVM(t)+name, llvm+name))
		}
		cmd, _ := start(t, t.TempDir(), "create-library", logic, out, "HIP", "--llvm", llvm, "--jobs=1")
		linker, err := os.Open(alive)
		testenv.Must(t, err)
		wantText(t, create(t, 1, logic, out), "another build is writing")
		testenv.Must(t, cmd.Process.Signal(c.signal))
		if cmd.Wait() == nil {
			t.Error("the build succeeded")
		}
		_, err = io.ReadAll(linker)
		testenv.Must(t, errors.Join(err, linker.Close()))
		wantSame(t, before, describe(t, out, "library", "report.json", "report.html"))
		if c.signal == syscall.SIGTERM {
			wantSame(t, "library report.html report.json", list(t, out))
		}
	}
	create(t, 0, logic, out)
	wantSame(t, "library report.html report.json", list(t, out))
}
