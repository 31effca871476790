package rocblas

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/target"
)

// master is a master catalog. The host ignores the last two keys, and AMD's masters lack them.
type master struct {
	Solutions       []any    `msgpack:"solutions"`
	Library         any      `msgpack:"library"`
	OverlayCatalogs []string `msgpack:"overlayCatalogs,omitempty"` // an overlay's own
	NextIndex       int      `msgpack:"nextIndex"`
}

// isOwn tells a catalog that was built with this master from AMD's, and from a base's.
func (m master) isOwn(prefix string) bool {
	return m.NextIndex > 0 && (m.OverlayCatalogs == nil || slices.Contains(m.OverlayCatalogs, prefix))
}

func readMaster(dir, arch string) (m master, err error) {
	err = catalog.UnmarshalFile(filepath.Join(dir, catalog.MasterFile(arch)), &m)
	return m, err
}

// firstOverlayIndex is far above AMD's indices. Finding the highest of those would mean reading every catalog.
const firstOverlayIndex = 1 << 24

// Arrange implements host.Contract.
func (h Host) Arrange(ctx context.Context, l *library.Library) error {
	// Among the files for one CU count, those that set IsAPU come before those that leave it open.
	slices.SortStableFunc(l.Parts, func(a, b *library.Part) int {
		return cmp.Or(cmp.Compare(a.Target.Arch, b.Target.Arch), bit(a.IsFallback)-bit(b.IsFallback), b.CUCount-a.CUCount, bit(a.IsAPU == nil)-bit(b.IsAPU == nil))
	})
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
	isInBase := func(prefix string) bool { return l.Base != "" && catalog.Exists(filepath.Join(l.Base, prefix+".dat")) }
	err := tensile.NameFiles(ctx, parts, describeProblem, isInBase)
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
	files := library.Files{}
	if l.Base != "" {
		if err := l.IncludeFolder(files, ".", l.Base); err != nil {
			return err
		}
	}
	for id, path := range helpers {
		files[catalog.HelperFile(id.Arch, catalog.VariantSuffixes[id.XNACK])] = l.Include(path)
	}
	byArch := map[string][]*library.Part{}
	for _, part := range l.PartsBy(h.Name()) {
		byArch[part.Target.Arch] = append(byArch[part.Target.Arch], part)
		for id, path := range part.CodeObjects {
			files[part.Prefix+catalog.VariantSuffixes[id.XNACK]+".co"] = l.Include(path)
		}
		files[part.Prefix+".dat"] = l.Describe(part, nil, func(path string) error { return writeCatalog(path, part) })
	}
	for arch, parts := range byArch {
		files[catalog.MasterFile(arch)] = l.Summarise(parts, func(path string) error { return writeMaster(l, path, parts) })
	}
	return files.Write(ctx, dir)
}

func writeMaster(l *library.Library, path string, parts []*library.Part) (err error) {
	m := master{Solutions: []any{}, NextIndex: l.NextIndex}
	var ofBase []any
	if l.Base != "" {
		if ofBase, err = catalog.HardwareRows(filepath.Join(l.Base, filepath.Base(path))); err != nil {
			return err
		}
		for _, p := range parts {
			m.OverlayCatalogs = append(m.OverlayCatalogs, p.Prefix)
		}
	}
	m.Library = node{"type": "Hardware", "rows": hardwareRows(parts, ofBase)}
	return catalog.MarshalFile(path, m)
}

func writeCatalog(path string, part *library.Part) error {
	entries, err := part.Entries()
	if err != nil {
		return err
	}
	document := catalog.Document{Library: tree(part), HelperSymbols: part.Helpers}
	for i, entry := range entries {
		document.Solutions = append(document.Solutions, catalog.Indexed{Entry: entry, Index: part.FirstIndex + i})
	}
	return catalog.MarshalFile(path, document)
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
