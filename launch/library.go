package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A Stream is a device's handle for a queue of work. Zero is the default stream.
type Stream uintptr

// A Device runs kernels. Package simulated has one that needs no GPU; over HIP, each method is one or two calls.
type Device interface {
	// Load loads a code object, a linked ELF file.
	Load(codeObject []byte) (Module, error)
	// Time calls enqueue, waits for the stream, and returns how long the work that it put there took.
	Time(stream Stream, enqueue func() error) (time.Duration, error)
}

// A Module is a code object on a device.
type Module interface {
	// Launch puts a kernel on a stream. It may return before the kernel has run.
	Launch(stream Stream, invocation Invocation) error
}

// A Library is a manifest whose code object is loaded on a device.
type Library struct {
	*Manifest
	device  Device
	modules map[string]Module // by file name
}

// Open reads a manifest and loads the code objects beside it.
func Open(device Device, manifestPath string) (*Library, error) {
	manifest, err := ReadManifest(manifestPath)
	if err != nil {
		return nil, err
	}
	return load(device, manifest, func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(filepath.Dir(manifestPath), name)) })
}

// Load loads a code object that the manifest describes, such as one from [Assemble]. It must hold all the kernels.
func Load(device Device, manifest *Manifest, codeObject []byte) (*Library, error) {
	return load(device, manifest, func(string) ([]byte, error) { return codeObject, nil })
}

func load(device Device, manifest *Manifest, read func(name string) ([]byte, error)) (*Library, error) {
	l := &Library{manifest, device, map[string]Module{}}
	for _, name := range manifest.codeObjects() {
		codeObject, err := read(name)
		if err != nil {
			return nil, err
		}
		if l.modules[name], err = device.Load(codeObject); err != nil {
			return nil, fmt.Errorf("loading the code object %s: %w", name, err)
		}
	}
	return l, nil
}

// Launch puts a plan's kernels on a stream. If a predicate fails, or an argument is wrong, it launches none.
func (l *Library) Launch(stream Stream, plan *Plan, args Args) error {
	invocations, err := plan.Invocations(args)
	if err != nil {
		return err
	}
	return l.enqueue(stream, invocations)
}

// Time launches as [Library.Launch] does, waits, and returns how long the kernels took.
func (l *Library) Time(stream Stream, plan *Plan, args Args) (time.Duration, error) {
	invocations, err := plan.Invocations(args)
	if err != nil {
		return 0, err
	}
	return l.device.Time(stream, func() error { return l.enqueue(stream, invocations) })
}

func (l *Library) enqueue(stream Stream, invocations []Invocation) error {
	for _, invocation := range invocations {
		module := l.modules[cmp.Or(invocation.CodeObject, l.CodeObject)]
		if module == nil {
			return fmt.Errorf("launching %s: the library has no code object %s", invocation.Kernel, invocation.CodeObject)
		}
		if err := module.Launch(stream, invocation); err != nil {
			return fmt.Errorf("launching %s: %w", invocation.Kernel, err)
		}
	}
	return nil
}
