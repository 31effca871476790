// Kernelcheck runs the GEMM kernels of a library folder on the CPU, with the hardware's
// rules checked, and compares their results with a reference.
//
// Usage:
//
//	kernelcheck [flags] LIBRARY_DIR
//	kernelcheck [flags] -source=KERNEL_FILE... MANIFEST...
//
// The second form checks the commands and DLRM kernels of a rocm_kernel_library.
// It exits with status 1 if a case fails, and 2 if it could not run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"rules_rocm/simulator/gemmcheck"
)

var errFailed = errors.New("a case failed")

func main() {
	switch err := run(os.Args[1:], os.Stdout); {
	case errors.Is(err, errFailed):
		os.Exit(1)
	case err != nil && !errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(os.Stderr, "kernelcheck:", err)
		os.Exit(2)
	}
}

func (c *config) casesOf(k *gemmcheck.Kernel) []gemmcheck.Case {
	var cases []gemmcheck.Case
	switch {
	case c.corners:
		cases = append(cases, k.LargeCase(gemmcheck.Large{M: c.size[0], N: c.size[1], K: c.size[2], Batch: c.size[3], GSU: c.gsu, Plain: true}))
	case c.size != nil:
		cases = append(cases, k.PlainCase(c.size[0], c.size[1], c.size[2], c.size[3], c.gsu))
	case c.quick:
		cases = append(cases, k.QuickCase())
	default:
		cases = k.Cases()
	}
	return slices.DeleteFunc(cases, func(x gemmcheck.Case) bool { return !c.cases.MatchString(x.Name) })
}

// selected returns this shard's kernels. Only a shard may be empty: filters that match nothing are an error.
func (c *config) selected(kernels []*gemmcheck.Kernel) ([]*gemmcheck.Kernel, error) {
	total := len(kernels)
	kernels = slices.DeleteFunc(kernels, func(k *gemmcheck.Kernel) bool {
		return !c.kernels.MatchString(k.Name) || len(c.casesOf(k)) == 0
	})
	if len(kernels) == 0 {
		return nil, fmt.Errorf("none of the %d kernels matches -kernel and has a case that matches -case", total)
	}
	if c.sample > 0 {
		kernels = gemmcheck.Sample(kernels, c.sample, c.seed)
	}
	return shardOf(c, kernels), nil
}

func shardOf[T any](c *config, all []T) (shard []T) {
	for i := c.shard; i < len(all); i += c.shards {
		shard = append(shard, all[i])
	}
	return shard
}

func run(args []string, out io.Writer) error {
	c, err := parse(args)
	if err != nil {
		return err
	}
	// Bazel takes this file as the sign that a test honours its shards.
	if path := os.Getenv("TEST_SHARD_STATUS_FILE"); path != "" {
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			return err
		}
	}
	if c.manifests != nil {
		return c.checkManifests(out)
	}
	kernels, leftOut, err := gemmcheck.OpenOwn(c.llvm, c.dir, c.withBase)
	if err != nil {
		return err
	}
	if kernels, err = c.selected(kernels); err != nil {
		return err
	}
	r := &report{config: c, out: out}
	if leftOut != "" {
		r.printf("not checked: %s; -with-base adds those for the overlay's targets\n", leftOut)
	}
	if c.list {
		r.list(kernels)
		return r.err
	}
	for results := range gemmcheck.Sweep(kernels, c.casesOf, gemmcheck.Options{Seed: c.seed, Unchecked: c.unchecked}) {
		if r.add(results); r.mustStop() {
			break
		}
	}
	return r.finish(len(kernels))
}
