package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A record lists the files that a build wrote, where their content does not show that. A file that has changed since is the user's.
type record map[string]bool

const recordName = ".written" + privateSuffix

func readRecord(dir string) record {
	r := record{}
	for line := range strings.Lines(string(content(filepath.Join(dir, recordName)))) {
		r[line] = true
	}
	return r
}

// stamp is a record's line for the file dir/name as it is now.
func stamp(dir, name string) string {
	info, err := os.Lstat(filepath.Join(dir, name))
	switch {
	case err != nil:
		return ""
	case info.IsDir():
		return fmt.Sprintf("%q\n", name)
	}
	return fmt.Sprintf("%q %d %d\n", name, info.Size(), info.ModTime().UnixNano())
}

// write replaces the record of dir, by way of the folder scratch. An empty record is no file.
func (r record) write(dir, scratch string) error {
	path, draft := filepath.Join(dir, recordName), filepath.Join(scratch, recordName)
	if len(r) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := os.WriteFile(draft, []byte(strings.Join(slices.Sorted(maps.Keys(r)), "")), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// recordTree lists all that is under dir.
func recordTree(dir string) (record, error) {
	r := record{}
	return r, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if name := "." + strings.TrimPrefix(path, dir); name != "./"+recordName {
			r[stamp(dir, name)] = true
		}
		return err
	})
}
