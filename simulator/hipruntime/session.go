package hipruntime

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"rules_rocm/simulator"
	"rules_rocm/simulator/internal/isa"
)

// A session is one client process and its device.
type session struct {
	runtime *Runtime
	options Options
	target  *isa.Target
	device  *simulator.Device
	client  *client
	// directory is where the client started.
	directory string
	shared    *sharedMemory
	failures  []error

	threads map[uint64]*thread
	// thread made the call that is being served.
	thread *thread

	handles     uint64
	allocated   uint64
	allocations map[uint64]allocation
	constants   map[string]uint64
	events      map[uint64]time.Time
	modules     map[uint64]module
	kernels     map[uint64]kernel
	fatBinaries map[uint64]func() (*simulator.Module, error)
	// registered is keyed by the address of the kernel's host stub.
	registered map[uint64]registeredKernel
}

type thread struct {
	lastError      status
	configurations []configuration
}

func newSession(r *Runtime, options Options, shared *sharedMemory) (*session, error) {
	target, err := isa.Lookup(options.Target)
	if err != nil {
		return nil, fmt.Errorf("cannot pose as %q: %w", options.Target, err)
	}
	if target.IsGeneric() {
		return nil, fmt.Errorf("cannot pose as %q: no device reports a generic target, so name one of its members", options.Target)
	}
	if options.ComputeUnits <= 0 {
		// HIP counts a pair of compute units that share their LDS as one.
		options.ComputeUnits = target.ComputeUnits / target.PooledUnits
	}
	device := options.Device
	if device == nil {
		device, err = simulator.NewDevice(options.Target, simulator.Options{
			Unchecked:    options.Unchecked,
			Seed:         options.Seed,
			OtherTargets: options.FallbackProcessor != "",
		})
	}
	if err != nil {
		return nil, err
	}
	if options.KnownFault != nil {
		device.Tolerate(options.KnownFault)
	}
	return &session{
		runtime: r, options: options, target: target, device: device, shared: shared,
		threads:     map[uint64]*thread{},
		allocations: map[uint64]allocation{},
		constants:   map[string]uint64{},
		events:      map[uint64]time.Time{},
		modules:     map[uint64]module{},
		kernels:     map[uint64]kernel{},
		fatBinaries: map[uint64]func() (*simulator.Module, error){},
		registered:  map[uint64]registeredKernel{},
	}, nil
}

// serve answers calls until the client has gone.
func (s *session) serve() {
	var r request
	for s.client.next(&r) {
		if s.shared.base == 0 {
			s.shared.base = s.client.ask(orderMap, 0, sharedSize)
		}
		if int64(s.shared.base) == -1 || r.Function >= uint64(len(functionNames)+len(s.runtime.lacking)) {
			s.fail(errors.New("the program cannot map shared memory, or has loaded another build of the stand-in"))
			return
		}
		if s.threads[r.Thread] == nil {
			s.threads[r.Thread] = &thread{}
		}
		s.thread = s.threads[r.Thread]
		f := s.runtime.function(int(r.Function))
		result := f.call(s, r.Args)
		// A finding already fails the run. Kept as the last error, it would stop the client at its next, sound, case.
		if result != success && result != errLaunchFailure && !f.notAnError {
			s.thread.lastError = result
		}
		s.client.order(orderReturn, uint64(result), 0)
	}
}

// fail makes the run fail, whatever the client does with the status. A repeated failure is kept once.
func (s *session) fail(err error) {
	if !slices.ContainsFunc(s.failures, func(old error) bool { return old.Error() == err.Error() }) {
		s.failures = append(s.failures, err)
	}
}

// newHandle never returns 0, 1 or 2, which name HIP's built-in streams.
func (s *session) newHandle() uint64 {
	s.handles += 16
	return s.handles
}

func (s *session) clientPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	// Not filepath.Join, which would take a .. in the path for the parent of a link's name.
	return cmp.Or(s.directory, ".") + "/" + path
}
