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

// An Install is a build of rocBLAS. Only an unpacked Debian release has a Release and clients.
type Install struct {
	Release
	dir string
	// object is the path of the shared library.
	object string
}

// Open returns the install in dir, the folder that tools/rocblas/fetch.sh prints for the release.
func (r Release) Open(dir string) (Install, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Install{}, err
	}
	i := Install{r, dir, filepath.Join(dir, "usr/lib/x86_64-linux-gnu", fmt.Sprint("librocblas.so.", r.major))}
	if _, err := os.Stat(i.object); err != nil {
		return Install{}, fmt.Errorf("%s does not hold rocBLAS %s: %w", dir, r.Version, err)
	}
	return i, nil
}

// Find returns the install that has its library at a path, or in a usual place below it.
func Find(path string) (Install, error) {
	object, err := stock.Find(path, "rocBLAS")
	return Install{object: object}, err
}

// path gives the place of a file of Debian's packages, whose name has * for the major version.
func (i Install) path(name string) string {
	return filepath.Join(i.dir, "usr", strings.Replace(name, "*", fmt.Sprint(i.major), 1))
}

// ShippedLibrary returns the folder of AMD's own kernels. Of a Debian release's, only those for gfx942 are unpacked.
func (i Install) ShippedLibrary() string {
	if i.dir == "" {
		return filepath.Join(filepath.Dir(i.object), "rocblas/library")
	}
	return i.path("lib/x86_64-linux-gnu/rocblas/*/library")
}

// BenchProgram returns the path of rocblas-bench.
func (i Install) BenchProgram() string { return i.path("libexec/rocm/librocblas*-bench/rocblas-bench") }

func (i Install) testProgram() string { return i.path("libexec/rocm/librocblas*-tests/rocblas-test") }

// Runtime builds, in dir, a stand-in with the symbols that rocBLAS and any clients ask for.
func (i Install) Runtime(plain *hipruntime.Runtime, dir string) (*hipruntime.Runtime, error) {
	if i.dir == "" {
		return plain.For(i.object, dir)
	}
	return plain.For(i.object, dir, i.BenchProgram(), i.testProgram())
}

// A Host is stock rocBLAS with a kernel library and a device.
type Host struct {
	Install Install
	// Library is the folder of catalogs and code objects.
	Library string
	// Runtime comes from Install.Runtime. If it is nil, the system's HIP runtime and its GPU are used.
	Runtime *hipruntime.Runtime
	Options hipruntime.Options
	// LLVM is the prefix of an LLVM install. It is needed only for a Judge.
	LLVM string
}

// Command prepares a program that uses rocBLAS, for Run.
func (h Host) Command(program string, args ...string) *exec.Cmd {
	libraries := filepath.Dir(h.Install.object)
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
	h.Options.FallbackProcessor = h.Install.shippedProcessor
	h.Options.KnownFault = isTrsvFlag
	return h.Runtime.Run(cmd, h.Options)
}

// isTrsvFlag matches rocBLAS's own kernel for trsv, which trsm uses. Its workgroups wait for each other on a counter
// that is read and written with plain accesses between fences, and the simulator takes no such access for a flag.
func isTrsvFlag(f simulator.Finding) bool {
	return f.Rule == "visibility" && strings.HasPrefix(f.Kernel, "_ZL19rocblas_trsv_device")
}
