package hipblaslt

import (
	"os"
	"slices"

	"rules_rocm/simulator/stock"
)

type (
	// A Group is the chosen cases that share a name.
	Group = stock.Group
	// A Case is one record of hipblaslt-test's data.
	Case = stock.Case
	// A Result is what hipblaslt-test made of a group.
	Result = stock.Result
	// A Failure is a case that failed or was skipped.
	Failure = stock.Failure
)

// Test runs hipblaslt-test on a group. The error is nil only if every case ran and passed, and the
// simulator found nothing but the known faults of AMD's own kernels, which the result counts.
func (h Host) Test(g Group) (Result, error) {
	faults, known := extOpFaults, map[string]int{}
	if h.Library == h.Install.ShippedLibrary() {
		faults = slices.Concat(faults, shippedFaults)
	}
	h.Options.KnownFault = countKnown(faults, known)
	if h.Runtime != nil {
		dir, err := os.MkdirTemp("", "extop")
		if err != nil {
			return Result{}, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if err := h.lendExtOps(dir); err != nil {
			return Result{}, err
		}
	}
	const program = "hipblaslt-test"
	test := stock.Test{Program: program, Command: h.Command(h.Install.testFile(program), "--gtest_filter=*matmul_test*"), Group: g}
	result, err := test.Run(h.Run)
	result.KnownFaults = known
	return result, err
}
