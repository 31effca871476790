package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unique"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/memo"
	"rules_rocm/generator/internal/parallel"
)

// verified is what remains to be compared across catalogs.
type verified struct {
	Placeholder
	isBase  bool
	indices []int               // sorted
	kernels []definedKernel     // that its solutions name
	lacking map[string][]string // by the helper file that must then define them, the helper symbols that its own code object lacks
}

type definedKernel struct {
	place    unique.Handle[kernelPlace] // a handle, since a worker compares them all after each edit
	checksum uint32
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
	checks := []func() error{func() error { return verifyHelpers(ctx, dir, parts) }, func() error { return verifyNames(parts) }}
	for _, m := range survey.Masters {
		own := slices.DeleteFunc(slices.Clone(parts), func(v verified) bool { return v.Master != m })
		checks = append(checks, func() error {
			return errors.Join(f.verifyMaster(ctx, dir, m, own), verifyIndices(m.Beside(dir, f.MappingFile(m.Arch)), own))
		})
	}
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(checks), func(i int) error { return checks[i]() })
}

// finds reports whether the host would find a catalog, given which of its forms there are.
func (f *Format) finds(hasPlain, hasAny bool) bool { return hasPlain || f.readsCompressed && hasAny }

func (f *Format) verifyMaster(ctx context.Context, dir string, m Master, parts []verified) error {
	path := m.Beside(dir, MasterFile(m.Arch))
	if m.Folder != "." && !f.PerArch || !f.finds(exists(path), Exists(path)) {
		return fmt.Errorf("this host would not find %s: it reads no subfolder and no compressed file", path)
	}
	var ofBase []string
	for _, part := range parts {
		if part.isBase {
			ofBase = append(ofBase, part.Prefix)
		}
	}
	type key struct {
		format       *Format
		path, ofBase string
	}
	_, err := memo.Of(ctx, key{f, path, strings.Join(ofBase, "/")}, []string{Preferred(path)}, func() (struct{}, error) {
		return struct{}{}, f.checkMaster(path, ofBase)
	})
	return err
}

// checkMaster passes over the rows that lead only to a base's catalogs, which may have predicates that we do not know.
func (f *Format) checkMaster(path string, ofBase []string) error {
	isOurs := func(prefix string) bool { return !slices.Contains(ofBase, prefix) }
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
	case !f.finds(p.HasPlain, p.File != ""):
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
	v.lacking = map[string][]string{}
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
	done := map[string]bool{}
	for _, s := range c.Solutions {
		if done[s.KernelName] {
			continue
		}
		if !file.HasKernel(s.KernelName) {
			errs = append(errs, fmt.Errorf("%s.dat: solution %d needs kernel %s, which %[1]s%[4]s.co does not define", v.Prefix, s.Index, s.KernelName, variant))
			continue
		}
		checksum, err := file.Checksum(s.KernelName)
		v.kernels = append(v.kernels, definedKernel{unique.Make(kernelPlace{v.Arch, variant, s.KernelName}), checksum})
		done[s.KernelName], errs = true, append(errs, err)
	}
	if lacking := slices.DeleteFunc(slices.Clone(c.HelperSymbols), file.HasKernel); len(lacking) > 0 {
		v.lacking[filepath.Join(v.Folder, HelperFile(v.Arch, variant))] = lacking
	}
	return errors.Join(errs...)
}
