// Package hipblaslt runs stock hipBLASLt's own clients on a kernel library.
package hipblaslt

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/stock"
)

// The clients prepare their inputs on the device, and Debian builds those kernels for no later CDNA
// processor than this.
const shippedProcessor = "gfx90a"

// An Install is a build of hipBLASLt. Only an unpacked Debian release has a Release and clients.
type Install struct {
	Release
	dir string
	// object is the path of the shared library.
	object string
}

// Open returns the install in dir, the folder that tools/hipblaslt/fetch.sh prints for the release.
func (r Release) Open(dir string) (Install, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Install{}, err
	}
	i := Install{r, dir, filepath.Join(dir, "usr/lib/x86_64-linux-gnu", r.library)}
	if _, err := os.Stat(i.object); err != nil {
		return Install{}, fmt.Errorf("%s does not hold hipBLASLt %s: %w", dir, r.Version, err)
	}
	return i, nil
}

// Find returns the install that has its library at a path, or in a usual place below it. It has no Release.
func Find(path string) (Install, error) {
	object, err := stock.Find(path, "hipBLASLt")
	return Install{object: object}, err
}

func (i Install) path(name string) string { return filepath.Join(i.dir, "usr", name) }

// Libraries returns the folder of its shared libraries.
func (i Install) Libraries() string { return filepath.Dir(i.object) }

// ShippedLibrary returns the folder of AMD's own kernels.
func (i Install) ShippedLibrary() string { return filepath.Join(i.Libraries(), "hipblaslt/library") }

// BenchProgram returns the path of hipblaslt-bench.
func (i Install) BenchProgram() string {
	return i.path("libexec/rocm/libhipblaslt1-bench/hipblaslt-bench")
}

func (i Install) testFile(name string) string {
	return i.path("libexec/rocm/libhipblaslt1-tests/" + name)
}

func (i Install) command(program string, args ...string) *exec.Cmd {
	return stock.Command([]string{i.Libraries()}, program, args...)
}

// A Host is stock hipBLASLt with a kernel library and a device.
type Host struct {
	Install Install
	// Library is the folder of catalogs and code objects.
	Library string
	// Runtime simulates the device. If it is nil, the system's HIP runtime and its GPU are used.
	Runtime *hipruntime.Runtime
	Options hipruntime.Options
	// LLVM is the prefix of an LLVM install. It is needed only for a Judge, and only without a Runtime.
	LLVM string
	// Env adds to the clients' environment.
	Env []string
}

// Command prepares a program that uses hipBLASLt, for Run.
func (h Host) Command(program string, args ...string) *exec.Cmd {
	cmd := h.Install.command(program, args...)
	cmd.Env = append(cmd.Env, "HIPBLASLT_TENSILE_LIBPATH="+h.Library)
	if h.Runtime != nil {
		// The clients' idle OpenMP threads would spin while the simulator works, and their alarm is set for a GPU's speed.
		cmd.Env = append(cmd.Env, "OMP_WAIT_POLICY=passive", "HIPBLASLT_TEST_TIMEOUT=0")
	}
	cmd.Env = append(cmd.Env, h.Env...)
	return cmd
}

// Run runs a command to its end.
func (h Host) Run(cmd *exec.Cmd) error {
	if h.Runtime == nil {
		return cmd.Run()
	}
	h.Options.FallbackProcessor = shippedProcessor
	return h.Runtime.Run(cmd, h.Options)
}
