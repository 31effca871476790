package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/memo"
	"rules_rocm/generator/internal/parallel"
)

// verified is what remains to be compared across catalogs.
type verified struct {
	Placeholder
	isBase    bool
	indices   []int                  // sorted
	checksums map[kernelPlace]uint32 // of the kernels that its solutions name
	lacking   map[string][]string    // by variant, the helper symbols that its own code object does not define
}

type kernelPlace struct{ arch, variant, name string }

// Verify checks that hipBLASLt can load everything in dir, and will find every kernel that it can ask for.
// Catalogs beside a compressed code object come from a base library; of those, only the files' presence is checked.
func (f *Format) Verify(ctx context.Context, dir string) error {
	survey, err := SurveyOf(ctx, dir)
	if err != nil {
		return err
	}
	parts := make([]verified, len(survey.Parts))
	if err := parallel.Each(ctx, runtime.GOMAXPROCS(0), len(parts), func(i int) (err error) {
		parts[i], err = f.verifyPart(ctx, dir, survey.Parts[i])
		return err
	}); err != nil {
		return err
	}
	var overlay []string
	checks := []func() error{func() error { return verifyHelpers(dir, parts) }, func() error { return verifyNames(parts, overlay) }}
	for _, m := range survey.Masters {
		catalogs, err := overlayCatalogs(ctx, m.Beside(dir, MasterFile(m.Arch)))
		if err != nil {
			return err
		}
		overlay = append(overlay, catalogs...)
		own := slices.DeleteFunc(slices.Clone(parts), func(v verified) bool { return v.Master != m })
		checks = append(checks, func() error {
			return errors.Join(f.verifyMaster(dir, m, own), verifyIndices(m.Beside(dir, f.MappingFile(m.Arch)), own))
		})
	}
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(checks), func(i int) error { return checks[i]() })
}

// overlayCatalogs lists the catalogs that a master has added to a base's.
func overlayCatalogs(ctx context.Context, path string) ([]string, error) {
	type key struct{ path string }
	return memo.Of(ctx, key{path}, []string{Preferred(path)}, func() ([]string, error) {
		var master struct {
			OverlayCatalogs []string `msgpack:"overlayCatalogs"`
		}
		err := UnmarshalFile(path, &master)
		return master.OverlayCatalogs, err
	})
}

// finds reports whether the host would find a catalog.
func (f *Format) finds(path string) bool { return exists(path) || f.readsCompressed && Exists(path) }

// verifyMaster passes over the rows that lead only to a base's catalogs, which may have predicates that we do not know.
func (f *Format) verifyMaster(dir string, m Master, parts []verified) error {
	path := m.Beside(dir, MasterFile(m.Arch))
	if m.Folder != "." && !f.PerArch || !f.finds(path) {
		return fmt.Errorf("this host would not find %s: it reads no subfolder and no compressed file", path)
	}
	isOurs := func(prefix string) bool {
		return slices.ContainsFunc(parts, func(v verified) bool { return v.Prefix == prefix && !v.isBase })
	}
	_, err := read(path, func(c *Catalog) error {
		rows := at[[]any](c.root, "library", "rows")
		for i, row := range rows {
			var below Catalog
			if below.collect(at[object](row, "library")); len(below.Placeholders) > 0 && !slices.ContainsFunc(below.Placeholders, isOurs) {
				rows[i] = soundRow
			}
		}
		return f.check(c)
	})
	return err
}

var soundRow = object{
	"predicate", object{"type", "AMDGPU", "value", object{"type", "TruePred"}},
	"library", object{"type", "Placeholder", "value", ""},
}

// verifyPart checks one catalog against its code objects.
func (f *Format) verifyPart(ctx context.Context, dir string, p Surveyed) (verified, error) {
	switch {
	case p.File == "" || !p.HasPlain && !f.readsCompressed:
		return verified{}, fmt.Errorf("%s names %s.dat, which is missing", MasterFile(p.Arch), p.Prefix)
	case len(p.CodeObjects) == 0:
		return verified{}, fmt.Errorf("%s.dat has no code object %[1]s.co", p.Prefix)
	}
	type key struct {
		format *Format
		dir    string
		Placeholder
	}
	return memo.Of(ctx, key{f, dir, p.Placeholder}, append(slices.Sorted(maps.Values(p.CodeObjects)), p.File), func() (verified, error) {
		v := verified{Placeholder: p.Placeholder}
		err := v.verify(f, p.Catalog(dir), p.CodeObjects)
		return v, err
	})
}

