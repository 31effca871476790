package logic

import "rules_rocm/generator/internal/yamldoc"

// MaxSolutions is the most solutions that a file may describe, over all its problem types.
const MaxSolutions = 1 << 16

// Kind is how the host selects among a group's solutions. The values are in order of preference.
type Kind int

// The kinds that hipBLASLt 7.1.1 can select from.
const (
	Equality  Kind = iota // the table's sizes, exactly
	Range                 // the sizes within a row's bounds
	GridBased             // the nearest of the table's sizes
	FreeSize              // no table
)

func (k Kind) String() string { return [...]string{"Equality", "Range", "GridBased", "FreeSize"}[k] }

// Size is M, N, batch and K.
type Size [4]int

// Row of a size table.
type Row struct {
	Size     Size
	UpTo     Size // only in a Range table, where Size is the least; a bound of Auto is none
	Position int  // the solution's
}

// Group is the solutions for one problem type.
type Group struct {
	Problem   ProblemType
	Solutions []Solution // those without an error
}

// File is what a logic file or a sweep says. It has several groups if it forks its problem type.
type File struct {
	Path            string
	Architecture    string // empty in a sweep that names none
	ArchitecturePos Pos
	CUCount         int // 0: any
	Classic         bool
	Sweep           bool
	Kind            Kind
	Groups          []Group
	Table           []Row          // shared by the groups
	Rejected        map[string]int // how many of a sweep's combinations are no solution, by reason
	Diagnostics     yamldoc.Diagnostics
}

// Options say how to read a file.
type Options struct {
	// Architecture, if set, makes a file for another one read as having no groups and no faults.
	Architecture string
	// Strict makes warnings errors.
	Strict bool
	// CustomKernels gives the assembly file of each hand-written kernel, by name.
	CustomKernels map[string]string
}
