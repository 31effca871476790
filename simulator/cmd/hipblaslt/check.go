package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/internal/hipflags"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
)

type checkFlags struct {
	indices           []int
	sample, jobs      int
	withBase, verbose bool
	timing            timingFlags
}

func checkVerb(set *flag.FlagSet) action {
	var f checkFlags
	set.Func("solution", "keep only the solution with this `index`; may be repeated", repeatedNumber(&f.indices))
	set.IntVar(&f.sample, "sample", 0, "draw this `count` of solutions, with --seed; 0 is all")
	set.IntVar(&f.jobs, "jobs", runtime.GOMAXPROCS(0), "run this `count` of clients at a time")
	set.BoolVar(&f.withBase, "with-base", false, "check an overlay's base library too")
	set.BoolVar(&f.verbose, "verbose", false, "print a line for each solution, and whole findings")
	f.timing.declare(set)
	return action{f.runHipBLASLt, f.runRocBLAS}
}

// A checkedHost is what check needs to know of hipBLASLt or rocBLAS.
type checkedHost struct {
	product  string
	identity hostcheck.Identity
	// judge returns the host for a folder, which has the given solutions.
	judge func(dir string, solutions []*hostcheck.Solution) hostcheck.Host
}

// prepare checks the arguments, and returns a folder for the judge's programs, which runUntilSignal removes.
func prepare(llvm string, args []string) (string, error) {
	if len(args) > 1 {
		return "", errors.New("name one library folder, after the flags")
	} else if llvm == "" {
		return "", hipflags.ErrNoLLVM
	}
	return os.MkdirTemp("", "check")
}

func (f *checkFlags) runHipBLASLt(host hipblaslt.Host, args []string) error {
	dir, err := prepare(host.LLVM, args)
	if err := cmp.Or(err, f.timing.settle(host.Runtime == nil)); err != nil {
		return err
	}
	judge, err := hipblaslt.NewJudge(host, dir)
	if err != nil {
		return err
	}
	host.Options.Target = judge.Identity.Target // On a GPU it is not the flags' to choose.
	solutions, err := f.run(checkedHost{"hipBLASLt", judge.Identity, func(dir string, _ []*hostcheck.Solution) hostcheck.Host {
		judge = judge.With(dir)
		return judge
	}}, cmp.Or(append(args, host.Library)...), host.Options)
	if err != nil {
		return err
	}
	return f.timing.run(judge, host.Install.ShippedLibrary(), solutions, host.Options)
}

func (f *checkFlags) runRocBLAS(host rocblas.Host, args []string) error {
	if f.timing != (timingFlags{}) {
		return errors.New("check does not time rocBLAS: use bench")
	}
	dir, err := prepare(host.LLVM, args)
	if err != nil {
		return err
	}
	judge, err := rocblas.NewJudge(host, dir)
	if err != nil {
		return err
	}
	host.Options.Target = judge.Identity.Target
	_, err = f.run(checkedHost{"rocBLAS", judge.Identity, judge.With}, cmp.Or(append(args, host.Library)...), host.Options)
	return err
}

// run checks a library, and returns the solutions that it chose.
func (f *checkFlags) run(host checkedHost, library string, options hipruntime.Options) ([]*hostcheck.Solution, error) {
	id := host.identity
	printIdentity(host.product, id)
	processor, _, _ := strings.Cut(id.Target, ":")
	folder, err := hostcheck.FindFolder(library, processor)
	if err != nil {
		return nil, err
	}
	all, leftOut, err := hostcheck.Open(folder.Dir, processor, f.withBase)
	if err != nil {
		return nil, err
	}
	if builtFor := all[0].Host(); (builtFor == rocblas.HostName) != (id.Host == rocblas.HostName) {
		return nil, fmt.Errorf("%s is built for host %s, which %s cannot load: --release chooses between hipBLASLt and rocBLAS", library, builtFor, host.product)
	}
	judge := host.judge(folder.Dir, slices.Clone(all))
	inFolder := len(all)
	all = slices.DeleteFunc(all, func(s *hostcheck.Solution) bool {
		return !id.Simulated && s.ComputeUnits() != 0 && s.ComputeUnits() != id.ComputeUnits
	})
	solutions, err := f.choose(all, options.Seed)
	if err != nil {
		return nil, err
	}
	sum, err := f.check(judge, id.Host, solutions, options)
	if err != nil {
		return nil, err
	}
	if leftOut > 0 {
		fmt.Printf("Not checked: %d catalogs of the base library, which --with-base adds\n", leftOut)
	}
	if len(all) < inFolder {
		fmt.Printf("Not checked: %d solutions for devices with another number of compute units\n", inFolder-len(all))
	}
	printOtherFiles(library, processor)
	fmt.Printf("%d of %d solutions passed on %s %s, with %d calls; the folder has %d to check for %s\n",
		sum.passed, len(solutions), host.product, id.Version, sum.calls, len(all), processor)
	if sum.passed < len(solutions) {
		return nil, errors.New("the library failed")
	}
	return solutions, nil
}

