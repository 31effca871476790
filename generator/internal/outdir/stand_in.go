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
	var errs []error
	for _, name := range c.remove {
		errs = append(errs, os.Remove(filepath.Join(s.path, name)))
	}
	for _, name := range c.install {
		errs = append(errs, os.RemoveAll(filepath.Join(s.path, name)), os.Link(filepath.Join(staging, name), filepath.Join(s.path, name)))
	}
	entries, err := os.ReadDir(s.path)
	for _, entry := range entries {
		info, err := entry.Info()
		s.entries[entry.Name()], errs = info, append(errs, err)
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
	entries, err := os.ReadDir(s.path)
	errs := []error{err}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !os.SameFile(info, s.entries[entry.Name()]) {
			errs = append(errs, os.Rename(filepath.Join(s.path, entry.Name()), filepath.Join(s.library, entry.Name())))
		}
	}
	return errors.Join(errs...)
}
