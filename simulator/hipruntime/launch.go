package hipruntime

import (
	"fmt"

	"rules_rocm/simulator"
)

// The keys of a launch's "extra" list.
const (
	extraBuffer = 1
	extraSize   = 2
)

// A configuration is what stands between <<< and >>>.
type configuration struct {
	grid, block        [3]uint32
	dynamicLDS, stream uint64
}

// dim3 unpacks a dim3 that was passed by value, in two words.
func dim3(xy, z uint64) [3]uint32 { return [3]uint32{uint32(xy), uint32(xy >> 32), uint32(z)} }

func dimensions(x, y, z uint64) [3]uint32 { return [3]uint32{uint32(x), uint32(y), uint32(z)} }

func inWorkItems(grid, block [3]uint32, dynamicLDS uint64) simulator.Dispatch {
	d := simulator.Dispatch{DynamicLDS: int(uint32(dynamicLDS))}
	for i := range grid {
		d.Grid[i], d.Block[i] = int(grid[i]), int(block[i])
	}
	return d
}

func inWorkgroups(grid, block [3]uint32, dynamicLDS uint64) simulator.Dispatch {
	d := inWorkItems(grid, block, dynamicLDS)
	for i := range d.Grid {
		d.Grid[i] *= d.Block[i]
	}
	return d
}

func (s *session) pushConfiguration(a args) status {
	s.thread.configurations = append(s.thread.configurations, configuration{dim3(a[0], a[1]), dim3(a[2], a[3]), a[4], a[5]})
	return success
}

func (s *session) popConfiguration(a args) status {
	last := len(s.thread.configurations) - 1
	if last < 0 {
		return errInvalidConfiguration
	}
	c := s.thread.configurations[last]
	s.thread.configurations = s.thread.configurations[:last]
	for i, value := range []any{c.grid, c.block, c.dynamicLDS, c.stream} {
		s.client.store(a[i], value)
	}
	return success
}

func (s *session) launchRegistered(a args) status {
	registered, ok := s.registered[a[0]]
	if !ok {
		return errInvalidDeviceFunction
	}
	k, err := registered.find()
	if err != nil {
		s.fail(err)
		return errInvalidDeviceFunction
	}
	return s.launch(k, inWorkgroups(dim3(a[1], a[2]), dim3(a[3], a[4]), a[6]), a[5], 0)
}

func (s *session) launchBetweenEvents(a args) status {
	s.recordEvent(args{a[8]})
	defer s.recordEvent(args{a[9]})
	return s.launchRegistered(a)
}

func (s *session) launchInWorkgroups(a args) status {
	d := inWorkgroups(dimensions(a[1], a[2], a[3]), dimensions(a[4], a[5], a[6]), a[7])
	return s.launch(s.kernels[a[0]], d, a[9], a[10])
}

func (s *session) launchInWorkItems(a args) status {
	// A null event is no handle, and recording it does nothing.
	s.recordEvent(args{a[11]})
	defer s.recordEvent(args{a[12]})
	d := inWorkItems(dimensions(a[1], a[2], a[3]), dimensions(a[4], a[5], a[6]), a[7])
	return s.launch(s.kernels[a[0]], d, a[9], a[10])
}

// launch runs a kernel whose arguments come as an array of pointers or in an "extra" list.
func (s *session) launch(k kernel, d simulator.Dispatch, pointers, extra uint64) status {
	if k.Kernel == nil {
		return errInvalidHandle
	}
	for i := range d.Grid {
		if d.Grid[i] <= 0 || d.Grid[i] >= 1<<32 || d.Block[i] == 0 || d.Block[i] > maxBlockSize {
			return errInvalidConfiguration
		}
	}
	layout, err := k.Args()
	if err == nil && extra != 0 {
		d.Args, err = s.packedArguments(extra)
	} else if pointers != 0 {
		d.Args = s.gatherArguments(layout, pointers)
	}
	// The real runtime replaces an argument with garbage if it reaches past the bytes that were passed.
	declared := extent(layout)
	if err == nil && len(d.Args) < declared {
		err = fmt.Errorf("the program passes %d bytes of arguments, and the kernel declares %d", len(d.Args), declared)
	}
	if err != nil {
		s.fail(fmt.Errorf("launching %s: %w", k.Name(), err))
		return errInvalidValue
	}
	launch := Launch{Kernel: k.Name(), File: k.file, Grid: d.Grid, Block: d.Block, Args: d.Args, Declared: declared, BuiltIn: k.builtIn}
	if s.options.Trace != nil {
		s.options.Trace(launch)
	}
	if s.options.DryRun || s.client.err != nil {
		return success
	}
	if err := s.device.Launch(k.Kernel, d); err != nil {
		s.fail(err)
		return errLaunchFailure
	}
	if s.options.Inspect != nil {
		s.options.Inspect(launch, s.device)
	}
	return success
}

func (s *session) packedArguments(extra uint64) ([]byte, error) {
	const maxSize = 4096
	var buffer, size uint64
	for ; ; extra += 16 {
		switch s.client.word(extra) {
		case extraBuffer:
			buffer = s.client.word(extra + 8)
		case extraSize:
			size = s.client.word(s.client.word(extra + 8))
		default:
			if size > maxSize {
				return nil, fmt.Errorf("%d bytes of arguments are more than a kernel can take", size)
			}
			packed := make([]byte, size)
			s.client.read(buffer, packed)
			return packed, nil
		}
	}
}

func extent(layout []simulator.Arg) (size int) {
	for _, arg := range layout {
		size = max(size, arg.Offset+arg.Size)
	}
	return size
}

func (s *session) gatherArguments(layout []simulator.Arg, pointers uint64) []byte {
	packed := make([]byte, extent(layout))
	for i, arg := range layout {
		s.client.read(s.client.word(pointers+8*uint64(i)), packed[arg.Offset:][:arg.Size])
	}
	return packed
}
