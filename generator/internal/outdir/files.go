package outdir

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
)

// exists is true of a broken link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// archFolders lists the subfolders in which a host may look for one architecture's files. A link is the user's.
func archFolders(dir string) ([]string, error) {
	folders, err := catalog.Folders(dir)
	return slices.DeleteFunc(folders, func(name string) bool { return name == "." || !isRealFolder(filepath.Join(dir, name)) }), err
}

func isRealFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// listLibrary names what a library folder holds, with the content of each architecture's subfolder in place of that.
func listLibrary(dir string) (names []string, err error) {
	folders, err := archFolders(dir)
	for _, folder := range append([]string{"."}, folders...) {
		entries, readErr := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			if name := filepath.Join(folder, entry.Name()); !slices.Contains(folders, name) {
				names = append(names, name)
			}
		}
		err = errors.Join(err, readErr)
	}
	return names, err
}

// place renames or links the file name of one library into another.
func place(how func(from, to string) error, name, from, to string) error {
	if err := os.MkdirAll(filepath.Join(to, filepath.Dir(name)), 0o777); err != nil {
		return err
	}
	return how(filepath.Join(from, name), filepath.Join(to, name))
}

// removeFiles also removes the subfolders that it empties.
func removeFiles(dir string, names []string) error {
	var errs []error
	for _, name := range names {
		errs = append(errs, os.Remove(filepath.Join(dir, name)))
		if folder := filepath.Dir(name); folder != "." {
			_ = unix.Rmdir(filepath.Join(dir, folder))
		}
	}
	return errors.Join(errs...)
}

// canRename reports whether two folders are on one mount. It renames a file that does not exist, since Linux
// compares the mounts before it looks for the file.
func canRename(from, to string) bool {
	const absent = "/.absent" + privateSuffix
	return !errors.Is(unix.Rename(from+absent, to+absent), unix.EXDEV)
}

// removeTree also removes read-only folders.
func removeTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	return errors.Join(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	}), os.RemoveAll(root))
}

// ends returns the start and the end of a regular file, or nothing.
func ends(path string) (start, end string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer file.Close()
	const length = 512
	first, _ := io.ReadAll(io.LimitReader(file, length))
	last, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-length, 0), length))
	return string(first), string(last)
}

// content returns all of a regular file, or nothing.
func content(path string) []byte {
	if !isRegular(path) {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

func sameContent(a, b string) bool {
	return isRegular(a) && isRegular(b) && bytes.Equal(content(a), content(b))
}

// firstUsable returns path or, if that will not do, the first that will of path with 1, 2 and so on before its extension.
func firstUsable(path string, usable func(string) bool) string {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	for i := 1; exists(path) && !usable(path); i++ {
		path = fmt.Sprint(stem, ".", i, extension)
	}
	return path
}
