package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unique"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/memo"
)

// verifyIndices follows the host: an index belongs to the catalog with the greatest key at or below it.
func verifyIndices(path string, parts []verified) error {
	mapping, err := ReadMapping(path)
	if err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(mapping))
	var errs []error
	for _, part := range parts {
		for _, index := range part.indices {
			owner := "no catalog"
			if after, _ := slices.BinarySearch(keys, index+1); after > 0 {
				owner = mapping[keys[after-1]]
			}
			if owner != part.Prefix {
				errs = append(errs, fmt.Errorf("%s.dat has solution index %d, which %s gives to %s: ranges overlap, or the mapping is stale",
					part.Prefix, index, filepath.Base(path), owner))
				break
			}
		}
	}
	return errors.Join(errs...)
}

// verifyHelpers checks that the files of helper kernels define those that the catalogs' own code objects lack.
func verifyHelpers(ctx context.Context, dir string, parts []verified) error {
	needers := map[string][]*verified{} // by helper file
	for i, part := range parts {
		for name := range part.lacking {
			needers[name] = append(needers[name], &parts[i])
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(needers)) {
		defined, err := kernelsIn(ctx, filepath.Join(dir, name))
		if err != nil {
			errs = append(errs, fmt.Errorf("the helper kernels: %w", err))
			continue
		}
		missing := map[string]string{} // by symbol, the first catalog that needs it
		for _, part := range slices.Backward(needers[name]) {
			for _, symbol := range part.lacking[name] {
				if !defined[symbol] {
					missing[symbol] = part.Prefix
				}
			}
		}
		for _, symbol := range slices.Sorted(maps.Keys(missing)) {
			errs = append(errs, fmt.Errorf("%s.dat needs helper kernel %s, which %s does not define", missing[symbol], symbol, name))
		}
	}
	return errors.Join(errs...)
}

func kernelsIn(ctx context.Context, path string) (map[string]bool, error) {
	type key struct{ path string }
	return memo.Of(ctx, key{path}, []string{path}, func() (map[string]bool, error) {
		file, err := codeobject.Open(path)
		if err != nil {
			return nil, err
		}
		defined := map[string]bool{}
		for name := range file.Kernels() {
			defined[name] = true
		}
		return defined, file.Close()
	})
}

var generatedName = regexp.MustCompile(`^Cijk_.*_[0-9a-f]{12}$`)

// verifyNames refuses one name for two bodies: the host takes a kernel from whichever loaded file has its name.
// Only a base from another release of ours may differ in a generated kernel, whose name vouches for the same arguments and results.
func verifyNames(parts []verified) error {
	type owner struct {
		*verified
		checksum uint32
	}
	count, isOverlay := 0, false
	for _, part := range parts {
		count, isOverlay = count+len(part.kernels), isOverlay || part.IsAdded
	}
	owners := make(map[unique.Handle[kernelPlace]]owner, count)
	var clashes []string
	for i, part := range parts {
		for _, k := range part.kernels {
			first, isTaken := owners[k.place]
			if !isTaken {
				owners[k.place] = owner{&parts[i], k.checksum}
				continue
			}
			isOneBuild := !isOverlay || first.IsAdded && part.IsAdded
			if first.checksum != k.checksum && (isOneBuild || !generatedName.MatchString(k.place.Value().name)) {
				clashes = append(clashes, fmt.Sprintf("kernel %s has different code in %s and in %s", k.place.Value().name, first.Prefix, part.Prefix))
			}
		}
	}
	if len(clashes) == 0 {
		return nil
	}
	slices.Sort(clashes)
	return errors.New(strings.Join(clashes, "\n"))
}