func (v *verified) verify(format *Format, path string, codeObjects map[string]string) error {
	v.checksums, v.lacking = map[kernelPlace]uint32{}, map[string][]string{}
	var c *Catalog
	for _, variant := range slices.Sorted(maps.Keys(codeObjects)) {
		file, err := codeobject.Open(codeObjects[variant])
		if errors.Is(err, codeobject.ErrBundle) {
			v.isBase = true
			return nil
		}
		if err != nil {
			return err
		}
		if c == nil {
			c, err = format.Read(path)
		}
		if err == nil {
			err = v.verifySymbols(c, file, variant)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	for _, s := range c.Solutions {
		v.indices = append(v.indices, s.Index)
	}
	slices.Sort(v.indices)
	return nil
}

func (v *verified) verifySymbols(c *Catalog, file *codeobject.File, variant string) error {
	var errs []error
	for _, s := range c.Solutions {
		place := kernelPlace{v.Arch, variant, s.KernelName}
		if _, done := v.checksums[place]; done {
			continue
		}
		if !file.HasKernel(s.KernelName) {
			errs = append(errs, fmt.Errorf("%s.dat: solution %d needs kernel %s, which %[1]s%[4]s.co does not define", v.Prefix, s.Index, s.KernelName, variant))
			continue
		}
		checksum, err := file.Checksum(s.KernelName)
		v.checksums[place], errs = checksum, append(errs, err)
	}
	v.lacking[variant] = slices.DeleteFunc(slices.Clone(c.HelperSymbols), file.HasKernel)
	return errors.Join(errs...)
}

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

func verifyHelpers(dir string, parts []verified) error {
	needers := map[string]map[string]string{} // by helper file and symbol, a catalog that needs it
	for _, part := range parts {
		for variant, symbols := range part.lacking {
			for _, symbol := range symbols {
				name := filepath.Join(part.Folder, HelperFile(part.Arch, variant))
				if needers[name] == nil {
					needers[name] = map[string]string{}
				}
				needers[name][symbol] = cmp.Or(needers[name][symbol], part.Prefix)
			}
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(needers)) {
		file, err := codeobject.Open(filepath.Join(dir, name))
		if err != nil {
			errs = append(errs, fmt.Errorf("the helper kernels: %w", err))
			continue
		}
		for _, symbol := range slices.Sorted(maps.Keys(needers[name])) {
			if !file.HasKernel(symbol) {
				errs = append(errs, fmt.Errorf("%s.dat needs helper kernel %s, which %s does not define", needers[name][symbol], symbol, name))
			}
		}
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}

var generatedName = regexp.MustCompile(`^Cijk_.*_[0-9a-f]{12}$`)

// verifyNames refuses one name for two bodies: the host takes a kernel from whichever loaded file has its name.
// Only a base from another release of ours may differ in a generated kernel, whose name vouches for the same arguments and results.
func verifyNames(parts []verified, overlay []string) error {
	count := 0
	for _, part := range parts {
		count += len(part.checksums)
	}
	owners := make(map[kernelPlace]*verified, count)
	var clashes []string
	for i := range parts {
		for place, checksum := range parts[i].checksums {
			owner := owners[place]
			if owner == nil {
				owners[place] = &parts[i]
				continue
			}
			isOneBuild := len(overlay) == 0 || slices.Contains(overlay, owner.Prefix) && slices.Contains(overlay, parts[i].Prefix)
			if owner.checksums[place] != checksum && (isOneBuild || !generatedName.MatchString(place.name)) {
				clashes = append(clashes, fmt.Sprintf("kernel %s has different code in %s and in %s", place.name, owner.Prefix, parts[i].Prefix))
			}
		}
	}
	if len(clashes) == 0 {
		return nil
	}
	slices.Sort(clashes)
	return errors.New(strings.Join(clashes, "\n"))
}
