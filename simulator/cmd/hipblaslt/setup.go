package main

import (
	"cmp"
	"fmt"
	"os"

	"rules_rocm/internal/hipflags"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
)

// A setup is what the flags of every verb say of the host and its device.
type setup struct {
	// checks is set for the verb check, which takes any install and reads the library folder itself.
	checks           bool
	install, library string
	gpu              bool
	device           *hipflags.Flags
}

// libraryFolder fails for a folder that does not exist, since the host would quietly use its own.
func (s *setup) libraryFolder(shipped string) (dir string, err error) {
	dir = cmp.Or(s.library, shipped)
	if !s.checks {
		_, err = os.ReadDir(dir)
	}
	return dir, err
}

func (s *setup) withHipBLASLt(version string, use func(hipblaslt.Host) error) (err error) {
	host := hipblaslt.Host{Options: s.device.Options, LLVM: s.device.LLVM}
	if host.Install, err = s.openHipBLASLt(version); err != nil {
		return err
	}
	if host.Library, err = s.libraryFolder(host.Install.ShippedLibrary()); err != nil {
		return err
	}
	if s.gpu {
		return use(host)
	}
	return s.device.Use(func(runtime *hipruntime.Runtime, options hipruntime.Options) error {
		host.Runtime, host.Options = runtime, options
		return use(host)
	})
}

func (s *setup) openHipBLASLt(version string) (hipblaslt.Install, error) {
	if s.checks && s.install != "" {
		return hipblaslt.Find(s.install)
	}
	release, err := hipblaslt.FindRelease(version)
	if err != nil {
		return hipblaslt.Install{}, err
	}
	dir := cmp.Or(s.install, os.Getenv(release.Variable))
	if dir == "" {
		return hipblaslt.Install{}, fmt.Errorf("run tools/hipblaslt/fetch.sh %s, and name its folder with --install or %s", release.Version, release.Variable)
	}
	return release.Open(dir)
}

// rocblasReleases are the values of --release that put rocBLAS in hipBLASLt's place.
var rocblasReleases = map[string]rocblas.Release{
	"rocblas": rocblas.Release72, "rocblas-7.2": rocblas.Release72, "rocblas-7.2.4": rocblas.Release72,
	"rocblas-6.4": rocblas.Release64, "rocblas-6.4.4": rocblas.Release64,
}

func (s *setup) withRocBLAS(release rocblas.Release, use func(rocblas.Host) error) (err error) {
	host := rocblas.Host{Options: s.device.Options, LLVM: s.device.LLVM}
	if host.Install, err = s.openRocBLAS(release); err != nil {
		return err
	}
	if host.Library, err = s.libraryFolder(host.Install.ShippedLibrary()); err != nil {
		return err
	}
	if s.gpu {
		return use(host)
	}
	return s.device.Use(func(plain *hipruntime.Runtime, options hipruntime.Options) error {
		dir, err := os.MkdirTemp("", "rocblas") // runUntilSignal removes it.
		if err != nil {
			return err
		}
		if host.Runtime, err = host.Install.Runtime(plain, dir); err != nil {
			return err
		}
		host.Options = options
		return use(host)
	})
}

func (s *setup) openRocBLAS(release rocblas.Release) (rocblas.Install, error) {
	if s.checks && s.install != "" {
		return rocblas.Find(s.install)
	}
	dir := cmp.Or(s.install, os.Getenv(release.Variable))
	if dir == "" {
		return rocblas.Install{}, fmt.Errorf("run tools/rocblas/fetch.sh %s, and name its folder with --install or %s", release.Version, release.Variable)
	}
	return release.Open(dir)
}
