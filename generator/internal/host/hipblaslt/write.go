package hipblaslt

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/target"
)

// Write implements host.Contract.
func (r *Release) Write(ctx context.Context, l *library.Library, dir string, helpers map[target.ID]string) error {
	copies, err := r.baseFiles(l)
	if err != nil {
		return err
	}
	for id, path := range helpers {
		copies[filepath.Join(r.catalog.Folder(id.Arch), catalog.HelperFile(id.Arch, catalog.VariantSuffixes[id.XNACK]))] = path
	}
	var tasks []func() error
	for _, parts := range r.byFolder(l) {
		folder := r.catalog.Folder(parts[0].Target.Arch)
		indexFiles, err := r.indexFiles(l.Base, parts)
		if err := errors.Join(err, os.MkdirAll(filepath.Join(dir, folder), 0o777)); err != nil {
			return err
		}
		for name, content := range indexFiles {
			// The host would take the base's compressed file before ours.
			delete(copies, filepath.Join(folder, name))
			delete(copies, filepath.Join(folder, name+catalog.Compressed))
			tasks = append(tasks, func() error { return catalog.MarshalFile(filepath.Join(dir, folder, name), content) })
		}
		for i, part := range parts {
			for id, path := range part.CodeObjects {
				copies[filepath.Join(folder, part.Prefix+catalog.VariantSuffixes[id.XNACK]+".co")] = path
			}
			tasks = append(tasks, func() error { return r.writeCatalog(l, filepath.Join(dir, folder), part, i == len(parts)-1) })
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		path := filepath.Join(dir, name)
		tasks = append(tasks, func() error {
			return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), library.CopyFile(copies[name], path))
		})
	}
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(tasks), func(i int) error { return tasks[i]() })
}

// baseFiles gives the path of each file of the base, by its place in the overlay.
func (r *Release) baseFiles(l *library.Library) (map[string]string, error) {
	files, sources := map[string]string{}, map[string]string{}
	if l.Base == "" {
		return files, nil
	}
	folders := []string{"."}
	if r.catalog.PerArch {
		var err error
		if folders, err = catalog.Folders(l.Base); err != nil {
			return nil, err
		}
	}
	for _, folder := range folders {
		sources[folder] = filepath.Join(l.Base, folder)
	}
	// Where the base is one architecture's own folder, its files move into the subfolder.
	for _, part := range l.PartsBy(r.name) {
		from := r.baseFolder(l.Base, part.Target.Arch)
		if filepath.Clean(from) == sources["."] {
			delete(sources, ".")
		}
		sources[r.catalog.Folder(part.Target.Arch)] = from
	}
	for folder, from := range sources {
		entries, err := os.ReadDir(from)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(from, entry.Name())
			if info, err := os.Stat(path); err != nil {
				return nil, err
			} else if info.Mode().IsRegular() {
				files[filepath.Join(folder, entry.Name())] = path
			}
		}
	}
	return files, nil
}

// indexFiles gives, by name, the master catalogs and the mapping that lead to the parts of one folder.
func (r *Release) indexFiles(baseRoot string, parts []*library.Part) (map[string]any, error) {
	base, err := r.readBase(baseRoot, parts[0].Target.Arch)
	if err != nil {
		return nil, err
	}
	byArch, mapping := map[string][]*library.Part{}, catalog.IndexMapping{}
	maps.Copy(mapping, base.mapping)
	for _, part := range parts {
		byArch[part.Target.Arch] = append(byArch[part.Target.Arch], part)
		mapping[part.FirstIndex] = part.Prefix
	}
	files := map[string]any{r.catalog.MappingFile(parts[0].Target.Arch): mapping}
	for arch, parts := range byArch {
		baseRows, err := base.hardwareRows(arch)
		if err != nil {
			return nil, err
		}
		master := catalog.Document{Solutions: []catalog.Indexed{}, Library: rowsNode{"Hardware", append(r.hardwareRows(parts), baseRows...)}}
		if base.dir != "" {
			for _, part := range parts {
				master.OverlayCatalogs = append(master.OverlayCatalogs, part.Prefix)
			}
		}
		files[catalog.MasterFile(arch)] = master
	}
	return files, nil
}

func (r *Release) writeCatalog(l *library.Library, dir string, part *library.Part, isLast bool) error {
	entries, err := part.Entries()
	if err == nil && r.predicts && !l.IsDraft {
		err = setOccupancy(part, entries)
	}
	if err != nil {
		return err
	}
	document, count := catalog.Document{Library: r.tree(part), HelperSymbols: part.Helpers}, len(entries)
	if isLast {
		count += padding(part.FirstIndex + count)
	}
	for i := range count {
		document.Solutions = append(document.Solutions, catalog.Indexed{Entry: entries[min(i, len(entries)-1)], Index: part.FirstIndex + i})
	}
	return catalog.MarshalFile(filepath.Join(dir, part.Prefix+".dat"), document)
}