func printIdentity(product string, id hostcheck.Identity) {
	fmt.Printf("Install: %s %s, of ROCm %s, in %s\n", product, id.Version, id.ROCm, id.File)
	if id.Host == "" {
		fmt.Println("Host:    none; this release is older than any that the rules build for")
	} else {
		fmt.Printf("Host:    build for it with host = %q\n", id.Host)
	}
	fmt.Printf("Device:  %s, as %s with %d compute units\n", id.Device, id.Target, id.ComputeUnits)
}

// check tries the solutions, and prints the failures, a summary and what it can tell of their cause.
func (f *checkFlags) check(judge hostcheck.Host, hostName string, solutions []*hostcheck.Solution, options hipruntime.Options) (*summary, error) {
	if len(solutions) == 0 {
		return nil, errors.New("no solution is for this device")
	}
	mismatch, err := hostcheck.FindMismatch(solutions, hostName)
	if err != nil {
		return nil, err
	}
	sum := &summary{reach: tally{}, used: tally{}, refused: tally{}, unasked: tally{}, failed: tally{}}
	try := func(some []*hostcheck.Solution) {
		hostcheck.Check(judge, some, options, f.jobs, func(o hostcheck.Outcome) {
			sum.add(o)
			f.report(o)
		})
	}
	// Only the host can tell whether it takes a folder for another release, so one solution is tried before the rest.
	if len(mismatch.Objections) == 0 {
		try(solutions)
	} else if try(solutions[:1]); sum.passed > 0 {
		try(solutions[1:])
	} else {
		fmt.Printf("Not checked: the other %d solutions\n", len(solutions)-1)
	}
	sum.print()
	if sum.passed < len(solutions) {
		sum.printCause(mismatch, hostName)
	}
	return sum, nil
}

// printOtherFiles names what a folder holds for other processors or for another host.
func printOtherFiles(dir, processor string) {
	folders, _ := hostcheck.Folders(dir) // It has been read before.
	for _, folder := range folders {
		if folder.Processor != processor {
			fmt.Printf("Not checked: the solutions for %s, which need --target\n", folder.Processor)
		}
	}
	manifests, _ := fs.Glob(os.DirFS(dir), "TensileLibrary_*.json")
	for _, name := range manifests {
		fmt.Printf("Not checked: %s, whose classic kernels hipBLASLt never loads\n", name)
	}
}

func (f *checkFlags) choose(all []*hostcheck.Solution, seed uint64) ([]*hostcheck.Solution, error) {
	if f.indices == nil {
		return hostcheck.Sample(all, f.sample, seed), nil
	}
	var named []*hostcheck.Solution
	for _, index := range f.indices {
		at := slices.IndexFunc(all, func(s *hostcheck.Solution) bool { return s.Index == index })
		if at < 0 {
			return nil, fmt.Errorf("no solution to check has the index %d", index)
		}
		named = append(named, all[at])
	}
	return hostcheck.Sample(named, f.sample, seed), nil
}

var reachNames = map[hostcheck.Reach]string{
	hostcheck.Chosen:    "the heuristic's first choice",
	hostcheck.Listed:    "only in the heuristic's longer lists",
	hostcheck.Unreached: "not reached",
}

func (f *checkFlags) report(o hostcheck.Outcome) {
	s := o.Solution
	if len(o.Faults) == 0 {
		if f.verbose {
			fmt.Printf("ok   solution %d, %s: %s, %d calls\n", s.Index, s.Kernel, reachNames[o.Reach], o.Calls)
		}
		return
	}
	fmt.Printf("FAIL solution %d, %s, in %s\n", s.Index, s.Kernel, filepath.Base(s.Catalog))
	printIndented(errors.Join(o.Faults...), f.verbose)
}
