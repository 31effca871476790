package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/rocblas"
	"rules_rocm/simulator/stock"
)

type testFlags struct {
	selection     hipblaslt.Selection
	types         []string
	expect, jobs  int
	list, verbose bool
}

var errDryRun = errors.New("--dry-run would pass cases without judging them")

func testVerb(set *flag.FlagSet) action {
	var f testFlags
	s := &f.selection
	set.StringVar(&s.Category, "category", "", "keep only this `category`, such as quick")
	set.Func("groups", "keep only the tests, or rocBLAS's functions, with these comma-separated `names`, in which * is a wildcard", commaSeparated(&s.Groups))
	set.Func("without", "leave out the cases that need these comma-separated `features`: "+strings.Join(hipblaslt.Features(), ", "), commaSeparated(&s.Without))
	set.Func("types", "keep only these comma-separated `types` of rocBLAS: "+strings.Join(rocblas.Types(), ", "), commaSeparated(&f.types))
	set.Func("case", "keep only the case with this `number` in its group; may be repeated", repeatedNumber(&s.Numbers))
	set.Func("include", "also look for included files in this `folder`; may be repeated", func(dir string) error {
		s.Include = append(s.Include, dir)
		return nil
	})
	set.IntVar(&s.Sample, "sample", 0, "draw this `count` of cases from each group, with --seed; 0 is all")
	set.Int64Var(&s.MaxWork, "max-work", 0, "leave out cases of more multiply-adds than this `count`; 0 is no limit")
	set.IntVar(&f.expect, "expect", 0, "fail unless exactly this `count` of cases is selected")
	set.IntVar(&f.jobs, "jobs", 1, "run this `count` of groups at a time")
	set.BoolVar(&f.list, "list", false, "only print each group's cases and multiply-adds")
	set.BoolVar(&f.verbose, "verbose", false, "print the test program's own output")
	return action{f.run, f.runRocBLAS}
}

func (f *testFlags) run(host hipblaslt.Host, args []string) error {
	if len(args) > 1 {
		return errors.New("name at most one file of test YAML, after the flags")
	}
	suite := cmp.Or(args...)
	if f.types != nil {
		return errors.New("--types is for --release=rocblas")
	}
	if host.Options.DryRun {
		return errDryRun
	}
	f.selection.Seed = host.Options.Seed
	groups, err := host.Install.Select(suite, host.Options.Target, f.selection)
	if err != nil {
		return err
	}
	return f.judge(groups, host.Options.Target, host.Test)
}

// A tester runs one group.
type tester func(stock.Group) (stock.Result, error)

func (f *testFlags) judge(groups []stock.Group, target string, test tester) error {
	total := 0
	for _, g := range groups {
		total += len(g.Cases)
	}
	switch {
	case total == 0:
		return fmt.Errorf("none of the selected cases applies to %s", target)
	case f.expect != 0 && total != f.expect:
		return fmt.Errorf("%d cases are selected, not %d", total, f.expect)
	case f.list:
		list(groups)
		return nil
	}
	passed, clean := f.test(test, groups)
	fmt.Printf("%d of %d cases passed\n", passed, total)
	if !clean {
		return errors.New("the library failed")
	}
	return nil
}

func list(groups []stock.Group) {
	for _, g := range groups {
		var work int64
		for _, c := range g.Cases {
			work += c.Work
		}
		fmt.Printf("%s: %d cases, %.3g multiply-adds%s\n", g.Name, len(g.Cases), float64(work), leftOut(g))
	}
}

func (f *testFlags) test(test tester, groups []stock.Group) (passed int, clean bool) {
	clean = true
	var running sync.WaitGroup
	var reporting sync.Mutex
	slots := make(chan struct{}, max(1, f.jobs))
	for _, g := range groups {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			var result stock.Result
			var err error
			if len(g.Cases) > 0 {
				result, err = test(g)
			}
			reporting.Lock()
			defer reporting.Unlock()
			passed += result.Passed
			clean = clean && err == nil
			f.report(g, result, err)
		})
	}
	running.Wait()
	return passed, clean
}

func (f *testFlags) report(g stock.Group, result stock.Result, err error) {
	if f.verbose {
		fmt.Print(result.Output)
	}
	verdict := "ok  "
	if err != nil {
		verdict = "FAIL"
	}
	fmt.Printf("%s %s: %d of %d%s\n", verdict, g.Name, result.Passed, len(g.Cases), leftOut(g))
	for _, cause := range slices.Sorted(maps.Keys(result.KnownFaults)) {
		fmt.Printf("    %d findings of a known fault in AMD's kernels: %s\n", result.KnownFaults[cause], cause)
	}
	if err != nil {
		printIndented(err, f.verbose)
	}
}

func printIndented(err error, whole bool) {
	const brief = 20
	lines := strings.Split(err.Error(), "\n")
	if !whole && len(lines) > brief {
		lines = append(lines[:brief], "(--verbose prints the rest)")
	}
	fmt.Println("    " + strings.Join(lines, "\n    "))
}

func leftOut(g stock.Group) string {
	text := ""
	if g.Unwanted > 0 {
		text += fmt.Sprintf(" (%d left out by --without)", g.Unwanted)
	}
	if g.TooLarge > 0 {
		text += fmt.Sprintf(" (%d left out by --max-work)", g.TooLarge)
	}
	return text
}

func (f *testFlags) runRocBLAS(host rocblas.Host, args []string) error {
	s := f.selection
	if len(args)+len(s.Without)+len(s.Include) > 0 {
		return errors.New("rocBLAS's cases are packaged, so there is no use for a file, --include or --without")
	}
	if host.Options.DryRun {
		return errDryRun
	}
	groups, err := host.Install.Select(rocblas.Selection{
		Category: s.Category, Functions: s.Groups, Types: f.types, MaxWork: s.MaxWork, Sample: s.Sample, Seed: host.Options.Seed, Numbers: s.Numbers,
	})
	if err != nil {
		return err
	}
	var counting sync.Mutex
	ran, reached, covered := false, 0, map[rocblas.Problem]bool{}
	err = f.judge(groups, host.Options.Target, func(g stock.Group) (stock.Result, error) {
		result, err := host.Test(g)
		counting.Lock()
		defer counting.Unlock()
		ran, reached = true, reached+result.Reached
		maps.Copy(covered, result.Covered)
		return result.Result, err
	})
	if !ran || host.Runtime == nil {
		return err
	}
	fmt.Printf("%d cases launched a kernel of the library\n", reached)
	printCoverage(rocblas.Problems(f.types), covered)
	if err == nil && reached == 0 {
		return rocblas.ErrNoLaunch
	}
	return err
}

func printCoverage(problems []rocblas.Problem, covered map[rocblas.Problem]bool) {
	fmt.Printf("%d of %d problem types launched one and passed\n", len(covered), len(problems))
	// The shorter list says as much as the longer.
	listCovered, label := len(covered) < len(problems)/2, "not covered"
	if listCovered {
		label = "covered"
	}
	var names []string
	for _, p := range slices.DeleteFunc(problems, func(p rocblas.Problem) bool { return covered[p] != listCovered }) {
		names = append(names, p.String())
	}
	if len(names) > 0 {
		fmt.Printf("    %s: %s\n", label, strings.Join(names, ", "))
	}
}
