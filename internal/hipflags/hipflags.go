// Package hipflags holds the flags of the commands that run a program on the stand-in HIP runtime.
package hipflags

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"sync"

	"rules_rocm/simulator/hipruntime"
)

// Flags are the parsed values.
type Flags struct {
	Options hipruntime.Options
	LLVM    string
	trace   string
}

// Add declares the flags in a set.
func Add(set *flag.FlagSet) *Flags {
	f := &Flags{}
	set.StringVar(&f.LLVM, "llvm", os.Getenv("RULES_ROCM_LLVM"), "`prefix` of an LLVM install; defaults to $RULES_ROCM_LLVM")
	set.StringVar(&f.Options.Target, "target", "gfx942", "the `target` to pose as")
	set.IntVar(&f.Options.ComputeUnits, "compute-units", 0, "the `count` to report; 0 is that of the target's usual product")
	set.BoolVar(&f.Options.Unchecked, "unchecked", false, "turn the hardware-rule checks off")
	set.Uint64Var(&f.Options.Seed, "seed", 1, "the seed of every random choice, such as the order of workgroups")
	set.BoolVar(&f.Options.DryRun, "dry-run", false, "let launches succeed without running them")
	set.StringVar(&f.trace, "trace", "", "write a line of JSON for each launch to this `file`")
	return f
}

// Use builds the runtime in a temporary folder and calls run with it.
func (f *Flags) Use(run func(*hipruntime.Runtime, hipruntime.Options) error) (err error) {
	dir, err := os.MkdirTemp("", "hipruntime")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	runtime, err := f.Build(dir)
	if err != nil {
		return err
	}
	return f.WithOptions(func(options hipruntime.Options) error { return run(runtime, options) })
}

// WithOptions calls run with the options, which write the trace if one is asked for.
func (f *Flags) WithOptions(run func(hipruntime.Options) error) error {
	if f.trace == "" {
		return run(f.Options)
	}

	file, err := os.Create(f.trace)
	if err != nil {
		return err
	}
	var mutex sync.Mutex
	var traceErr error
	options, lines := f.Options, json.NewEncoder(file)
	options.Trace = func(launch hipruntime.Launch) {
		mutex.Lock()
		defer mutex.Unlock()
		if traceErr == nil {
			traceErr = lines.Encode(launch)
		}
	}
	err = run(options)
	return errors.Join(err, traceErr, file.Close())
}

// ErrNoLLVM says that neither the flag nor the variable names an LLVM.
var ErrNoLLVM = errors.New("name an LLVM install with --llvm or RULES_ROCM_LLVM")

// Build builds the runtime in dir.
func (f *Flags) Build(dir string) (*hipruntime.Runtime, error) {
	if f.LLVM == "" {
		return nil, ErrNoLLVM
	}
	return hipruntime.New(f.LLVM, dir)
}
