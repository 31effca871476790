package catalog

import (
	"context"

	"rules_rocm/generator/internal/memo"
)

// Survey is what a library's master catalogs name, and which of those files it has.
type Survey struct {
	Masters []Master
	Parts   []Surveyed
}

// Surveyed is a placeholder and its files.
type Surveyed struct {
	Placeholder
	File        string            // the preferred form of its catalog, or nothing if it has neither
	HasPlain    bool              // its catalog is there without compression
	CodeObjects map[string]string // by variant suffix
}

// SurveyOf looks through the library in dir. A worker looks again only when a master catalog or the name of a file has changed.
func SurveyOf(ctx context.Context, dir string) (Survey, error) {
	type mastersKey struct{ dir string }
	type partsKey struct{ dir string }
	sources := []string{memo.InputNames}
	masters, err := memo.Of(ctx, mastersKey{dir}, sources, func() ([]Master, error) { return Masters(dir) })
	if err != nil {
		return Survey{}, err
	}
	for _, m := range masters {
		sources = append(sources, Preferred(m.Beside(dir, MasterFile(m.Arch))))
	}
	parts, err := memo.Of(ctx, partsKey{dir}, sources, func() (parts []Surveyed, err error) {
		placeholders, err := Placeholders(dir)
		for _, p := range placeholders {
			part := Surveyed{Placeholder: p, HasPlain: exists(p.Catalog(dir)), CodeObjects: p.CodeObjects(dir)}
			if file := Preferred(p.Catalog(dir)); exists(file) {
				part.File = file
			}
			parts = append(parts, part)
		}
		return parts, err
	})
	return Survey{masters, parts}, err
}
