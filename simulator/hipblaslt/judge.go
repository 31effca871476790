package hipblaslt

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

// A Judge is hipBLASLt as a hostcheck.Host.
type Judge struct {
	Identity Identity

	host    Host
	line    line
	program string
}

// NewJudge prepares to check the host's library, and asks the install what it is. It builds a small program and a
// stand-in that suits the install in dir, which must outlast the check.
func NewJudge(h Host, dir string) (j Judge, err error) {
	if h.Options.DryRun {
		return j, errors.New("--dry-run would pass solutions without judging them")
	}
	if h.Runtime != nil {
		h.LLVM = h.Runtime.LLVM()
		if h.Runtime, err = h.Runtime.For(h.Install.object, dir); err != nil {
			return j, err
		}
	}
	j.host = h
	if j.program, err = remote.Build(h.LLVM, dir); err != nil {
		return j, err
	}
	err = j.identify()
	return j, err
}

// With returns a judge of another library folder.
func (j Judge) With(library string) Judge {
	j.host.Library = library
	return j
}

// Simulated reports whether the device is the simulator.
func (j Judge) Simulated() bool { return j.host.Runtime != nil }

// Start starts a process with a handle.
func (j Judge) Start(options hipruntime.Options, streamKGrid int) (hostcheck.Client, error) {
	return j.start(options, fmt.Sprint("TENSILE_STREAMK_FIXED_GRID=", streamKGrid), "HIPBLASLT_LOG_LEVEL=1")
}

// load starts a process that has loaded the library and made no call.
func (j Judge) load(options hipruntime.Options, settings ...string) (c *client, err error) {
	j.host.Options = options
	c = &client{line: j.line, simulated: j.Simulated(), output: &bytes.Buffer{}}
	cmd := j.host.Command(j.program)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, settings...), c.output, c.output
	c.Process, err = remote.Start(cmd, j.host.Run, j.host.Install.object)
	return c, err
}

func (j Judge) start(options hipruntime.Options, settings ...string) (*client, error) {
	c, err := j.load(options, settings...)
	if err != nil {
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

// loadError matches what the host's loader says of a catalog, without the list of the keys that it found.
var loadError = regexp.MustCompile(`(?:Error loading msgpack data:\n)+([^\n(]+)`)

// ExplainLoad has the host's loader say what it rejects. Without TENSILE_DB it fails, or crashes, in silence.
func (j Judge) ExplainLoad(options hipruntime.Options, r hostcheck.Request) (reasons []string) {
	c, err := j.start(options, "TENSILE_DB=0x1000")
	if err != nil {
		return nil
	}
	_, _ = c.Offers(r, 1) // The check has met any error already.
	_ = c.Close()
	for _, match := range loadError.FindAllStringSubmatch(c.output.String(), -1) {
		// The loader's word for a missing key is "unknown". An unused key is an error only under TENSILE_DB.
		reason := strings.Replace(strings.TrimSpace(match[1]), "Unknown key", "a catalog lacks the key", 1)
		if !strings.Contains(reason, "Unused key") && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}
