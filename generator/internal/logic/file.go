package logic

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// MaxSolutions is the most solutions that a file may describe, over all its problem types.
const MaxSolutions = 1 << 16

// Dialect is the tool whose spelling and defaults a file follows.
type Dialect int

// The dialects.
const (
	TensileLite Dialect = iota
	Classic
)

// LibraryType is the way of selecting solutions that a file names. Each host serves it as well as it can.
type LibraryType string

// The library types that are not distances between sizes.
const (
	Equality   LibraryType = "Equality"   // the table's sizes, exactly
	Range      LibraryType = "Range"      // the sizes within a row's bounds
	FreeSize   LibraryType = "FreeSize"   // no table
	Prediction LibraryType = "Prediction" // no table: a model of the device chooses
)

var (
	distances        = []LibraryType{"Euclidean", "GridBased", "JSD", "Manhattan", "Ratio"}
	learnedSelectors = []LibraryType{"DecisionTree", "EmbeddingSimilarity", "MLPClassification", Prediction}
)

// HasTable reports whether the type selects from a table of sizes.
func (t LibraryType) HasTable() bool { return t != FreeSize && !slices.Contains(learnedSelectors, t) }

// Places says where a mapping and its keys were written.
type Places struct {
	Pos  Pos
	keys map[string]Pos
}

func placesOf(n *yaml.Node, given map[string]*yaml.Node, parameters *schema) Places {
	places := Places{yamldoc.At(n), map[string]Pos{}}
	for key, value := range given {
		if p := parameters.byKey[key]; p.Class != Derived && (p.Default == "" || value.Value != p.Default) {
			places.keys[key] = yamldoc.At(value)
		}
	}
	return places
}

// At is the place of a key's value, or that of the mapping if the key was left at its default.
func (p Places) At(key string) Pos { return cmp.Or(p.keys[key], p.Pos) }

// Size is M, N, batch and K.
type Size [4]int

// ParseSize reads MxNxK or MxNxBATCHxK. Commas or spaces may stand for the x.
func ParseSize(text string) (Size, bool) {
	var numbers []int
	for _, field := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == 'x' || r == ',' || r == ' ' }) {
		number, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return Size{}, false
		}
		numbers = append(numbers, int(number))
	}
	if len(numbers) == 3 {
		numbers = slices.Insert(numbers, 2, 1)
	}
	if len(numbers) != len(Size{}) {
		return Size{}, false
	}
	return Size(numbers), true
}

// Text spells the size as MxNxBATCHxK.
func (s Size) Text() string { return fmt.Sprintf("%dx%dx%dx%d", s[0], s[1], s[2], s[3]) }

// Row of a size table.
type Row struct {
	Size     Size
	UpTo     Size    // only in a Range table, where Size is the least; a bound of Auto is none
	Position int     // the solution's
	Speed    float64 // in classic logic, where the fastest of the rows for one size is tried first
}

// Text spells a row that has no bounds or speed.
func (r Row) Text() string {
	return fmt.Sprintf("[[%d, %d, %d, %d], %d]", r.Size[0], r.Size[1], r.Size[2], r.Size[3], r.Position)
}

// Group is the solutions for one problem type.
type Group struct {
	Places      // of the problem type
	Problem     ProblemType
	Unsupported string     // why none of its solutions can be built; only with Options.SkipUnsupported
	Solutions   []Solution // those without an error; a sweep's come from File.Solutions
}

// File is what a logic file or a sweep says. It has several groups if it forks its problem type.
type File struct {
	Path            string
	Architecture    string // empty in a sweep that names none
	ArchitecturePos Pos
	CUCount         int   // 0: any
	IsAPU           *bool // nil: either
	Dialect         Dialect
	Sweep           *Sweep // nil for logic
	LibraryType     LibraryType
	Groups          []Group
	Table           []Row // shared by the groups
	Diagnostics     yamldoc.Diagnostics
	IsPassedOver    bool // its architecture cannot be read, so no target builds it
}

// Solutions yields a group's solutions, each with the number of a sweep's combinations that it stands for.
// A sweep is expanded as it goes, and may add to Diagnostics.
func (f *File) Solutions(group int) iter.Seq2[Solution, int] {
	if f.Sweep != nil {
		return f.Sweep.expand(group)
	}
	return func(yield func(Solution, int) bool) {
		for _, s := range f.Groups[group].Solutions {
			if !yield(s, 1) {
				return
			}
		}
	}
}

// Options say how to read a file.
type Options struct {
	// Architecture, if set, makes a file for another one read as having no groups and no faults.
	Architecture string
	// Sibling, if set, makes the logic of that architecture count as the Architecture's.
	Sibling string
	// WithFallback makes fallback logic count as the Architecture's.
	WithFallback bool
	// Strict makes warnings errors.
	Strict bool
	// SkipUnsupported keeps the solutions that are sound but cannot be built, and sets their Unsupported instead of failing.
	SkipUnsupported bool
	// CustomKernels gives the assembly file of each hand-written kernel, by name.
	CustomKernels map[string]string
}
