package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipblaslt"
)

type checkFlags struct {
	indices           []int
	sample, jobs      int
	withBase, verbose bool
}

func checkVerb(set *flag.FlagSet) func(hipblaslt.Host, []string) error {
	var f checkFlags
	set.Func("solution", "keep only the solution with this `index`; may be repeated", func(text string) error {
		index, err := strconv.Atoi(text)
		f.indices = append(f.indices, index)
		return err
	})
	set.IntVar(&f.sample, "sample", 0, "draw this `count` of solutions, with --seed; 0 is all")
	set.IntVar(&f.jobs, "jobs", runtime.GOMAXPROCS(0), "run this `count` of clients at a time")
	set.BoolVar(&f.withBase, "with-base", false, "check an overlay's base library too")
	set.BoolVar(&f.verbose, "verbose", false, "print a line for each solution, and whole findings")
	return f.run
}

func (f *checkFlags) run(host hipblaslt.Host, args []string) (err error) {
	if len(args) > 1 {
		return errors.New("name one library folder, after the flags")
	}
	host.Library = cmp.Or(append(args, host.Library)...)
	processor, _, _ := strings.Cut(host.Options.Target, ":")
	all, leftOut, err := hostcheck.Open(host.Library, processor, f.withBase)
	if err != nil {
		return err
	}
	solutions, err := f.choose(all, host.Options.Seed)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "hipblaslt-check")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	judge, err := hipblaslt.NewJudge(host, dir)
	if err != nil {
		return err
	}

	sum := summary{reach: tally{}, used: tally{}, refused: tally{}, unasked: tally{}}
	hostcheck.Check(judge, solutions, host.Options, f.jobs, func(o hostcheck.Outcome) {
		sum.add(o)
		f.report(o)
	})
	sum.print()
	if leftOut > 0 {
		fmt.Printf("Not checked: %d catalogs of the base library, which --with-base adds\n", leftOut)
	}
	printOtherFiles(host.Library, processor)
	fmt.Printf("%d of %d solutions passed on hipBLASLt %s, with %d calls; the folder has %d to check for %s\n",
		sum.passed, len(solutions), host.Install.Version, sum.calls, len(all), processor)
	if sum.passed < len(solutions) {
		return errors.New("the library failed")
	}
	return nil
}

// printOtherFiles names what a folder holds for other processors or for another host.
func printOtherFiles(dir, processor string) {
	files, _ := os.ReadDir(dir) // It has been read before.
	for _, file := range files {
		rest, isMaster := strings.CutPrefix(strings.TrimSuffix(file.Name(), ".dat"), "TensileLibrary_lazy_")
		if isMaster && rest != processor {
			fmt.Printf("Not checked: the solutions for %s, which need --target\n", rest)
		} else if strings.HasPrefix(file.Name(), "TensileLibrary_") && strings.HasSuffix(file.Name(), ".json") {
			fmt.Printf("Not checked: %s, whose classic kernels hipBLASLt never loads\n", file.Name())
		}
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

// A tally counts solutions by name.
type tally map[string]int

type summary struct {
	passed, calls                 int
	reach, used, refused, unasked tally
}

func (t tally) add(names []string) {
	for _, name := range names {
		t[name]++
	}
}

func (t tally) print(heading string) {
	if len(t) > 0 {
		fmt.Println(heading)
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Printf("%7d %s\n", t[name], name)
	}
}

func (s *summary) add(o hostcheck.Outcome) {
	if len(o.Faults) == 0 {
		s.passed++
	}
	s.calls += o.Calls
	s.reach.add([]string{reachNames[o.Reach]})
	s.used.add(o.Used)
	s.refused.add(o.Refused)
	s.unasked.add(o.Unasked)
}

func (s *summary) print() {
	s.reach.print("Solutions that are:")
	s.used.print("Solutions that were right with:")
	s.refused.print("Solutions for which the host declined:")
	s.unasked.print("Solutions that offer what the API cannot ask for:")
}
