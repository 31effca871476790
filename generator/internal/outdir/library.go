package outdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/walk"
)

// A change turns the old library into the new.
type change struct {
	install []string // the staged files to put in, those that name others last
	remove  []string
	copies  record // the files of the base that no catalog names, such as extop_gfx942.co: old and new
}

func (f *Folder) replaceLibrary(ctx context.Context) error {
	c, err := f.plan(ctx)
	if err != nil {
		return err
	}
	hasOld, stand := exists(f.library), (*standIn)(nil)
	if hasOld {
		stand = newStandIn(ctx, f.library, f.Staging, c)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := c.copies.write(f.dir, filepath.Dir(f.Work)); err != nil {
		return err
	}
	f.warnOfLostArchitectures(c)
	if !hasOld {
		return os.Rename(f.Staging, f.library)
	}
	if stand == nil || stand.swap() != nil {
		return c.apply(f.Staging, f.library)
	}
	if err := c.apply(f.Staging, stand.path); err != nil {
		return err
	}
	return stand.retire()
}

// plan fails if the new library needs the name of one of the user's files.
func (f *Folder) plan(ctx context.Context) (*change, error) {
	staged, err := listLibrary(f.Staging)
	if err != nil {
		return nil, err
	}
	named, err := tensileFiles(f.Staging)
	if err != nil {
		return nil, err
	}
	c := &change{copies: record{}}
	old, err := f.oldFiles(c.copies)
	errs := []error{err}
	base, _ := walk.Resolve(f.options.Base)
	overlaysItself := f.options.Base != "" && (base == f.library || filepath.Dir(base) == f.library)
	for _, name := range staged {
		path, ours := filepath.Join(f.library, name), old[name]
		delete(old, name)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case filepath.Dir(name) != "." && exists(filepath.Dir(path)) && !isRealFolder(filepath.Dir(path)):
			return nil, fmt.Errorf("the new library needs a folder %s, which is a file or a link that no build wrote: move it away", filepath.Dir(path))
		case (!ours || overlaysItself) && sameContent(path, filepath.Join(f.Staging, name)):
		case !ours && exists(path) && !isOrphan(path):
			errs = append(errs, inTheWay(path))
		default:
			c.install = append(c.install, name)
			if !named[name] {
				c.copies[stamp(f.Staging, name)] = true
			}
		}
	}
	isIndex := func(name string) bool {
		name = strings.TrimSuffix(filepath.Base(name), catalog.Compressed)
		return mappingName.MatchString(name) || masterName.MatchString(name)
	}
	c.install = slices.Concat(
		slices.DeleteFunc(slices.Clone(c.install), isIndex),
		slices.DeleteFunc(c.install, func(name string) bool { return !isIndex(name) }))
	for name := range old {
		c.remove = append(c.remove, name)
	}
	return c, errors.Join(errs...)
}

func inTheWay(path string) error {
	return fmt.Errorf("the new library needs the name %s, which is a file that no build wrote: move it away", path)
}

// warnOfLostArchitectures warns a user who builds one architecture after another into one folder.
func (f *Folder) warnOfLostArchitectures(c *change) {
	staged, _ := catalog.Masters(f.Staging)
	for _, name := range slices.Sorted(slices.Values(c.remove)) {
		match := masterName.FindStringSubmatch(strings.TrimSuffix(filepath.Base(name), catalog.Compressed))
		if match != nil && match[2] != "" && !slices.ContainsFunc(staged, func(m catalog.Master) bool { return m.Arch == match[2] }) {
			f.options.Message(fmt.Sprintf("warning: the library in %s no longer serves %s: a build replaces it whole, so name all the architectures in one build", f.library, match[2]))
		}
	}
}

// oldFiles returns the files of the library that a build wrote, and adds those that only the record knows to copies.
func (f *Folder) oldFiles(copies record) (nameSet, error) {
	old := nameSet{}
	if !exists(f.library) {
		return old, nil
	}
	named, err := tensileFiles(f.library)
	if err != nil {
		return nil, err
	}
	entries, err := listLibrary(f.library)
	recorded := readRecord(f.dir)
	for _, name := range entries {
		if line := stamp(f.library, name); recorded[line] {
			old[name], copies[line] = true, true
		} else if named[name] && !isRealFolder(filepath.Join(f.library, name)) {
			old[name] = true
		}
	}
	return old, err
}

func (c *change) apply(staging, library string) error {
	for _, name := range c.install {
		if err := place(os.Rename, name, staging, library); err != nil {
			return err
		}
	}
	return removeFiles(library, c.remove)
}
