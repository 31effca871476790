package gemmcheck

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
	"rules_rocm/simulator/internal/isa"
)

// Open returns the distinct kernels of the library in dir, for all its targets, grouped by code object:
// those of its catalogs, and the classic ones of its manifests. llvm is the prefix of an LLVM install.
func Open(llvm, dir string) ([]*Kernel, error) {
	f, err := readFolder(llvm, dir)
	if err != nil {
		return nil, err
	}
	return f.kernels()
}

// OpenOwn is Open without what an overlay took from its base, which leftOut describes. withBase keeps the
// base's kernels for the overlay's own targets. For a library that is no overlay it is the same as Open.
func OpenOwn(llvm, dir string, withBase bool) (kernels []*Kernel, leftOut string, err error) {
	f, err := readFolder(llvm, dir)
	if err != nil {
		return nil, "", err
	}
	if slices.ContainsFunc(f.masters, master.isOverlay) {
		all := f.files()
		f.masters = slices.DeleteFunc(f.masters, func(m master) bool { return !m.isOverlay() })
		if withBase {
			f.manifests = slices.DeleteFunc(f.manifests, func(name string) bool {
				return !slices.ContainsFunc(f.masters, func(m master) bool { return strings.Contains(name, "_"+m.Processor) })
			})
		} else {
			f.manifests = nil
			for i := range f.masters {
				f.masters[i].Placeholders = f.masters[i].Overlay
			}
		}
		if n := all - f.files(); n > 0 {
			leftOut = fmt.Sprintf("%d of the base library's catalogs", n)
		}
	}
	kernels, err = f.kernels()
	return kernels, leftOut, err
}

// A folder is the files of a library that lead to kernels.
type folder struct {
	llvm, dir string
	masters   []master
	manifests []string
}

type master struct {
	host.Master
	host.Folder
}

func (m master) isOverlay() bool { return len(m.Overlay) > 0 }

func readFolder(llvm, dir string) (*folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{llvm: llvm, dir: dir}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "TensileLibrary_") && strings.HasSuffix(name, ".json") {
			f.manifests = append(f.manifests, name)
		}
	}
	places, err := host.Folders(dir)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		catalog, err := place.ReadMaster()
		if err != nil {
			return nil, err
		}
		f.masters = append(f.masters, master{catalog, place})
	}
	return f, nil
}

func (f *folder) files() int {
	n := len(f.manifests)
	for _, m := range f.masters {
		n += len(m.Placeholders)
	}
	return n
}

func (f *folder) kernels() ([]*Kernel, error) {
	var kernels []*Kernel
	for _, m := range f.masters {
		found, err := f.openTarget(m)
		if err != nil {
			return nil, err
		}
		kernels = append(kernels, found...)
	}
	for _, name := range f.manifests {
		found, err := openManifest(f.llvm, filepath.Join(f.dir, name))
		if err != nil {
			return nil, err
		}
		kernels = append(kernels, found...)
	}
	if len(kernels) == 0 {
		return nil, fmt.Errorf("%s has no TensileLibrary_lazy_<target>.dat or manifest that leads to a solution", f.dir)
	}
	return kernels, nil
}

// variants are what the host tries before a code object's extension, in order.
var variants = []string{"", "-xnack-", "-xnack+"}

func (f *folder) openTarget(m master) ([]*Kernel, error) {
	// The kernels of a target that the simulator does not know are listed all the same, and fail when they are loaded.
	processor, _ := isa.Lookup(m.Processor)
	helpers := map[string]func() (*simulator.Module, error){}
	for _, variant := range variants {
		helpers[variant] = sync.OnceValues(func() (*simulator.Module, error) { return m.loadHelpers(f.llvm, variant) })
	}
	var kernels []*Kernel
	seen := map[string]*Kernel{}
	for _, prefix := range m.Placeholders {
		solutions, err := m.ReadSolutions(prefix)
		if err != nil {
			return nil, err
		}
		for _, source := range []bool{false, true} {
			stem, extension := m.codeObjectOf(prefix, source)
			for _, variant := range m.variantsOf(stem, extension) {
				for _, s := range solutions {
					if s.IsCompiled() != source {
						continue
					}
					key := fmt.Sprint(variant, s.KernelName, s.Type, s.Support, s.Mapping.Accumulation)
					if seen[key] == nil {
						seen[key] = &Kernel{
							Name: s.KernelName, Target: m.Processor, CodeObject: filepath.Join(m.Dir, stem+variant+extension),
							processor: processor, llvm: f.llvm, helpers: helpers[variant],
						}
						kernels = append(kernels, seen[key])
					}
					seen[key].solutions = append(seen[key].solutions, s)
				}
			}
		}
	}
	return kernels, nil
}

// codeObjectOf names the file of a catalog's assembly kernels, or of its source kernels.
func (m master) codeObjectOf(prefix string, source bool) (stem, extension string) {
	switch {
	case !source:
		return prefix, ".co"
	case strings.Contains(prefix, "fallback"): // One catalog serves every processor.
		return prefix + "_" + m.Processor, ".hsaco"
	}
	return prefix, ".hsaco"
}

// variantsOf lists the variants in which a code object exists, or the plain one if there are none.
func (m master) variantsOf(stem, extension string) []string {
	present := slices.DeleteFunc(slices.Clone(variants), func(variant string) bool {
		_, err := os.Stat(filepath.Join(m.Dir, stem+variant+extension))
		return err != nil
	})
	if len(present) == 0 {
		return variants[:1]
	}
	return present
}

// loadHelpers reads the helper kernels that go with a variant of the GEMM kernels.
func (m master) loadHelpers(llvm, variant string) (*simulator.Module, error) {
	stem := "Kernels.so-000-" + m.Processor
	if present := m.variantsOf(stem, ".hsaco"); !slices.Contains(present, variant) {
		variant = present[0]
	}
	module, err := loadCodeObject(llvm, filepath.Join(m.Dir, stem+variant+".hsaco"), m.Processor)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // The host needs the file only if it launches a helper.
	}
	return module, err
}
