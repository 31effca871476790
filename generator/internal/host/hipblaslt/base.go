package hipblaslt

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// ReleaseOf tells from the keys of its first solution which release a library is for.
// In an overlay that solution is the base's, so the answer is the installed release.
func ReleaseOf(dir string) (*Release, error) {
	placeholders, err := catalog.Placeholders(dir)
	if err != nil {
		return nil, err
	}
	if len(placeholders) == 0 {
		return nil, fmt.Errorf("%s is not a hipBLASLt library folder: it has no %s that names any solutions", dir, catalog.MasterFile("<arch>"))
	}
	p := placeholders[len(placeholders)-1] // in a subfolder, if there is one
	for _, r := range slices.Backward(Releases) {
		if !catalog.Exists(p.Beside(dir, r.catalog.MappingFile(p.Arch))) {
			continue
		}
		b, err := r.readFolder(p.Beside(dir, "."), p.Arch)
		if err != nil {
			return nil, err
		}
		first, err := b.firstSolution()
		if err != nil {
			return nil, err
		}
		if r.catalog.Fits(first) {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s is not the library of a supported hipBLASLt: its mapping file is missing, or its keys are those of another release", dir)
}

// checkBase refuses a base whose host could not load the overlay, or that lacks one of its architectures.
func (r *Release) checkBase(l *library.Library) error {
	if l.Base == "" {
		return nil
	}
	installed, err := ReleaseOf(l.Base)
	if err != nil {
		return err
	}
	if installed != r && !slices.Contains(r.overlays, installed) {
		return fmt.Errorf("the base library %s is for %s, which cannot load solutions for %s: set host, or --host, to %[2]s", l.Base, installed.name, r.name)
	}
	for _, part := range l.PartsBy(r.name) {
		if arch := part.Target.Arch; !catalog.Exists(filepath.Join(r.baseFolder(l.Base, arch), catalog.MasterFile(arch))) {
			return fmt.Errorf("the base library %s has nothing for %s (no %s), so it would serve only the overlay's own sizes; build %s without a base",
				l.Base, arch, catalog.MasterFile(arch), part.Source)
		}
	}
	return nil
}

// base is one folder of the installed library under an overlay. Without one, it is empty.
type base struct {
	dir     string
	mapping catalog.IndexMapping
}

// baseFolder follows the host, which takes an architecture's subfolder if that has its master catalog.
func (r *Release) baseFolder(root, arch string) string {
	if folder := filepath.Join(root, r.catalog.Folder(arch)); catalog.Exists(filepath.Join(folder, catalog.MasterFile(arch))) {
		return folder
	}
	return root
}

func (r *Release) readBase(root, arch string) (*base, error) {
	if root == "" {
		return &base{}, nil
	}
	return r.readFolder(r.baseFolder(root, arch), arch)
}

func (r *Release) readFolder(dir, arch string) (*base, error) {
	mapping, err := catalog.ReadMapping(filepath.Join(dir, r.catalog.MappingFile(arch)))
	return &base{dir, mapping}, err
}

func (b *base) has(name string) bool {
	return b.dir != "" && catalog.Exists(filepath.Join(b.dir, name))
}

// firstSolution passes over the catalogs that are missing from a folder which was cut down to some architectures.
func (b *base) firstSolution() (catalog.Listing, error) {
	for _, first := range slices.Sorted(maps.Keys(b.mapping)) {
		if name := b.mapping[first] + ".dat"; b.has(name) {
			if c, err := catalog.Read(filepath.Join(b.dir, name)); err != nil {
				return catalog.Listing{}, err
			} else if len(c.Solutions) > 0 {
				return c.Solutions[0], nil
			}
		}
	}
	return catalog.Listing{}, fmt.Errorf("%s has none of the catalogs that its mapping names", b.dir)
}

// nextIndex is the first solution index that the base does not use.
func (b *base) nextIndex() (int, error) {
	if len(b.mapping) == 0 {
		return 0, nil
	}
	last := slices.Max(slices.Collect(maps.Keys(b.mapping)))
	name := b.mapping[last] + ".dat"
	if !b.has(name) { // the folder was cut down to some architectures
		return last + logic.MaxSolutions, nil
	}
	c, err := catalog.Read(filepath.Join(b.dir, name))
	if err != nil {
		return 0, err
	}
	for _, s := range c.Solutions {
		last = max(last, s.Index)
	}
	return last + 1, nil
}

// hardwareRows returns the rows of the base's master catalog for arch, byte for byte.
func (b *base) hardwareRows(arch string) ([]any, error) {
	if !b.has(catalog.MasterFile(arch)) {
		return nil, nil
	}
	return catalog.HardwareRows(filepath.Join(b.dir, catalog.MasterFile(arch)))
}
