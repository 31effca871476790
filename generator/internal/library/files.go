package library

import (
	"context"
	"errors"
	"fmt"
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
		return l.Spares.Write(path, nil, []string{from}, func(to string) error { return copyFile(from, to) })
	}
}

// Describe gives the way to write a file that follows from one part, and from some comparable settings.
func (l *Library) Describe(part *Part, settings any, write func(path string) error) func(path string) error {
	sources := append(slices.Sorted(maps.Values(part.CodeObjects)), part.Record)
	return func(path string) error {
		return l.Spares.Write(path, [...]any{part.Target, part.Kind, part.Prefix, part.FirstIndex, settings}, sources, write)
	}
}

// Summarise gives the way to write a file that follows from the outlines of parts and from the base, as a master catalog does.
func (l *Library) Summarise(parts []*Part, write func(path string) error) func(path string) error {
	if l.Base != "" {
		return write
	}
	return func(path string) error {
		settings := fmt.Append(nil, l.NextIndex)
		for _, part := range parts {
			settings = append(fmt.Appendln(settings, part.Target.Arch, part.Kind, part.Prefix, part.FirstIndex), part.Outline[:]...)
		}
		return l.Spares.Write(path, string(settings), nil, write)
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
	folders := map[string]bool{}
	for _, place := range places {
		folders[filepath.Dir(place)] = true
	}
	for folder := range folders {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o777); err != nil {
			return err
		}
	}
	return parallel.Each(ctx, runtime.GOMAXPROCS(0), len(places), func(i int) error { return f[places[i]](filepath.Join(dir, places[i])) })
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
