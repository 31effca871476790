package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// output is a folder whose library is replaced whole or not at all.
type output struct {
	work    string // scratch space, which a killed build leaves for the next one to clear
	staging string // where to write the new library

	library string
	lock    *os.File
}

// openOutput locks dir against other builds.
func openOutput(dir string) (*output, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	o := &output{work: filepath.Join(dir, "build_tmp"), library: filepath.Join(dir, "library"), lock: lock}
	o.staging = filepath.Join(o.work, "library")
	if errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another build is writing %s", dir), lock.Close())
	}
	if err := errors.Join(os.RemoveAll(o.work), os.MkdirAll(o.staging, 0o777)); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return o, nil
}

// commit puts the new library in place, and the named files of the scratch space beside it.
func (o *output) commit(files ...string) error {
	err := o.replaceLibrary()
	for _, name := range files {
		if err == nil {
			err = os.Rename(filepath.Join(o.work, name), filepath.Join(filepath.Dir(o.library), name))
		}
	}
	return err
}

// replaceLibrary keeps the files that other build steps put in the old one.
func (o *output) replaceLibrary() error {
	old, err := os.ReadDir(o.library)
	if errors.Is(err, fs.ErrNotExist) {
		return os.Rename(o.staging, o.library)
	}
	if err != nil {
		return err
	}
	for _, entry := range old {
		if name := entry.Name(); !strings.HasPrefix(name, "Tensile") && !strings.HasPrefix(name, "Kernels.so-") {
			if err := carry(filepath.Join(o.library, name), filepath.Join(o.staging, name), entry); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	err = unix.Renameat2(unix.AT_FDCWD, o.staging, unix.AT_FDCWD, o.library, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ENOSYS) { // NFS, for one, cannot exchange
		return errors.Join(os.Rename(o.library, o.staging+".old"), os.Rename(o.staging, o.library))
	}
	return err
}

func carry(from, to string, entry fs.DirEntry) error {
	if entry.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	return os.Link(from, to)
}

// close removes the scratch space, unless it is to be kept, and unlocks the folder.
func (o *output) close(keepWork bool) error {
	var err error
	if !keepWork {
		err = os.RemoveAll(o.work)
	}
	return errors.Join(err, o.lock.Close())
}
