package rocblas

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"rules_rocm/simulator"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/internal/remote"
	"rules_rocm/simulator/stock"
)

// A process has rocBLAS loaded.
type process struct {
	*remote.Process
	handle uint64
	// output is a file, so that all that a call printed can be read when it returns.
	output *os.File
}

// load starts a process that has made no call.
func (j Judge) load(options hipruntime.Options, settings ...string) (*process, error) {
	written, err := os.CreateTemp("", "rocblas")
	if err != nil {
		return nil, err
	}
	p := &process{}
	if p.output, err = os.Open(written.Name()); err != nil {
		return nil, err
	}
	defer func() { _, _ = written.Close(), os.Remove(written.Name()) }()
	j.host.Options = options
	cmd := j.host.Command(j.program)
	// Some builds would give a call to hipBLASLt, and not to the library.
	cmd.Env = slices.Concat(cmd.Env, []string{"ROCBLAS_USE_HIPBLASLT=0", "ROCBLAS_VERBOSE_TENSILE_ERROR=1"}, settings)
	cmd.Stdout, cmd.Stderr = written, written
	if p.Process, err = remote.Start(cmd, j.host.Run, j.host.Install.object); err != nil {
		return nil, errors.Join(err, p.output.Close())
	}
	return p, nil
}

func (j Judge) start(options hipruntime.Options, settings ...string) (*process, error) {
	p, err := j.load(options, settings...)
	if err != nil {
		return nil, err
	}
	handle := p.Alloc(8)
	p.Queue("rocblas_create_handle", handle)
	if p.Release(); p.Err() != nil {
		return nil, errors.Join(p.Err(), p.Close())
	}
	p.handle = handle.Word(0)
	return p, nil
}

// printed returns what the process has written since it was last asked.
func (p *process) printed() string {
	text, _ := io.ReadAll(p.output) // A failure only leaves an explanation shorter.
	return string(text)
}

func (p *process) Close() error {
	err := p.Process.Close()
	if last := stock.LastLines(p.printed(), 2); (err != nil || p.HostFailed) && !errors.As(err, new(simulator.Findings)) && last != "" {
		err = errors.Join(err, fmt.Errorf("rocBLAS's last output was:\n%s", last))
	}
	return errors.Join(err, p.output.Close())
}
