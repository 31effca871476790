package library

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"rules_rocm/generator/internal/parallel"
)

// Files is what a host puts in a library folder: a way to write each file, by its place there.
type Files map[string]func(path string) error

// Copy gives a place the content of a code object, or of a file of the base.
func (f Files) Copy(place, from string) {
	f[place] = func(path string) error { return CopyFile(from, path) }
}

// CopyFolder gives a subfolder the regular files of a folder of the base.
func (f Files) CopyFolder(subfolder, from string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(from, entry.Name())
		if info, err := os.Stat(path); err != nil {
			return err
		} else if info.Mode().IsRegular() {
			f.Copy(filepath.Join(subfolder, entry.Name()), path)
		}
	}
	return nil
}

// Write makes the files in dir.
func (f Files) Write(ctx context.Context, dir string) error {
	places := slices.Sorted(maps.Keys(f))
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(places), func(i int) error {
		path := filepath.Join(dir, places[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return f[places[i]](path)
	})
}

// CopyFile copies a code object, or a file of the base, into a library folder.
func CopyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	destination, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, source)
	return errors.Join(err, destination.Close())
}
