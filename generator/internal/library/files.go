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

// Include gives the way to write a file that exists already: a code object, or a file of the base.
func (l *Library) Include(from string) func(path string) error {
	return func(path string) error {
		if l.HasLinks {
			return linkFile(from, path)
		}
		return copyFile(from, path)
	}
}

// IncludeFolder gives a subfolder the regular files of a folder of the base.
func (l *Library) IncludeFolder(f Files, subfolder, from string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(from, entry.Name())
		if info, err := os.Stat(path); err != nil {
			return err
		} else if info.Mode().IsRegular() {
			f[filepath.Join(subfolder, entry.Name())] = l.Include(path)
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

// linkFile links to the file's real path, since the folders that Bazel runs an action in do not last.
func linkFile(from, to string) error {
	absolute, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return err
	}
	return os.Symlink(resolved, to)
}

func copyFile(from, to string) error {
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
