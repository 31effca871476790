package amdgpu

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/refusal"
)

// Launch describes how a kernel is started.
type Launch struct {
	Name          string
	LDSBytes      int
	ArgumentBytes int
}

// Kernel is code that a Builder collects and the passes rewrite. Finish returns it ready to print.
type Kernel struct {
	Launch
	Threads   int
	Registers Registers

	arch         *Arch
	code         []instruction
	preloaded    int
	hasOuterAxes bool
	virtuals     []virtual
	labels       int
	flags        int32              // how many have been named
	setUps       map[Label][2]int32 // the half-open range of virtuals that the branch to a label skips; see SetUpIf
}

var passes = slices.Concat(checks, []pass{simplify}, lowering)

type pass func(*Kernel) error

// checks see the code as the family wrote it.
var checks = []pass{checkLDS, verifyOperands, verifyFlags}

var lowering = []pass{
	allocate,
	checkRegisters,
	verifyAllocation,
	avoidLastRegisterShifts,
	insertWaits, // on physical registers, which a late load overwrites whatever value they hold
	awaitResults,
	insertNops, // after the waits: each is a wait state that it can count
	checkBranches,
}

// untilRegisters has every pass that can change the count of registers.
var untilRegisters = slices.Concat(checks, []pass{simplify, allocate, checkRegisters, avoidLastRegisterShifts})

// Finish runs the passes. If the registers, the LDS or the reach of a branch do not suffice, the
// error is a refusal.DoesNotFit. Any other error is a fault in the generator.
func (b *Builder) Finish(launch Launch) (*Kernel, error) { return b.run(passes, launch) }

// Allocate stops once the registers are known to suffice, in half the time that Finish takes. Its kernel has no code.
func (b *Builder) Allocate(launch Launch) (*Kernel, error) {
	k, err := b.run(untilRegisters, launch)
	if err == nil {
		k.replaceCode(nil)
	}
	return k, err
}

func (b *Builder) run(passes []pass, launch Launch) (*Kernel, error) {
	k := b.kernel
	k.Launch = launch
	for _, pass := range passes {
		if err := pass(&k); err != nil {
			return nil, err
		}
	}
	k.virtuals, k.setUps = nil, nil
	return &k, nil
}

// labelPositions gives the index in the code of each label.
func (k *Kernel) labelPositions() []int {
	positions := make([]int, k.labels)
	for i := range k.code {
		if k.code[i].op == opLabel {
			positions[k.code[i].label()] = i
		}
	}
	return positions
}

func checkLDS(k *Kernel) error {
	if k.LDSBytes > k.arch.LDSBytes {
		return refusal.DoesNotFit("the kernel needs %d bytes of LDS, and %s has %d", k.LDSBytes, k.arch.Arch, k.arch.LDSBytes)
	}
	return nil
}

func checkRegisters(k *Kernel) error { return k.arch.CheckFit(k.Registers, k.Threads) }

// branchWords is how far a branch reaches.
const branchWords = 1 << 15

// BranchError reports code that is too long for a branch across it.
type BranchError struct{ Instructions, Limit int }

func (e BranchError) Error() string {
	return fmt.Sprintf("a loop of %d instructions, and the limit is %d", e.Instructions, e.Limit)
}

func checkBranches(k *Kernel) error {
	code, positions, longest := k.code, k.labelPositions(), 0
	for i := range code {
		if code[i].op.has(branches) && code[i].op != opReturn {
			distance := positions[code[i].label()] - i
			longest = max(longest, distance, -distance)
		}
	}
	if limit := branchWords/k.arch.longestWords - 1; longest > limit {
		return refusal.DoesNotFit("the kernel has %w", BranchError{longest, limit})
	}
	return nil
}
