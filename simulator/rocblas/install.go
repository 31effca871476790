// Package rocblas runs stock rocBLAS's own clients on a kernel library.
package rocblas

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"rules_rocm/simulator"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/stock"
)

const (
	// Version is the release that judges.
	Version = "7.2.4"
	// Variable is the environment variable that names its install.
	Variable = "RULES_ROCM_ROCBLAS"
	// rocBLAS has kernels of its own, which Debian does not build for gfx950. These then run in their place.
	shippedProcessor = "gfx942"
)

// An Install is Debian's rocBLAS, unpacked.
type Install struct{ dir string }

// Open returns the install in dir, the folder that tools/rocblas/fetch.sh prints.
func Open(dir string) (Install, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Install{}, err
	}
	i := Install{dir}
	if _, err := os.Stat(i.object()); err != nil {
		return Install{}, fmt.Errorf("%s does not hold rocBLAS %s: %w", dir, Version, err)
	}
	return i, nil
}

func (i Install) path(name string) string { return filepath.Join(i.dir, "usr", name) }

func (i Install) object() string { return i.path("lib/x86_64-linux-gnu/librocblas.so.5.2") }

// ShippedLibrary returns the folder of AMD's own kernels, of which only those for gfx942 are unpacked.
func (i Install) ShippedLibrary() string { return i.path("lib/x86_64-linux-gnu/rocblas/5/library") }

// BenchProgram returns the path of rocblas-bench.
func (i Install) BenchProgram() string { return i.path("libexec/rocm/librocblas5-bench/rocblas-bench") }

func (i Install) testProgram() string { return i.path("libexec/rocm/librocblas5-tests/rocblas-test") }

// Runtime builds, in dir, a stand-in with the symbols that rocBLAS and its clients ask for.
func (i Install) Runtime(plain *hipruntime.Runtime, dir string) (*hipruntime.Runtime, error) {
	return plain.For(i.object(), dir, i.BenchProgram(), i.testProgram())
}

// A Host is stock rocBLAS with a kernel library and a device.
type Host struct {
	Install Install
	// Library is the folder of catalogs and code objects.
	Library string
	// Runtime comes from Install.Runtime. If it is nil, the system's HIP runtime and its GPU are used.
	Runtime *hipruntime.Runtime
	Options hipruntime.Options
}

// Command prepares a program that uses rocBLAS, for Run.
func (h Host) Command(program string, args ...string) *exec.Cmd {
	libraries := filepath.Dir(h.Install.object())
	cmd := stock.Command([]string{libraries, filepath.Join(libraries, "blas")}, program, args...)
	cmd.Env = append(cmd.Env, "ROCBLAS_TENSILE_LIBPATH="+h.Library)
	if h.Runtime != nil {
		// The clients' alarm is set for a GPU's speed.
		cmd.Env = append(cmd.Env, "ROCBLAS_TEST_TIMEOUT=0")
	}
	return cmd
}

// Run runs a command to its end.
func (h Host) Run(cmd *exec.Cmd) error {
	if h.Runtime == nil {
		return cmd.Run()
	}
	h.Options.FallbackProcessor = shippedProcessor
	h.Options.KnownFault = isTrsvFlag
	return h.Runtime.Run(cmd, h.Options)
}

// isTrsvFlag matches rocBLAS's own kernel for trsv, which trsm uses. Its workgroups wait for each other on a counter
// that is read and written with plain accesses between fences, and the simulator takes no such access for a flag.
func isTrsvFlag(f simulator.Finding) bool {
	return f.Rule == "visibility" && strings.HasPrefix(f.Kernel, "_ZL19rocblas_trsv_device")
}
