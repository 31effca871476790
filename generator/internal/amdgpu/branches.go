package amdgpu

import (
	"fmt"

	"rules_rocm/generator/internal/refusal"
)

// branchReach is how many instructions a branch is sure to pass: it spans 2^15 words, and each takes one or two.
const branchReach = 1<<14 - 1

// BranchError reports code that is too long for a branch across it.
type BranchError struct{ Instructions int }

func (e BranchError) Error() string {
	return fmt.Sprintf("a loop of %d instructions, and the limit is %d", e.Instructions, branchReach)
}

func checkBranches(k *Kernel) error {
	code, positions, longest := k.code, k.labelPositions(), 0
	for i := range code {
		if code[i].isBranch() {
			distance := positions[code[i].label()] - i
			longest = max(longest, distance, -distance)
		}
	}
	if longest > branchReach {
		return refusal.DoesNotFit("the kernel has %w", BranchError{longest})
	}
	return nil
}
