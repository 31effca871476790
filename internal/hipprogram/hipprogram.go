// Package hipprogram lets a test build a C++ program against the real HIP headers and run it on the stand-in runtime.
package hipprogram

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipruntime"
)

// Run compiles source with the system's C++ compiler, runs it on a simulated gfx942 with every check on,
// and returns what it printed. A warning, a finding or a failure of the program ends the test.
func Run(tb testing.TB, source, includeDir string, args ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	headers := filepath.Join(testenv.HipBLASLt(tb), "usr", "include")
	runtime, err := hipruntime.New(testenv.LLVM(tb), dir)
	if err != nil {
		tb.Fatal(err)
	}
	program := filepath.Join(dir, "program")
	// The folder also holds another C library's headers, so it is searched last.
	compile := exec.Command("c++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-D__HIP_PLATFORM_AMD__", "-idirafter", headers,
		"-I", includeDir, "-o", program, source, "-L", dir, "-lamdhip64")
	if output, err := compile.CombinedOutput(); err != nil {
		tb.Fatalf("compiling %s: %v\n%s", source, err, output)
	}
	var output strings.Builder
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = &output, &output
	if err := runtime.Run(command, hipruntime.Options{Target: "gfx942", Seed: 1}); err != nil {
		tb.Fatalf("%s: %v\n%s", source, err, &output)
	}
	return output.String()
}
