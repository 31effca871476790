package hostcheck

import (
	"fmt"
	"slices"

	"rules_rocm/simulator/gemmcheck/internal/host"
)

// A Folder is where a library keeps the files of one processor. It is what the host must be pointed to.
type Folder = host.Folder

// Folders lists a library's processors, whether their files are together or each has a folder.
func Folders(dir string) ([]Folder, error) { return host.Folders(dir) }

// FindFolder returns the folder of one processor.
func FindFolder(dir, processor string) (Folder, error) {
	folders, err := Folders(dir)
	if at := slices.IndexFunc(folders, func(f Folder) bool { return f.Processor == processor }); at >= 0 {
		return folders[at], nil
	} else if err == nil {
		err = fmt.Errorf("%s has no TensileLibrary_lazy_%s.dat", dir, processor)
	}
	return Folder{}, err
}

// NewestHost returns the newer of the named host and the one that a library's first catalog is for, if that can be read.
// An empty name stands for a host that is too old, and is returned as it is.
func NewestHost(name, dir string) string {
	folders, _ := Folders(dir)
	if len(folders) == 0 || name == "" {
		return name
	}
	master, _ := folders[0].ReadMaster()
	if len(master.Placeholders) == 0 {
		return name
	}
	release, _ := folders[0].Release(master.Placeholders[0])
	if slices.Index(host.Releases, release) > slices.Index(host.Releases, host.FindRelease(name)) {
		return release.Name
	}
	return name
}

// A Mismatch is what our reading of a host says against a library that was built for another.
type Mismatch struct {
	// BuiltFor is the library's host.
	BuiltFor string
	// Objections are the ends of sentences that start with the other host's name.
	Objections []string
}

// FindMismatch compares the catalogs of some solutions with what a host needs. It finds no objections if they suit it.
func FindMismatch(solutions []*Solution, hostName string) (m Mismatch, err error) {
	release, seen := host.FindRelease(hostName), map[string]bool{}
	for _, s := range solutions {
		if release == nil || seen[s.Catalog] {
			continue
		}
		seen[s.Catalog] = true
		objections, err := s.folder.Objections(release, s.prefix)
		if err != nil {
			return m, err
		} else if len(objections) > 0 {
			m.BuiltFor = s.record.Release().Name
		}
		addNames(&m.Objections, objections...)
	}
	return m, nil
}
