package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"rules_rocm/internal/hipflags"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
	"rules_rocm/simulator/stock"
)

// rocblasReleases are the values of --release that put rocBLAS in hipBLASLt's place.
var rocblasReleases = map[string]rocblas.Release{
	"rocblas": rocblas.Release72, "rocblas-7.2": rocblas.Release72, "rocblas-7.2.4": rocblas.Release72,
	"rocblas-6.4": rocblas.Release64, "rocblas-6.4.4": rocblas.Release64,
}

func openRocBLAS(release rocblas.Release, dir string) (rocblas.Install, error) {
	if dir = cmp.Or(dir, os.Getenv(release.Variable)); dir == "" {
		return rocblas.Install{}, fmt.Errorf("run tools/rocblas/fetch.sh %s, and name its folder with --install or %s", release.Version, release.Variable)
	}
	return release.Open(dir)
}

// withDevice calls use with the host on the device that the common flags describe.
func withDevice(host rocblas.Host, device *hipflags.Flags, gpu bool, use func(rocblas.Host) error) error {
	if gpu {
		return use(host)
	}
	return device.Use(func(plain *hipruntime.Runtime, options hipruntime.Options) error {
		dir, err := os.MkdirTemp("", "rocblas") // It goes with the verb's own temporary folder.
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

func (f *testFlags) runRocBLAS(host rocblas.Host, args []string) error {
	s := f.selection
	if len(args)+len(s.Without)+len(s.Include) > 0 {
		return errors.New("rocBLAS's cases are packaged, so there is no use for a file, --include or --without")
	}
	if host.Options.DryRun {
		return errDryRun
	}
	groups, err := host.Install.Select(rocblas.Selection{
		Category: s.Category, Functions: s.Groups, Types: f.types, MaxWork: s.MaxWork, Sample: s.Sample, Seed: host.Options.Seed, Numbers: s.Numbers,
	})
	if err != nil {
		return err
	}
	var counting sync.Mutex
	ran, reached, covered := false, 0, map[rocblas.Problem]bool{}
	err = f.judge(groups, host.Options.Target, func(g stock.Group) (stock.Result, error) {
		result, err := host.Test(g)
		counting.Lock()
		defer counting.Unlock()
		ran, reached = true, reached+result.Reached
		maps.Copy(covered, result.Covered)
		return result.Result, err
	})
	if !ran || host.Runtime == nil {
		return err
	}
	fmt.Printf("%d cases launched a kernel of the library\n", reached)
	printCoverage(rocblas.Problems(f.types), covered)
	if err == nil && reached == 0 {
		return rocblas.ErrNoLaunch
	}
	return err
}

func printCoverage(problems []rocblas.Problem, covered map[rocblas.Problem]bool) {
	fmt.Printf("%d of %d problem types launched one and passed\n", len(covered), len(problems))
	// The shorter list says as much as the longer.
	listCovered, label := len(covered) < len(problems)/2, "not covered"
	if listCovered {
		label = "covered"
	}
	var names []string
	for _, p := range slices.DeleteFunc(problems, func(p rocblas.Problem) bool { return covered[p] != listCovered }) {
		names = append(names, p.String())
	}
	if len(names) > 0 {
		fmt.Printf("    %s: %s\n", label, strings.Join(names, ", "))
	}
}
