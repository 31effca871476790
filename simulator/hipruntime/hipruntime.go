// Package hipruntime runs HIP programs on the simulator, through a stand-in for libamdhip64.
//
// The stand-in is a small shared library that passes each call to the process that started the
// program. It serves one process, on x86-64 Linux.
package hipruntime

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"rules_rocm/simulator"
)

// Options describe the device that a program sees.
type Options struct {
	// Target is what the device reports as its gcnArchName, such as "gfx942" or "gfx942:xnack-".
	Target string
	// ComputeUnits is the count that it reports. Zero means that of the target's usual product.
	ComputeUnits int
	// FallbackProcessor is whose code runs when a kernel compiled into the program has none for Target.
	// Of the code objects that the program loads, it applies only to those in FallbackDir.
	FallbackProcessor, FallbackDir string
	// Unchecked and Seed are passed to the simulator.
	Unchecked bool
	Seed      uint64
	// Device, if set, is used in place of a new one, and keeps its own options. The caller may use it between the program's calls.
	Device *simulator.Device
	// KnownFault, if set, picks out findings that do not fail the run, such as a fault of the program's own.
	KnownFault func(simulator.Finding) bool
	// DryRun makes launches succeed without running.
	DryRun bool
	// Trace, if set, is called before each launch.
	Trace func(Launch)
	// Inspect, if set, is called after each launch that has run, and may read the device's memory.
	Inspect func(Launch, *simulator.Device)
}

// A Launch is one kernel launch, as the program asked for it.
type Launch struct {
	Kernel string `json:"kernel"`
	// File is the path given to hipModuleLoad. It is empty for code that came from memory.
	File string `json:"file,omitempty"`
	// Grid is counted in work-items.
	Grid  [3]int `json:"grid"`
	Block [3]int `json:"block"`
	Args  []byte `json:"args"`
	// Declared is how many bytes of explicit arguments the kernel's metadata describes.
	Declared int `json:"declared"`
	// BuiltIn is set if the kernel is compiled into the program or one of its shared libraries, and came from no module.
	BuiltIn bool `json:"builtin,omitempty"`
}

// A Runtime is a built stand-in library. It may run several programs at once.
type Runtime struct {
	llvm, dir string
	// preload lists the names under which it is loaded first.
	preload string
	// lacking lists the functions that it has only by name, which are numbered after the others.
	lacking []string
	// modules maps the digest of a code object to a function that loads it.
	modules sync.Map
}

// New builds the stand-in into dir, an existing folder, where a program can also be linked against it
// with -lamdhip64. llvm is the prefix of an LLVM install, with its tools in bin/.
func New(llvm, dir string) (*Runtime, error) { return build(llvm, dir, imports{}) }

func build(llvm, dir string, im imports) (*Runtime, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := buildShim(llvm, dir, im, ""); err != nil {
		return nil, err
	}
	return &Runtime{llvm: llvm, dir: dir, preload: strings.Join(im.names, " "), lacking: im.lacking()}, nil
}

// LLVM returns the prefix that New was given.
func (r *Runtime) LLVM() string { return r.llvm }

// Run runs cmd to its end on a new device, with the stand-in first on its LD_LIBRARY_PATH. The error
// joins cmd's own with each simulator finding, so a finding fails a program that ignores HIP's statuses.
func (r *Runtime) Run(cmd *exec.Cmd, options Options) error {
	shared, err := newSharedMemory()
	if err != nil {
		return err
	}
	defer shared.close()
	s, err := newSession(r, options, shared)
	if err != nil {
		return err
	}
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("socketpair: %w", err)
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")

	socketFD := 3 + len(cmd.ExtraFiles)
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs, s.shared.file)
	cmd.Env = append(cmd.Environ(), fmt.Sprint(socketVariable, "=", socketFD), r.libraryPath(cmd.Environ()))
	if r.preload != "" {
		cmd.Env = append(cmd.Env, "LD_PRELOAD="+r.preload)
	}
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return err
	}
	s.client, s.directory = newClient(ours), cmd.Dir
	s.serve()
	_ = ours.Close()
	return errors.Join(append(s.failures, cmd.Wait())...)
}

func (r *Runtime) libraryPath(environment []string) string {
	const prefix = "LD_LIBRARY_PATH="
	path := r.dir
	for _, setting := range environment {
		if old, ok := strings.CutPrefix(setting, prefix); ok && old != "" {
			path = r.dir + ":" + old
		}
	}
	return prefix + path
}
