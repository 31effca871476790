package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/simulator/gemmcheck"
)

// A kernel's first few failures are shown in detail, and the rest by name.
const detailedFailures, linesPerFailure = 2, 12

// A report prints results as they come, and counts them.
type report struct {
	*config
	out io.Writer
	err error

	kernels, failedKernels, cases, failedCases, exclusions int
	hosts                                                  []string
}

func (r *report) printf(format string, args ...any) {
	if _, err := fmt.Fprintf(r.out, format, args...); err != nil {
		r.err = err
	}
}

func (r *report) list(kernels []*gemmcheck.Kernel) {
	for _, k := range kernels {
		r.printf("%s\n", k.Name)
		for _, c := range r.casesOf(k) {
			r.printf("  %v\n", c)
		}
	}
}

func (r *report) add(results []gemmcheck.Result) {
	var failures []gemmcheck.Result
	for _, result := range results {
		if result.Err != nil {
			failures = append(failures, result)
		}
		r.exclusions += len(result.Exclusions)
	}
	if host := results[0].Kernel.Host(); host != "" && !slices.Contains(r.hosts, host) {
		r.hosts = append(r.hosts, host)
	}
	r.kernels, r.cases, r.failedCases = r.kernels+1, r.cases+len(results), r.failedCases+len(failures)
	name := results[0].Kernel.Name
	switch {
	case len(failures) > 0:
		r.failedKernels++
		r.printf("FAIL %s (%d of %d cases)\n", name, len(failures), len(results))
	case r.verbose:
		r.printf("ok   %s\n", name)
	}
	if r.verbose {
		for _, result := range results {
			r.detail(result)
		}
		return
	}
	var others []string
	for i, failure := range failures {
		if i < detailedFailures {
			r.detail(failure)
		} else {
			others = append(others, failure.Case.Name)
		}
	}
	if len(others) > 0 {
		r.printf("  also: %s\n", strings.Join(others, " "))
	}
	if len(failures) > 0 && r.size == nil {
		// A name's end tells kernels apart, and is short enough to type.
		r.printf("  rerun with: -seed %d -kernel '%s$' -case '^%s$'\n", r.seed, regexp.QuoteMeta(name[max(0, len(name)-16):]), failures[0].Case.Name)
	}
}

func (r *report) detail(result gemmcheck.Result) {
	r.printf("  %v\n", result.Case)
	if r.verbose {
		for _, exclusion := range result.Exclusions {
			r.printf("    (%s)\n", exclusion)
		}
	}
	if result.Err == nil {
		return
	}
	lines := strings.Split(strings.ReplaceAll(result.Err.Error(), result.Kernel.Name, "kernel"), "\n")
	if len(lines) > linesPerFailure && !r.verbose {
		lines = append(lines[:linesPerFailure], fmt.Sprintf("and %d more lines, which -v shows", len(lines)-linesPerFailure))
	}
	r.printf("    %s\n", strings.Join(lines, "\n    "))
}

func (r *report) mustStop() bool { return r.maxFailures > 0 && r.failedKernels == r.maxFailures }

func (r *report) finish(selected int) error {
	if r.kernels < selected {
		r.printf("stopped at -max-failures, with %d kernels not run\n", selected-r.kernels)
	}
	if len(r.hosts) > 0 {
		r.printf("launched as %s would\n", strings.Join(r.hosts, " and "))
	}
	r.printf("%d of %d kernels and %d of %d cases passed; predicates excluded %d sizes\n",
		r.kernels-r.failedKernels, r.kernels, r.cases-r.failedCases, r.cases, r.exclusions)
	if r.err == nil && r.failedKernels > 0 {
		return errFailed
	}
	return r.err
}
