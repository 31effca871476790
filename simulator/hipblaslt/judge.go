package hipblaslt

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/internal/remote"
)

// A Judge is hipBLASLt as a hostcheck.Host.
type Judge struct {
	host    Host
	program string
}

// NewJudge prepares to check the host's library. It builds a small program in dir, which must outlast the check.
func NewJudge(h Host, dir string) (Judge, error) {
	if h.Runtime == nil || h.Options.DryRun {
		return Judge{}, errors.New("the check must run its launches on the simulator")
	}
	program, err := remote.Build(h.Runtime.LLVM(), h.Install.Libraries(), dir)
	return Judge{h, program}, err
}

// Start starts a process with a handle.
func (j Judge) Start(options hipruntime.Options, streamKGrid int) (hostcheck.Client, error) {
	return j.start(options, fmt.Sprint("TENSILE_STREAMK_FIXED_GRID=", streamKGrid), "HIPBLASLT_LOG_LEVEL=1")
}

func (j Judge) start(options hipruntime.Options, settings ...string) (*client, error) {
	j.host.Options = options
	c := &client{release: j.host.Install.Release, output: &bytes.Buffer{}}
	cmd := j.host.Command(j.program)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, settings...), c.output, c.output
	var err error
	if c.Process, err = remote.Start(cmd, j.host.Run, "libhipblaslt.so.1"); err != nil {
		return nil, err
	}
	handle := c.Alloc(8)
	c.Queue("hipblasLtCreate", handle)
	if c.Release(); c.Err() != nil {
		return nil, errors.Join(c.Err(), c.Close())
	}
	c.handle = handle.Word(0)
	return c, nil
}

// The lines of the host's log that say why it refuses, most telling first: an invalid request, an unmet predicate, any error.
var reasonLines = []*regexp.Regexp{
	regexp.MustCompile(`(?m)\[Error\]\[validate\w+\] (.*?) *$`),
	regexp.MustCompile(`(?m)^0: (\w+.*?) *$`),
	regexp.MustCompile(`(?m)\[Error\]\[\w+\] (.*?) *$`),
}

// Explain has the host log why it refuses.
func (j Judge) Explain(options hipruntime.Options, r hostcheck.Request, index int) (reasons []string) {
	c, err := j.start(options, "HIPBLASLT_LOG_LEVEL=4")
	if err != nil {
		return nil
	}
	_ = c.Admits(r, index) // The check has met any error already.
	_ = c.Close()
	for _, pattern := range reasonLines {
		for _, match := range pattern.FindAllStringSubmatch(c.output.String(), -1) {
			if !slices.Contains(reasons, match[1]) {
				reasons = append(reasons, match[1])
			}
		}
		if len(reasons) > 0 {
			return reasons
		}
	}
	if !r.Type.UseBeta && !r.Type.Grouped {
		return []string{"it is only for beta 0, and the C API's heuristic always asks with beta 1"}
	}
	return nil
}
