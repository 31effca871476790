package hipblaslt

import (
	"context"
	"errors"
	"maps"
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
	base, err := readBase(l.Base)
	if err != nil {
		return err
	}
	parts := l.PartsBy(r.name)
	copies := map[string]string{}
	for _, name := range base.files {
		copies[name] = filepath.Join(base.dir, name)
	}
	for id, path := range helpers {
		copies[catalog.HelperFile(id.Arch, catalog.VariantSuffixes[id.XNACK])] = path
	}
	byArch := map[string][]*library.Part{}
	mapping := catalog.IndexMapping{}
	maps.Copy(mapping, base.mapping)
	for _, part := range parts {
		for id, path := range part.CodeObjects {
			copies[part.Prefix+catalog.VariantSuffixes[id.XNACK]+".co"] = path
		}
		byArch[part.Target.Arch] = append(byArch[part.Target.Arch], part)
		mapping[part.FirstIndex] = part.Prefix
	}
	for arch, parts := range byArch {
		baseRows, err := base.hardwareRows(arch)
		if err != nil {
			return err
		}
		master := catalog.Document{Solutions: []catalog.Indexed{}, Library: rowsNode{"Hardware", append(hardwareRows(parts), baseRows...)}}
		if base.dir != "" {
			for _, part := range parts {
				master.OverlayCatalogs = append(master.OverlayCatalogs, part.Prefix)
			}
		}
		if err := catalog.MarshalFile(filepath.Join(dir, catalog.MasterFile(arch)), master); err != nil {
			return err
		}
		delete(copies, catalog.MasterFile(arch))
	}
	delete(copies, catalog.MappingFile)
	names, jobs := slices.Sorted(maps.Keys(copies)), runtime.GOMAXPROCS(0)
	if len(mapping) > 0 {
		if err := catalog.MarshalFile(filepath.Join(dir, catalog.MappingFile), mapping); err != nil {
			return err
		}
	}
	return errors.Join(
		parallel.Each(ctx, jobs, len(parts), func(i int) error { return r.writeCatalog(dir, parts[i], i == len(parts)-1) }),
		parallel.Each(ctx, jobs, len(names), func(i int) error { return library.CopyFile(copies[names[i]], filepath.Join(dir, names[i])) }),
	)
}

func (r *Release) writeCatalog(dir string, part *library.Part, isLast bool) error {
	entries, err := part.Entries()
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
