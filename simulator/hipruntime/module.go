package hipruntime

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"rules_rocm/simulator"
	"rules_rocm/simulator/internal/bundle"
)

// A kernel is what a hipFunction_t stands for.
type kernel struct {
	*simulator.Kernel
	file    string
	builtIn bool
}

type module struct {
	*simulator.Module
	file string
}

// A registeredKernel is compiled into the client. Its name and code are read at its first launch, since
// programs register many more than they use.
type registeredKernel struct {
	name   func() string
	module func() (*simulator.Module, error)
}

// load reads a code object once for all clients, so that each kernel is disassembled only once.
func (r *Runtime) load(image io.ReaderAt, processors ...string) (*simulator.Module, error) {
	data, err := bundle.Extract(image, processors...)
	if err != nil {
		return nil, err
	}
	loader, _ := r.modules.LoadOrStore(sha256.Sum256(data), sync.OnceValues(func() (*simulator.Module, error) {
		return simulator.Load(r.llvm, data)
	}))
	return loader.(func() (*simulator.Module, error))()
}

func (s *session) clientImage(addr uint64) io.ReaderAt {
	return io.NewSectionReader(s.client, int64(addr), math.MaxUint32)
}

func (s *session) loadModule(a args) status {
	path := s.client.text(a[1])
	file, err := os.Open(s.clientPath(path))
	if err != nil {
		return errFileNotFound
	}
	defer func() { _ = file.Close() }()
	return s.addModule(a[0], file, path)
}

func (s *session) loadModuleData(a args) status {
	if a[1] == 0 {
		return errInvalidValue
	}
	return s.addModule(a[0], s.clientImage(a[1]), "")
}

// processors lists those whose code the device takes, the best first.
func (s *session) processors() []string {
	if s.target.Generic == "" {
		return []string{s.target.Name}
	}
	return []string{s.target.Name, s.target.Generic}
}

func (s *session) addModule(result uint64, image io.ReaderAt, file string) status {
	processors := s.processors()
	if filepath.Dir(file) == s.options.FallbackDir {
		processors = append(processors, s.options.FallbackProcessor)
	}
	m, err := s.runtime.load(image, processors...)
	if errors.Is(err, bundle.ErrNoSuchTarget) || err == nil && !slices.Contains(processors, m.Target()) {
		return errNoBinaryForGPU
	}
	if err != nil {
		s.fail(fmt.Errorf("loading the code object %q: %w", file, err))
		return errInvalidImage
	}
	handle := s.newHandle()
	s.modules[handle] = module{m, file}
	return s.client.store(result, handle)
}

func (s *session) unloadModule(a args) status {
	if _, ok := s.modules[a[0]]; !ok {
		return errInvalidHandle
	}
	delete(s.modules, a[0])
	return success
}

func (s *session) getFunction(a args) status {
	m, ok := s.modules[a[1]]
	if !ok {
		return errInvalidHandle
	}
	k := m.Kernel(s.client.text(a[2]))
	if k == nil {
		return errNotFound
	}
	handle := s.newHandle()
	s.kernels[handle] = kernel{Kernel: k, file: m.file}
	return s.client.store(a[0], handle)
}

func (s *session) registerFatBinary(a args) status {
	image := s.clientImage(s.client.word(a[0] + 8))
	handle := s.newHandle()
	s.fatBinaries[handle] = sync.OnceValues(func() (*simulator.Module, error) {
		return s.runtime.load(image, append(s.processors(), s.options.FallbackProcessor)...)
	})
	return status(handle)
}

func (s *session) registerFunction(a args) status {
	load, ok := s.fatBinaries[a[0]]
	if !ok {
		return errInvalidHandle
	}
	nameAddr := a[3]
	s.registered[a[1]] = registeredKernel{sync.OnceValue(func() string { return s.client.text(nameAddr) }), load}
	return success
}

func (r registeredKernel) find() (kernel, error) {
	m, err := r.module()
	if err != nil {
		return kernel{}, fmt.Errorf("loading the program's own kernel %s: %w", r.name(), err)
	}
	k := m.Kernel(r.name())
	if k == nil {
		return kernel{}, fmt.Errorf("the program registered %s, which its code object lacks", r.name())
	}
	return kernel{Kernel: k, builtIn: true}, nil
}
