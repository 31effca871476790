package library

import (
	"cmp"
	"fmt"
	"slices"

	"rules_rocm/generator/internal/family/helper"
)

// Need is a helper that may be launched, with the line of the first solution that needs it.
type Need struct {
	Name   string
	Helper helper.Helper
	Line   int
}

// Needs holds the first need of each name, and its file.
type Needs map[string]placedNeed

type placedNeed struct {
	Need
	file string
}

// Add fails if another helper has the name: the host's names leave some options out.
func (all Needs) Add(file string, need Need) error {
	first, taken := all[need.Name]
	if !taken {
		all[need.Name] = placedNeed{need, file}
	} else if first.Helper != need.Helper {
		return fmt.Errorf("its problem type needs another helper %s than that of %s:%d does, so they cannot be in one library: they differ in %s",
			need.Name, first.file, first.Line, helper.Difference(first.Helper, need.Helper))
	}
	return nil
}

func checkNeeds(parts []*Part) error {
	byArch := map[string]Needs{}
	for _, part := range slices.SortedFunc(slices.Values(parts), func(a, b *Part) int { return cmp.Compare(a.Source, b.Source) }) {
		if byArch[part.Target.Arch] == nil {
			byArch[part.Target.Arch] = Needs{}
		}
		for _, need := range part.Needs {
			if err := byArch[part.Target.Arch].Add(part.Source, need); err != nil {
				return fmt.Errorf("%s:%d: %w", part.Source, need.Line, err)
			}
		}
	}
	return nil
}
