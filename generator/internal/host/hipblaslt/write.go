package hipblaslt

import (
	"context"
	"maps"
	"path/filepath"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/target"
)

// Write implements host.Contract.
func (r *Release) Write(ctx context.Context, l *library.Library, dir string, helpers map[target.ID]string) error {
	files, err := r.baseFiles(l)
	if err != nil {
		return err
	}
	for id, path := range helpers {
		files[filepath.Join(r.catalog.Folder(id.Arch), catalog.HelperFile(id.Arch, catalog.VariantSuffixes[id.XNACK]))] = l.Include(path)
	}
	for _, parts := range r.byFolder(l) {
		folder := r.catalog.Folder(parts[0].Target.Arch)
		indexFiles, err := r.indexFiles(l, parts)
		if err != nil {
			return err
		}
		for name, write := range indexFiles {
			// The host would take the base's compressed file before ours.
			delete(files, filepath.Join(folder, name+catalog.Compressed))
			files[filepath.Join(folder, name)] = write
		}
		for i, part := range parts {
			for id, path := range part.CodeObjects {
				files[filepath.Join(folder, part.Prefix+catalog.VariantSuffixes[id.XNACK]+".co")] = l.Include(path)
			}
			isLast := i == len(parts)-1
			files[filepath.Join(folder, part.Prefix+".dat")] = l.Describe(part, isLast, func(path string) error { return r.writeCatalog(l, path, part, isLast) })
		}
	}
	return files.Write(ctx, dir)
}

// baseFiles gives each file of the base its place in the overlay.
func (r *Release) baseFiles(l *library.Library) (library.Files, error) {
	files, sources := library.Files{}, map[string]string{}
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
		if err := l.IncludeFolder(files, folder, from); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// indexFiles gives, by name, the master catalogs and the mapping that lead to the parts of one folder.
func (r *Release) indexFiles(l *library.Library, parts []*library.Part) (library.Files, error) {
	base, err := r.readBase(l.Base, parts[0].Target.Arch)
	if err != nil {
		return nil, err
	}
	byArch, mapping := map[string][]*library.Part{}, catalog.IndexMapping{}
	maps.Copy(mapping, base.mapping)
	for _, part := range parts {
		byArch[part.Target.Arch] = append(byArch[part.Target.Arch], part)
		mapping[part.FirstIndex] = part.Prefix
	}
	files := library.Files{r.catalog.MappingFile(parts[0].Target.Arch): func(path string) error { return catalog.MarshalFile(path, mapping) }}
	for arch, parts := range byArch {
		files[catalog.MasterFile(arch)] = l.Summarise(parts, func(path string) error { return r.writeMaster(path, base, parts) })
	}
	return files, nil
}

func (r *Release) writeMaster(path string, base *base, parts []*library.Part) error {
	baseRows, err := base.hardwareRows(parts[0].Target.Arch)
	if err != nil {
		return err
	}
	master := catalog.Document{Solutions: []catalog.Indexed{}, Library: rowsNode{"Hardware", append(r.hardwareRows(parts), baseRows...)}}
	if base.dir != "" {
		for _, part := range parts {
			master.OverlayCatalogs = append(master.OverlayCatalogs, part.Prefix)
		}
	}
	return catalog.MarshalFile(path, master)
}

func (r *Release) writeCatalog(l *library.Library, path string, part *library.Part, isLast bool) error {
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
	return catalog.MarshalFile(path, document)
}
