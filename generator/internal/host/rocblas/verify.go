package rocblas

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
)

// Verify implements host.Contract. Of a base's catalogs it checks only that they are there.
func (Host) Verify(ctx context.Context, dir string) error {
	placeholders, err := catalog.Placeholders(dir)
	if err != nil {
		return err
	}
	var errs []error
	masters, owners := map[string]master{}, map[int]string{}
	for _, p := range placeholders {
		if _, known := masters[p.Arch]; !known {
			m, err := readMaster(p.Beside(dir, "."), p.Arch)
			masters[p.Arch], errs = m, append(errs, err)
		}
		if _, err := os.Stat(p.Catalog(dir)); err != nil {
			errs = append(errs, fmt.Errorf("%s names %s.dat, which is missing", catalog.MasterFile(p.Arch), p.Prefix))
		} else if ctx.Err() == nil && masters[p.Arch].isOwn(p.Prefix) {
			errs = append(errs, verifyCatalog(dir, p, owners))
		}
	}
	return errors.Join(append(errs, ctx.Err())...)
}

// verifyCatalog adds its indices to owners, since they must be unique across the folder.
func verifyCatalog(dir string, p catalog.Placeholder, owners map[int]string) error {
	c, err := catalog.Read(p.Catalog(dir))
	if err != nil {
		return err
	}
	var kernels []string
	for _, s := range c.Solutions {
		if other, taken := owners[s.Index]; taken {
			return fmt.Errorf("%s.dat and %s.dat both have solution index %d", other, p.Prefix, s.Index)
		}
		owners[s.Index], kernels = p.Prefix, append(kernels, s.KernelName)
	}
	codeObjects := p.CodeObjects(dir)
	if len(codeObjects) == 0 {
		return fmt.Errorf("%s.dat has no code object %[1]s.co", p.Prefix)
	}
	for _, variant := range slices.Sorted(maps.Keys(codeObjects)) {
		missing, err := undefined(codeObjects[variant], slices.Concat(kernels, c.HelperSymbols))
		if err == nil && len(missing) > 0 && !slices.Contains(kernels, missing[0]) {
			missing, err = undefined(p.Beside(dir, catalog.HelperFile(p.Arch, variant)), missing)
		}
		if err != nil {
			return err
		}
		if len(missing) > 0 {
			return fmt.Errorf("%s.dat needs kernel %s, which is not defined", p.Prefix, missing[0])
		}
	}
	return nil
}

func undefined(path string, symbols []string) ([]string, error) {
	file, err := codeobject.Open(path)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(symbols, file.HasKernel)
	return missing, file.Close()
}
