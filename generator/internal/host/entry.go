package host

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Entry is one solution on its way from a logic file to a host's files.
type Entry struct {
	Problem  *logic.ProblemType
	Solution *logic.Solution
	// Problem and Solution are copies, which adapting changes. The written ones stay as the file has them.
	WrittenProblem  *logic.ProblemType
	WrittenSolution *logic.Solution

	Target  target.ID
	CUCount int

	// Adapt settles these.
	Accumulation abi.Accumulation
	Slices       int      // the GlobalSplitU to launch with; logic.Auto if the host chooses
	SingleSlice  bool     // K must not be split, whatever a caller asks
	Notes        []string // choices made in the user's stead
	Warnings     []Remark

	// The kernel's design settles these.
	KernelName      string
	CountersPerTile int    // synchronizer words that a tile uses
	LeastFreeSize   [2]int // of M and N

	IsRepeat bool // an earlier entry of the file has its Name
}

// NewEntry starts the entry of a solution, for a problem type that AdaptProblem has made of the written one.
func NewEntry(written, adapted *logic.ProblemType, s *logic.Solution, t target.ID) *Entry {
	own := *s
	own.NotFollowed = slices.Clone(s.NotFollowed)
	return &Entry{Problem: adapted, Solution: &own, WrittenProblem: written, WrittenSolution: s, Target: t}
}

// Encoded is what an entry adds to a library, beside its kernel.
type Encoded struct {
	Name    string
	Entry   []byte
	Helpers []*helper.Kernel // there may be repeats
}

// IsHandWritten reports whether the kernel comes from the user's assembly file.
func (e *Entry) IsHandWritten() bool { return e.Solution.CustomKernelName != "" }

// IsDeterministic reports whether the order of additions is fixed, which it is not with atomics.
func (e *Entry) IsDeterministic() bool {
	atomic := e.Accumulation == abi.AccumulateInD || e.Accumulation == abi.AccumulateSingleBuffer
	return !atomic || e.Solution.StreamK == 0 && e.Slices == 1
}

// Name is the kernel's name and the settings that are passed at launch.
func (e *Entry) Name() string {
	s := e.Solution
	settings := fmt.Sprintf("_GSU%d_SU%d_SUM%d_SUS%d_WGM%d_WGMXCC%d_WGMXCCG%d", e.Slices, s.StaggerU, s.StaggerUMapping,
		s.StaggerStrideShift(e.Problem), s.WorkGroupMapping, s.WorkGroupMappingXCC, s.WorkGroupMappingXCCGroup)
	if s.GlobalSplitUCoalesced {
		settings += "_GSUC1"
	}
	if s.GlobalSplitUWorkGroupMappingRoundRobin {
		settings += "_GSUWGMRR1"
	}
	return e.KernelName + strings.ReplaceAll(settings, "-", "n")
}
