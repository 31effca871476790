package rocblas

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"rules_rocm/generator/internal/host/hipblaslt"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/target"
)

// master is a master catalog. The host ignores the last two keys, and AMD's masters lack them.
type master struct {
	Solutions   []any    `msgpack:"solutions"`
	Library     any      `msgpack:"library"`
	OwnCatalogs []string `msgpack:"ownCatalogs"` // all but a base's
	NextIndex   int      `msgpack:"nextIndex"`
}

func readMaster(dir, arch string) (m master, err error) {
	err = catalog.UnmarshalFile(filepath.Join(dir, catalog.MasterFile(arch)), &m)
	return m, err
}

// firstOverlayIndex is far above AMD's indices, which only reading all its catalogs would tell.
const firstOverlayIndex = 1 << 24

// Arrange implements host.Contract.
func (h Host) Arrange(l *library.Library) error {
	parts := l.PartsBy(h.Name())
	if l.Base != "" {
		if !Loads(l.Base) {
			return fmt.Errorf("the base library %s is not rocBLAS's: name the folder that has its %s", l.Base, catalog.MasterFile("<arch>"))
		}
		for _, arch := range architectures(parts) {
			base, err := readMaster(l.Base, arch)
			if err != nil {
				return fmt.Errorf("the base library has nothing for %s: %w", arch, err)
			}
			l.NextIndex = max(l.NextIndex, base.NextIndex, firstOverlayIndex)
		}
	}
	err := hipblaslt.NameFiles(parts, func(prefix string) bool { return l.Base != "" && catalog.Exists(filepath.Join(l.Base, prefix+".dat")) })
	l.Number(parts)
	return err
}

func architectures(parts []*library.Part) (names []string) {
	for _, p := range parts {
		names = append(names, p.Target.Arch)
	}
	return slices.Compact(names)
}

// Write implements host.Contract.
func (h Host) Write(ctx context.Context, l *library.Library, dir string, helpers map[target.ID]string) error {
	copies, err := baseFiles(l.Base)
	if err != nil {
		return err
	}
	for id, path := range helpers {
		copies[catalog.HelperFile(id.Arch, catalog.VariantSuffixes[id.XNACK])] = path
	}
	var tasks []func() error
	parts := l.PartsBy(h.Name())
	for _, arch := range architectures(parts) {
		delete(copies, catalog.MasterFile(arch))
		tasks = append(tasks, func() error {
			return writeMaster(l, dir, slices.DeleteFunc(slices.Clone(parts), func(p *library.Part) bool { return p.Target.Arch != arch }))
		})
	}
	for _, part := range parts {
		for id, path := range part.CodeObjects {
			copies[part.Prefix+catalog.VariantSuffixes[id.XNACK]+".co"] = path
		}
		tasks = append(tasks, func() error { return writeCatalog(dir, part) })
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		tasks = append(tasks, func() error { return library.CopyFile(copies[name], filepath.Join(dir, name)) })
	}
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(tasks), func(i int) error { return tasks[i]() })
}

// baseFiles gives the path of each of a base's files, by name.
func baseFiles(base string) (map[string]string, error) {
	files := map[string]string{}
	if base == "" {
		return files, nil
	}
	entries, err := os.ReadDir(base)
	errs := []error{err}
	for _, entry := range entries {
		path := filepath.Join(base, entry.Name())
		info, err := os.Stat(path)
		if errs = append(errs, err); err == nil && info.Mode().IsRegular() {
			files[entry.Name()] = path
		}
	}
	return files, errors.Join(errs...)
}

func writeMaster(l *library.Library, dir string, parts []*library.Part) error {
	arch := parts[0].Target.Arch
	var ofBase []any
	if l.Base != "" {
		var err error
		if ofBase, err = catalog.HardwareRows(filepath.Join(l.Base, catalog.MasterFile(arch))); err != nil {
			return err
		}
	}
	m := master{Solutions: []any{}, Library: node{"type": "Hardware", "rows": hardwareRows(parts, ofBase)}, NextIndex: l.NextIndex}
	for _, p := range parts {
		m.OwnCatalogs = append(m.OwnCatalogs, p.Prefix)
	}
	return catalog.MarshalFile(filepath.Join(dir, catalog.MasterFile(arch)), m)
}

func writeCatalog(dir string, part *library.Part) error {
	entries, err := part.Entries()
	if err != nil {
		return err
	}
	document := catalog.Document{Library: tree(part), HelperSymbols: part.Helpers}
	for i, entry := range entries {
		document.Solutions = append(document.Solutions, catalog.Indexed{Entry: entry, Index: part.FirstIndex + i})
	}
	return catalog.MarshalFile(filepath.Join(dir, part.Prefix+".dat"), document)
}

// Loads reports whether dir is a library for rocBLAS, ours or AMD's.
func Loads(dir string) bool {
	masters, _ := catalog.Masters(dir)
	return slices.ContainsFunc(masters, func(m catalog.Master) bool {
		top, err := catalog.Read(m.Beside(dir, catalog.MasterFile(m.Arch)))
		if err != nil || len(top.Placeholders) == 0 || m.Folder != "." {
			return false
		}
		c, err := catalog.Read(filepath.Join(dir, top.Placeholders[0]+".dat"))
		return err == nil && len(c.Solutions) > 0 && c.Solutions[0].IsClassic()
	})
}
