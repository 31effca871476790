package tensile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/memo"
)

// NameFiles gives each part a prefix that editing its solutions leaves alone, and sorts the parts by it.
// So the names of logic files only settle which of two for the same problem types comes first.
// describe gives a problem type as the host's catalogs have it.
func NameFiles(ctx context.Context, parts []*library.Part, describe func(*logic.ProblemType) any, isTaken func(prefix string) bool) error {
	type key struct {
		record, arch string
		kind         library.Kind
	}
	ordinals := map[[2]string]int{} // the next one for each purpose and device
	for _, part := range parts {
		what, err := memo.Of(ctx, key{part.Record, part.Target.Arch, part.Kind}, []string{part.Record}, func() (string, error) {
			return purposeOf(part, describe)
		})
		if err != nil {
			return err
		}
		where := part.Target.Arch
		if part.CUCount != 0 {
			where = fmt.Sprintf("CU%d_%s", part.CUCount, where)
		}
		for alike := [2]string{what, where}; part.Prefix == "" || isTaken(part.Prefix); ordinals[alike]++ {
			part.Prefix = fmt.Sprintf("TensileLibrary_%s_%03d_%s", what, ordinals[alike], where)
		}
	}
	slices.SortFunc(parts, func(a, b *library.Part) int { return cmp.Or(library.Precedence(a, b), cmp.Compare(a.Prefix, b.Prefix)) })
	return nil
}

// purposeOf names the requests that a part serves: its first problem type, its kind of table, and a digest of all its types.
func purposeOf(part *library.Part, describe func(*logic.ProblemType) any) (string, error) {
	purpose := []any{part.Target.Arch, part.CUCount, part.Kind}
	for i := range part.Groups {
		purpose = append(purpose, describe(&part.Groups[i].Problem))
	}
	encoded, err := catalog.Marshal(purpose)
	digest := sha256.Sum256(encoded)
	return fmt.Sprintf("%s_%s_%x", strings.TrimPrefix(part.Groups[0].Problem.Name(), "Cijk_"), part.Kind, digest[:4]), err
}
