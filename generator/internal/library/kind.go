package library

import (
	"slices"

	"rules_rocm/generator/internal/logic"
)

// Kind is how a host selects among a group's solutions. Their numbers are part of file names.
type Kind int

// The kinds of table.
const (
	Equality   Kind = iota // the table's sizes, exactly
	Range                  // the sizes within a row's bounds
	GridBased              // the nearest of the table's sizes
	FreeSize               // no table
	Prediction             // no table: the host's model of the device ranks the solutions for each size
	Euclidean              // the row that is nearest in M, N and K
)

// KindOf is the table for a library type, in a host that finds the nearest row in the given way.
func KindOf(t logic.LibraryType, nearest Kind) Kind {
	switch {
	case !t.HasTable():
		return FreeSize
	case t == logic.Equality:
		return Equality
	case t == logic.Range:
		return Range
	}
	return nearest
}

func (k Kind) String() string {
	return [...]string{"Equality", "Range", "GridBased", "FreeSize", "Prediction", "Euclidean"}[k]
}

// Rank is the kind's place in the order in which a host tries them.
func (k Kind) Rank() int {
	return slices.Index([]Kind{Equality, Range, Prediction, GridBased, Euclidean, FreeSize}, k)
}
