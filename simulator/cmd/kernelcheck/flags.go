package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"rules_rocm/internal/version"
)

type config struct {
	dir, llvm            string
	manifests, sources   []string
	kernels, cases       *regexp.Regexp
	quick, list, corners bool
	size                 []int
	gsu, sample          int
	shard, shards        int
	maxFailures          int
	verbose, unchecked   bool
	withBase             bool
	seed                 uint64
}

func parse(args []string) (*config, error) {
	c := &config{kernels: regexp.MustCompile(""), cases: regexp.MustCompile(""), shards: 1}
	flags := flag.NewFlagSet("kernelcheck [flags] LIBRARY_DIR", flag.ContinueOnError)
	pattern := func(into **regexp.Regexp) func(string) error {
		return func(text string) (err error) {
			*into, err = regexp.Compile(text)
			return err
		}
	}
	flags.StringVar(&c.llvm, "llvm", os.Getenv("RULES_ROCM_LLVM"), "`prefix` of an LLVM install, with llvm-objdump in bin/; RULES_ROCM_LLVM sets the default")
	flags.Func("kernel", "run only the kernels whose names match this `regexp`", pattern(&c.kernels))
	flags.Func("case", "run only the cases whose names match this `regexp`", pattern(&c.cases))
	flags.Func("source", "a kernel `file` of a rocm_kernel_library; may be repeated. The operands are then its manifests", func(path string) error {
		c.sources = append(c.sources, path)
		return nil
	})
	flags.BoolVar(&c.withBase, "with-base", false, "of an overlay, also run the base library's kernels for the overlay's targets")
	flags.BoolVar(&c.quick, "quick", false, "run one ragged case for each kernel")
	flags.Func("size", "run only D = A B at this size: `MxNxK` or MxNxKxBATCH", c.parseSize)
	flags.IntVar(&c.gsu, "gsu", 1, "with -size, split K in this many `slices`")
	flags.BoolVar(&c.corners, "corners", false, "with -size, run only the first and the last tile along M, N and the batches, so that the size may be huge")
	flags.IntVar(&c.sample, "sample", 0, "run a seeded sample of `n` kernels, or one of each problem type if that is more")
	flags.Uint64Var(&c.seed, "seed", 1, "seed for the sample, the data and the order of waves")
	flags.Func("shard", "run part i of n, as `i/n`, counting from 0; Bazel's test sharding sets the default", c.parseShard)
	flags.IntVar(&c.maxFailures, "max-failures", 20, "stop after `n` kernels have failed; 0 never stops")
	flags.BoolVar(&c.unchecked, "unchecked", false, "do not check the hardware's rules")
	flags.BoolVar(&c.list, "list", false, "print the kernels and their cases without running them")
	flags.BoolVar(&c.verbose, "v", false, "print every case, with the sizes that predicates exclude")
	version.AddFlag(flags, "kernelcheck")
	if total := os.Getenv("TEST_TOTAL_SHARDS"); total != "" {
		if err := c.parseShard(os.Getenv("TEST_SHARD_INDEX") + "/" + total); err != nil {
			return nil, fmt.Errorf("TEST_SHARD_INDEX and TEST_TOTAL_SHARDS: %w", err)
		}
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if c.sources != nil && flags.NArg() > 0 {
		c.manifests = flags.Args()
	}
	switch {
	case c.manifests != nil && (c.size != nil || c.withBase):
		return nil, errors.New("-size and -with-base do not apply to a rocm_kernel_library")
	case c.manifests == nil && flags.NArg() != 1:
		return nil, errors.New("give one library folder, after any flags; -help lists them")
	case c.llvm == "":
		return nil, errors.New("set -llvm or RULES_ROCM_LLVM to an LLVM install")
	case c.gsu < 1 || c.gsu > 1 && c.size == nil:
		return nil, errors.New("-gsu must be positive, and needs -size")
	case c.corners && c.size == nil:
		return nil, errors.New("-corners needs -size")
	case !c.corners && c.size != nil && c.largestTensor() > 1<<26:
		return nil, errors.New("a tensor may have 2^26 elements at most, except with -corners")
	case c.quick && c.size != nil:
		return nil, errors.New("-quick and -size exclude each other")
	}
	c.dir = flags.Arg(0)
	return c, nil
}

func numbers(text, separator string) []int {
	var values []int
	for field := range strings.SplitSeq(text, separator) {
		n, err := strconv.ParseUint(field, 10, 31)
		if err != nil {
			return nil
		}
		values = append(values, int(n))
	}
	return values
}

func (c *config) parseSize(text string) error {
	if c.size = numbers(text, "x"); len(c.size) == 3 {
		c.size = append(c.size, 1)
	}
	if len(c.size) != 4 || min(c.size[0], c.size[1], c.size[3]) == 0 {
		return errors.New("want MxNxK or MxNxKxBATCH, where only K may be 0")
	}
	return nil
}

func (c *config) largestTensor() float64 {
	m, n, k := float64(c.size[0]), float64(c.size[1]), float64(c.size[2])
	return max(m*n, m*k, n*k) * float64(c.size[3])
}

func (c *config) parseShard(text string) error {
	values := numbers(text, "/")
	if len(values) != 2 || values[0] >= values[1] {
		return errors.New("want i/n with 0 <= i < n")
	}
	c.shard, c.shards = values[0], values[1]
	return nil
}
