package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/target"
)

// Master is a master catalog in a library. Its Folder is the library's own, ".", or a subfolder.
type Master struct{ Folder, Arch string }

// Placeholder is a catalog that a master catalog names.
type Placeholder struct {
	Master
	Prefix  string
	IsAdded bool // by an overlay, to those of its base
}

// Folders lists where a library can have files: "." and the subfolders that are named for an architecture.
func Folders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	folders := []string{"."}
	for _, entry := range entries {
		if arch, _, _ := strings.Cut(entry.Name(), "-"); target.IsArch(arch) && exists(filepath.Join(dir, entry.Name())+"/.") {
			folders = append(folders, entry.Name())
		}
	}
	return folders, err
}

// Masters finds the master catalogs of the library in dir. It may have none.
func Masters(dir string) ([]Master, error) {
	folders, err := Folders(dir)
	if err != nil {
		return nil, err
	}
	var found []Master
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(dir, folder))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := strings.TrimSuffix(entry.Name(), Compressed)
			if m := (Master{folder, strings.TrimSuffix(strings.TrimPrefix(name, masterPrefix), ".dat")}); name == MasterFile(m.Arch) && !slices.Contains(found, m) {
				found = append(found, m)
			}
		}
	}
	return found, nil
}

// Beside is the path of a file in the master catalog's folder.
func (m Master) Beside(dir, name string) string { return filepath.Join(dir, m.Folder, name) }

// Placeholders reads the master catalogs of the library in dir.
func Placeholders(dir string) ([]Placeholder, error) {
	masters, err := Masters(dir)
	var found []Placeholder
	for _, m := range masters {
		master, err := Read(m.Beside(dir, MasterFile(m.Arch)))
		if err != nil {
			return nil, err
		}
		for _, prefix := range slices.Compact(slices.Sorted(slices.Values(master.Placeholders))) {
			if filepath.Base(prefix) != prefix {
				return nil, fmt.Errorf("%s: placeholder %q is outside the folder", MasterFile(m.Arch), prefix)
			}
			found = append(found, Placeholder{m, prefix, slices.Contains(master.OverlayCatalogs, prefix)})
		}
	}
	return found, err
}

// Catalog is the path of the placeholder's catalog in dir, without the ending of a compressed one.
func (p Placeholder) Catalog(dir string) string { return p.Beside(dir, p.Prefix+".dat") }

// CodeObjects gives the paths of the placeholder's code objects in dir, by variant suffix.
func (p Placeholder) CodeObjects(dir string) map[string]string {
	found := map[string]string{}
	for _, variant := range VariantSuffixes {
		if path := p.Beside(dir, p.Prefix+variant+".co"); exists(path) {
			found[variant] = path
		}
	}
	return found
}
