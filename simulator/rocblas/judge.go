package rocblas

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/internal/remote"
)

// HostName is the value of the rules' host attribute that builds for rocBLAS.
const HostName = "rocblas"

// A Judge is rocBLAS as a hostcheck.Host, once With has given it a library.
type Judge struct {
	Identity hostcheck.Identity

	host      Host
	line      line
	program   string
	solutions []*hostcheck.Solution
}

// A line is the versions of rocBLAS from major.minor up to the next line.
type line struct {
	major, minor int
	rocm, host   string
	// The API's number for the solution with index i is first + i*step.
	first, step int
}

var lines = []line{
	{0, 0, "6.3 or older", "", 1, 1},
	{4, 4, "6.4", HostName, 1, 1},
	{5, 0, "7.0 or 7.1", HostName, 1, 1},
	{5, 2, "7.2 or later", HostName, -11, -1},
}

// NewJudge asks the install what it is. It builds a small program in dir, which must outlast the check.
func NewJudge(h Host, dir string) (j Judge, err error) {
	if h.Options.DryRun {
		return j, errors.New("--dry-run would pass solutions without judging them")
	}
	j.host = h
	if j.program, err = remote.Build(h.LLVM, dir); err != nil {
		return j, err
	}
	err = j.identify()
	return j, err
}

// identify asks a process that has only loaded the library, so that no catalog can spoil the answer.
func (j *Judge) identify() error {
	p, err := j.load(j.host.Options)
	if err != nil {
		return err
	}
	text := p.Alloc(256)
	p.Queue("rocblas_get_version_string", text, len(text.Bytes))
	device := p.Device()
	var major, minor, patch int
	_, err = fmt.Fscanf(bytes.NewReader(text.Bytes), "%d.%d.%d", &major, &minor, &patch)
	if err := errors.Join(p.Err(), p.Close(), err); err != nil {
		return fmt.Errorf("cannot ask %s for its version and its device: %w", j.host.Install.object, err)
	}
	for _, l := range lines {
		if slices.Compare([]int{major, minor}, []int{l.major, l.minor}) >= 0 {
			j.line = l
		}
	}
	j.Identity = hostcheck.Identity{
		File: j.host.Install.object, Version: fmt.Sprintf("%d.%d.%d", major, minor, patch), ROCm: j.line.rocm, Host: j.line.host,
		Device: device.Name, Target: device.Target, ComputeUnits: device.ComputeUnits, Simulated: j.Simulated(),
	}
	return nil
}

// With returns the host for a library folder. It needs the folder's solutions, since rocBLAS names its first choice by kernel.
func (j Judge) With(library string, solutions []*hostcheck.Solution) hostcheck.Host {
	j.host.Library, j.solutions = library, solutions
	return j
}

// Simulated reports whether the device is the simulator.
func (j Judge) Simulated() bool { return j.host.Runtime != nil }

// Express returns why rocBLAS's API cannot make a request, or nil.
func (Judge) Express(r hostcheck.Request) error {
	t, g := &r.Type, &r.GEMMs[0]
	if g.Bias|g.AlphaVector|g.ScaleA|g.ScaleB|g.ScaleC|g.ScaleD|g.Amax != 0 || g.Activation != "" || t.UseE || t.Grouped || r.SplitK != 0 {
		return errors.New("rocBLAS has no epilogue, no groups and no way to split K")
	}
	if _, ok := typesOf(t); !ok {
		return fmt.Errorf("rocBLAS does not multiply %s by %s to %s in %s", t.A, t.B, t.D, t.Compute)
	}
	return nil
}

// Start starts a process with a handle.
func (j Judge) Start(options hipruntime.Options, streamKGrid int) (hostcheck.Client, error) {
	p, err := j.start(options, fmt.Sprint("TENSILE_STREAMK_FIXED_GRID=", streamKGrid))
	return &client{process: p, judge: j, options: options}, err
}

// unmetPredicate matches an innermost predicate that the host has printed with the value 0.
var unmetPredicate = regexp.MustCompile(`(\w+(?:\([^()]*\))?): (?:\([^()]*\) == )?0\b`)

// Explain has the host print its predicates.
func (j Judge) Explain(options hipruntime.Options, r hostcheck.Request, index int) []string {
	return j.ask(options, "TENSILE_DB=0x10", unmetPredicate, func(c *client) {
		// The first call loads the catalog, and tries every solution in it. The check has met any error already.
		_, _ = c.Admits(r, index), c.printed()
		_ = c.Admits(r, index)
	})
}

// loadError matches what the host's loader says of a catalog, without the list of the keys that it found.
var loadError = regexp.MustCompile(`(?m)^(Unknown key [^\n(]*[^\n( ]|Invalid subclass type \w+)`)

// ExplainLoad has the host's loader say what it rejects. Without TENSILE_DB it fails, or crashes, in silence.
func (j Judge) ExplainLoad(options hipruntime.Options, r hostcheck.Request) []string {
	reasons := j.ask(options, "TENSILE_DB=0x1000", loadError, func(c *client) {
		_, _ = c.allOffers(r) // The check has met any error already.
	})
	for i := range reasons { // The loader's word for a missing key is "unknown".
		reasons[i] = strings.Replace(reasons[i], "Unknown key", "a catalog lacks the key", 1)
	}
	return reasons
}

// ask runs an action under a setting that makes the host talk, and returns the first group of each match in what it says.
func (j Judge) ask(options hipruntime.Options, setting string, pattern *regexp.Regexp, action func(*client)) (answers []string) {
	p, err := j.start(options, setting)
	if err != nil {
		return nil
	}
	action(&client{process: p, judge: j})
	for _, match := range pattern.FindAllStringSubmatch(p.printed(), -1) {
		if !slices.Contains(answers, match[1]) {
			answers = append(answers, match[1])
		}
	}
	_ = p.Close()
	return answers
}
