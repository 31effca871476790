package rocblas

import (
	"errors"
	"slices"

	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/stock"
)

// A Result is what rocblas-test made of a group. Only the simulator can tell what was launched.
type Result struct {
	stock.Result
	// Reached counts the cases that launched a kernel of the library.
	Reached int
	// Covered holds the problem types of the GEMMs that did so and passed.
	Covered map[Problem]bool
}

// ErrNoLaunch says that the cases, even if they passed, have not judged the library.
var ErrNoLaunch = errors.New("no case launched a kernel of the library")

// Test runs rocblas-test on a group. The error is nil only if every case ran and passed, the simulator found
// nothing and, for a GEMM function, a kernel of the library was launched.
func (h Host) Test(g stock.Group) (Result, error) {
	l, _, err := readLayout(g.Signature, h.Install.members)
	if err != nil {
		return Result{}, err
	}
	test := stock.Test{Program: "rocblas-test", Command: h.Command(h.Install.testProgram(), "--gtest_filter=_/"+g.Name+".*"), Group: g}
	reached, trace := map[int]Problem{}, h.Options.Trace
	h.Options.Trace = func(launch hipruntime.Launch) {
		if c, ok := test.Running(); ok && !launch.BuiltIn {
			reached[c.Number] = record{l, c.Data}.problem()
		}
		if trace != nil {
			trace(launch)
		}
	}
	outcome, err := test.Run(h.Run)

	result := Result{Result: outcome, Reached: len(reached), Covered: map[Problem]bool{}}
	if !isGEMM(g.Name) || h.Runtime == nil {
		return result, err
	}
	if len(reached) == 0 {
		return result, errors.Join(err, ErrNoLaunch)
	}
	for number, p := range reached {
		if outcome.Passed > 0 && !slices.ContainsFunc(outcome.Failed, func(f stock.Failure) bool { return f.Case.Number == number }) {
			result.Covered[p] = true
		}
	}
	return result, err
}
