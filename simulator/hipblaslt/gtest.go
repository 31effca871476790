package hipblaslt

import (
	"os"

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
// simulator found nothing.
func (h Host) Test(g Group) (Result, error) {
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
	return test.Run(h.Run)
}
