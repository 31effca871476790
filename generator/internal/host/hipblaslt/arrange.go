package hipblaslt

import (
	"context"
	"fmt"
	"math"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// indexBatch is how many indices AMD's test and sample programs ask for at once. They count up from 0,
// and drop the first batch that is not whole.
const indexBatch = 100

// Arrange implements host.Contract. In each folder the indices have no gap, follow any of the base's, and end with a whole batch.
func (r *Release) Arrange(ctx context.Context, l *library.Library) error {
	if err := r.checkBase(l); err != nil {
		return err
	}
	for _, parts := range r.byFolder(l) {
		base, err := r.readBase(l.Base, parts[0].Target.Arch)
		if err != nil {
			return err
		}
		if l.NextIndex, err = base.nextIndex(); err != nil {
			return err
		}
		if err := NameFiles(ctx, parts, func(prefix string) bool { return base.has(prefix + ".dat") }); err != nil {
			return err
		}
		l.Number(parts)
		if l.NextIndex += padding(l.NextIndex); l.NextIndex > math.MaxInt32-indexBatch {
			return fmt.Errorf("the base library leaves too few solution indices: they end at %d", math.MaxInt32)
		}
	}
	return nil
}

// byFolder groups the parts that share a folder, and so a mapping and a run of indices.
func (r *Release) byFolder(l *library.Library) (groups [][]*library.Part) {
	last := ""
	for _, part := range l.PartsBy(r.name) {
		if folder := r.catalog.Folder(part.Target.Arch); folder != last {
			groups, last = append(groups, nil), folder
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], part)
	}
	return groups
}

// padding is how many further indices fill the last batch. They repeat the last entry, and no table names them.
func padding(nextIndex int) int { return (indexBatch - nextIndex%indexBatch) % indexBatch }

// NameFiles names the parts' files alike for every release.
func NameFiles(ctx context.Context, parts []*library.Part, isTaken func(prefix string) bool) error {
	return tensile.NameFiles(ctx, parts, func(p *logic.ProblemType) any { return catalog.Format71.Keep(describeProblem(p)) }, isTaken)
}
