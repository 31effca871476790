package rocblas

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/memo"
)

// Verify implements host.Contract. Of a base's catalogs it checks only that they are there.
func (Host) Verify(ctx context.Context, dir string) error {
	survey, err := catalog.SurveyOf(ctx, dir)
	if err != nil {
		return err
	}
	var errs []error
	masters, owners := map[string]master{}, map[int]string{}
	for _, p := range survey.Parts {
		if _, known := masters[p.Arch]; !known {
			m, err := readMaster(p.Beside(dir, "."), p.Arch)
			masters[p.Arch], errs = m, append(errs, err)
		}
		if !p.HasPlain {
			errs = append(errs, fmt.Errorf("%s names %s.dat, which is missing", catalog.MasterFile(p.Arch), p.Prefix))
		} else if ctx.Err() == nil && masters[p.Arch].isOwn(p.Prefix) {
			errs = append(errs, verifyCatalog(ctx, dir, p, owners))
		}
	}
	return errors.Join(append(errs, ctx.Err())...)
}

// verifyCatalog adds its indices to owners, since they must be unique across the folder.
func verifyCatalog(ctx context.Context, dir string, p catalog.Surveyed, owners map[int]string) error {
	if len(p.CodeObjects) == 0 {
		return fmt.Errorf("%s.dat has no code object %[1]s.co", p.Prefix)
	}
	paths := []string{p.File}
	for _, variant := range slices.Sorted(maps.Keys(p.CodeObjects)) {
		paths = append(paths, p.CodeObjects[variant])
		if helpers := p.Beside(dir, catalog.HelperFile(p.Arch, variant)); catalog.Exists(helpers) {
			paths = append(paths, helpers)
		}
	}
	type key struct{ catalog string }
	indices, err := memo.Of(ctx, key{p.Catalog(dir)}, paths, func() ([]int, error) { return verifySymbols(dir, p) })
	for _, index := range indices {
		if other, taken := owners[index]; taken {
			return fmt.Errorf("%s.dat and %s.dat both have solution index %d", other, p.Prefix, index)
		}
		owners[index] = p.Prefix
	}
	return err
}

// verifySymbols checks that each variant defines the kernels that a catalog names, and returns the indices of its solutions.
func verifySymbols(dir string, p catalog.Surveyed) (indices []int, err error) {
	c, err := catalog.Read(p.Catalog(dir))
	if err != nil {
		return nil, err
	}
	var kernels []string
	for _, s := range c.Solutions {
		indices, kernels = append(indices, s.Index), append(kernels, s.KernelName)
	}
	for _, variant := range slices.Sorted(maps.Keys(p.CodeObjects)) {
		missing, err := undefined(p.CodeObjects[variant], slices.Concat(kernels, c.HelperSymbols))
		if err == nil && len(missing) > 0 && !slices.Contains(kernels, missing[0]) {
			missing, err = undefined(p.Beside(dir, catalog.HelperFile(p.Arch, variant)), missing)
		}
		if err != nil {
			return indices, err
		}
		if len(missing) > 0 {
			return indices, fmt.Errorf("%s.dat needs kernel %s, which is not defined", p.Prefix, missing[0])
		}
	}
	return indices, nil
}

func undefined(path string, symbols []string) ([]string, error) {
	file, err := codeobject.Open(path)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(symbols, file.HasKernel)
	return missing, file.Close()
}
