package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"rules_rocm/launch"
	"rules_rocm/launch/simulated"
	"rules_rocm/simulator"
	"rules_rocm/simulator/manifestcheck"
)

// A subject is a solution of a rocm_kernel_library, with the cases to run.
type subject struct {
	name  string
	cases []manifestcheck.Case
}

func (c *config) subjectsOf(path string, commands map[string]manifestcheck.Command) ([]subject, error) {
	manifest, err := launch.ReadManifest(path)
	if err != nil {
		return nil, err
	}
	library := &manifestcheck.Library{}
	if library.Device, err = simulator.NewDevice(manifest.Target, simulator.Options{Seed: c.seed, Unchecked: c.unchecked}); err != nil {
		return nil, err
	}
	if library.Library, err = launch.Open(simulated.Device{Device: library.Device, LLVM: c.llvm}, path); err != nil {
		return nil, err
	}
	var subjects []subject
	for _, s := range manifest.Solutions {
		cases, err := library.Cases(s, commands)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if c.quick {
			cases = cases[:1]
		}
		cases = slices.DeleteFunc(cases, func(x manifestcheck.Case) bool { return !c.cases.MatchString(x.Name) })
		if c.kernels.MatchString(s.Name) && len(cases) > 0 {
			subjects = append(subjects, subject{s.Name + " on " + manifest.Target, cases})
		}
	}
	return subjects, nil
}

// selectedSubjects returns this shard's solutions.
func (c *config) selectedSubjects() ([]subject, error) {
	commands, err := manifestcheck.ReadCommands(c.sources...)
	if err != nil {
		return nil, err
	}
	var all []subject
	for _, path := range c.manifests {
		subjects, err := c.subjectsOf(path, commands)
		if err != nil {
			return nil, err
		}
		all = append(all, subjects...)
	}
	if len(all) == 0 {
		return nil, errors.New("no solution matches -kernel and has a case that matches -case")
	}
	if c.sample > 0 {
		rand.New(rand.NewPCG(c.seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all = all[:min(c.sample, len(all))]
	}
	return shardOf(c, all), nil
}

// checkSubject reports whether a solution passed. One that its predicates keep from every case has not.
func (r *report) checkSubject(s subject) bool {
	var lines []string
	ran, failed := 0, 0
	for _, x := range s.cases {
		err := x.Run(rand.New(rand.NewPCG(r.seed, 1)))
		excluded := errors.As(err, new(*launch.Refusal))
		switch {
		case excluded:
			r.exclusions++
		case err != nil:
			ran, failed = ran+1, failed+1
		default:
			ran++
		}
		if err != nil && (!excluded || r.verbose) {
			lines = append(lines, fmt.Sprintf("  %s: %s\n", x.Name, strings.ReplaceAll(err.Error(), "\n", "\n    ")))
		}
	}
	r.cases, r.failedCases = r.cases+ran, r.failedCases+failed
	switch {
	case ran == 0:
		r.printf("FAIL %s: its predicates exclude every case, as -v shows\n", s.name)
	case failed > 0:
		r.printf("FAIL %s (%d of %d cases)\n", s.name, failed, ran)
	case r.verbose:
		r.printf("ok   %s\n", s.name)
	}
	r.printf("%s", strings.Join(lines, ""))
	return ran > 0 && failed == 0
}

// checkManifests checks the commands and DLRM kernels of a rocm_kernel_library.
func (c *config) checkManifests(out io.Writer) error {
	subjects, err := c.selectedSubjects()
	if err != nil {
		return err
	}
	r := &report{config: c, out: out}
	if c.list {
		for _, s := range subjects {
			r.printf("%s\n", s.name)
			for _, x := range s.cases {
				r.printf("  %s\n", x.Name)
			}
		}
		return r.err
	}
	for _, s := range subjects {
		r.kernels++
		if !r.checkSubject(s) {
			r.failedKernels++
		}
		if r.mustStop() {
			break
		}
	}
	return r.finish(len(subjects))
}
