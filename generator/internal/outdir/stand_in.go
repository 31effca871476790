package outdir

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"rules_rocm/generator/internal/walk"
)

// A standIn is the library folder as it is to be, made of hard links. It takes the folder's place while that is changed
// file by file. So a reader, or a kill, finds a whole library at every moment, and the user's folder stays the same folder.
type standIn struct {
	path, library string // while they are swapped, path is the user's folder
	entries       map[string]os.FileInfo
}

// newStandIn returns nil where there can be none, as on a mount point or without hard links.
func newStandIn(ctx context.Context, library, staging string, c *change) *standIn {
	if walk.Within(staging, library) {
		return nil
	}
	s := &standIn{filepath.Join(filepath.Dir(staging), "stand-in"), library, map[string]os.FileInfo{}}
	if mirror(ctx, library, s.path) != nil {
		return nil
	}
	errs := []error{removeFiles(s.path, c.remove)}
	for _, name := range c.install {
		errs = append(errs, os.RemoveAll(filepath.Join(s.path, name)), place(os.Link, name, staging, s.path))
	}
	names, err := listLibrary(s.path)
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(s.path, name))
		s.entries[name], errs = info, append(errs, err)
	}
	if errors.Join(append(errs, err)...) != nil {
		return nil
	}
	return s
}

// mirror makes a tree of hard links, in folders with the same modes and times.
func mirror(ctx context.Context, from, to string) error {
	info, err := os.Lstat(from)
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if !info.IsDir() {
		return os.Link(from, to)
	}
	entries, err := os.ReadDir(from)
	if err := errors.Join(err, os.Mkdir(to, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := mirror(ctx, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return errors.Join(os.Chmod(to, info.Mode()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// swap fails on a file system that cannot exchange two folders, such as NFS.
func (s *standIn) swap() error {
	return unix.Renameat2(unix.AT_FDCWD, s.path, unix.AT_FDCWD, s.library, unix.RENAME_EXCHANGE)
}

// retire puts the user's folder back, with any file that another build step has written to the stand-in meanwhile.
func (s *standIn) retire() error {
	if err := s.swap(); err != nil {
		return err
	}
	names, err := listLibrary(s.path)
	errs := []error{err}
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(s.path, name)); err == nil && !os.SameFile(info, s.entries[name]) {
			errs = append(errs, place(os.Rename, name, s.path, s.library))
		}
	}
	return errors.Join(errs...)
}
