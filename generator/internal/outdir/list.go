package outdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rules_rocm/generator/internal/target"
)

// listFile names each of a library's other files, one path a line. CMake knows a build by this output.
const listFile = "TensileManifest.txt"

// isList reports whether a file is a list of paths, each in a library folder or ending in one of the names.
func isList(path string, names nameSet) bool {
	list := string(content(path))
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		folder := filepath.Dir(line)
		if target.IsArch(filepath.Base(folder)) {
			folder = filepath.Dir(folder)
		}
		if name := filepath.Base(line); !names[name] && name != listFile && (!filepath.IsAbs(line) || filepath.Base(folder) != "library") {
			return false
		}
	}
	return list != ""
}

// hasList reports whether the library has a list that a build wrote.
func (f *Folder) hasList() bool {
	names, _ := tensileFiles(f.library)
	return names[listFile]
}

// stageList lists the staged files under the paths that they will have.
func (f *Folder) stageList() error {
	names, err := listLibrary(f.Staging)
	var list []byte
	for _, name := range names {
		if name != listFile {
			list = fmt.Appendln(list, filepath.Join(f.dir, "library", name))
		}
	}
	path := filepath.Join(f.Staging, listFile)
	return errors.Join(err, os.RemoveAll(path), os.WriteFile(path, list, 0o666))
}

// CommitList puts the list of the staged files in place, and nothing else.
func (f *Folder) CommitList() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	path := filepath.Join(f.library, listFile)
	if exists(path) && !f.hasList() {
		return inTheWay(path)
	}
	if err := errors.Join(f.stageList(), os.MkdirAll(f.library, 0o777)); err != nil {
		return err
	}
	return os.Rename(filepath.Join(f.Staging, listFile), path)
}

// VerifyList fails unless the list in dir's library names only files that are there. It returns their number.
func VerifyList(dir string) (int, error) {
	path := filepath.Join(dir, "library", listFile)
	list, err := os.ReadFile(path)
	if err != nil {
		return 0, fmt.Errorf("%w; --generate-manifest-and-exit writes it", err)
	}
	var errs []error
	listed := 0
	for i, line := range strings.Split(string(list), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if listed++; !isRegular(line) {
			errs = append(errs, fmt.Errorf("%s:%d: %s was not built", path, i+1, line))
		}
	}
	if listed == 0 {
		return 0, fmt.Errorf("%s lists no file", path)
	}
	return listed, errors.Join(errs...)
}
