package tensile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// NameFiles gives each part a prefix that editing its solutions leaves alone, and sorts the parts by it.
// So the names of logic files only settle which of two for the same problem types comes first.
// describe gives a problem type as the host's catalogs have it.
func NameFiles(parts []*library.Part, describe func(*logic.ProblemType) any, isTaken func(prefix string) bool) error {
	given := map[string]bool{}
	for _, part := range parts {
		purpose := []any{part.Target.Arch, part.CUCount, part.Kind}
		for i := range part.Groups {
			purpose = append(purpose, describe(&part.Groups[i].Problem))
		}
		encoded, err := catalog.Marshal(purpose)
		if err != nil {
			return err
		}
		digest, where := sha256.Sum256(encoded), part.Target.Arch
		if part.CUCount != 0 {
			where = fmt.Sprintf("CU%d_%s", part.CUCount, where)
		}
		what := fmt.Sprintf("%s_%s_%x", strings.TrimPrefix(part.Groups[0].Problem.Name(), "Cijk_"), part.Kind, digest[:4])
		for ordinal := 0; part.Prefix == "" || given[part.Prefix] || isTaken(part.Prefix); ordinal++ {
			part.Prefix = fmt.Sprintf("TensileLibrary_%s_%03d_%s", what, ordinal, where)
		}
		given[part.Prefix] = true
	}
	slices.SortFunc(parts, func(a, b *library.Part) int { return cmp.Or(library.Precedence(a, b), cmp.Compare(a.Prefix, b.Prefix)) })
	return nil
}
