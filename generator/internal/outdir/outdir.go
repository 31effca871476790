// Package outdir puts a build's results into the user's output folder. It replaces or removes only what a Tensile build
// wrote, and however a build ends, the library there is the whole old one or the whole new one.
package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"rules_rocm/generator/internal/atexit"
	"rules_rocm/generator/internal/walk"
)

// privateSuffix ends the names of the folders in which a build works. The names are fixed, so that the next build
// finds what a killed one left, and odd, so that they are nobody else's.
const privateSuffix = ".kernelgen-5b1c9e07"

// Options say what else a build has to do with its output folder.
type Options struct {
	// Base is the library folder that the build overlays, if any.
	Base string
	// Inputs are the other files that the build reads.
	Inputs []string
	// KeepWork keeps the work folder, as build_tmp.
	KeepWork bool
	// WithList adds the list of files even if the old library has none.
	WithList bool
	// Message tells the user something.
	Message func(string)
}

// A Folder is an output folder, locked against other builds.
type Folder struct {
	// Work is for intermediate files, and Staging for the new library. Both start empty.
	Work, Staging string
	// ReportJSON and ReportHTML are where to write the report.
	ReportJSON, ReportHTML string
	// Close clears up, and unlocks the folder.
	Close func() error

	options      Options
	dir, library string // resolved; the library may not exist yet
	made         []string
	private      []string
	locks        []*os.File
	mutex        sync.Mutex // keeps Close from cutting Commit short
}

// Open prepares dir for a build. Once ctx is cancelled, nothing is committed or kept.
func Open(ctx context.Context, dir string, options Options) (*Folder, error) {
	f := &Folder{options: options}
	f.mutex.Lock()
	f.Close = atexit.Register(func() error { return f.close(ctx.Err() == nil) })
	err := f.open(dir)
	f.mutex.Unlock()
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) open(dir string) (err error) {
	if f.dir, err = f.makeFolder(dir); err != nil {
		return err
	}
	if err := f.lock(f.dir); err != nil {
		return err
	}
	if f.library, err = f.findLibrary(); err != nil {
		return err
	}
	private, err := f.makePrivate(filepath.Join(f.dir, ".work"))
	if err != nil {
		return err
	}
	// Files are renamed into the library, so they are staged on its file system: beside it, unless it is a mount point.
	beside := filepath.Dir(f.library)
	if walk.IsFolder(f.library) && (unix.Access(beside, unix.W_OK) != nil || !canRename(beside, f.library)) {
		beside = f.library
	}
	staging, err := f.makePrivate(filepath.Join(beside, ".new-"+filepath.Base(f.library)))
	if err != nil {
		return err
	}
	f.Work, f.Staging = filepath.Join(private, "work"), filepath.Join(staging, "library")
	f.ReportJSON, f.ReportHTML = filepath.Join(private, "report.json"), filepath.Join(private, "report.html")
	return errors.Join(os.Mkdir(f.Work, 0o777), os.Mkdir(f.Staging, 0o777))
}

// makeFolder makes and resolves a folder, and notes which parts of its path are new.
func (f *Folder) makeFolder(dir string) (string, error) {
	for missing := filepath.Clean(dir); !exists(missing) && missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		f.made = append(f.made, missing)
	}
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return "", err
	}
	return walk.Resolve(filepath.Clean(dir))
}

// findLibrary returns where the library is or will be, which is where it leads if it is a link.
func (f *Folder) findLibrary() (string, error) {
	path := filepath.Join(f.dir, "library")
	library, err := walk.Resolve(path)
	for errors.Is(err, fs.ErrNotExist) {
		next, notLink := os.Readlink(path)
		if notLink != nil {
			parent, err := f.makeFolder(filepath.Dir(path))
			return filepath.Join(parent, filepath.Base(path)), err
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = filepath.Clean(next)
	}
	switch {
	case err != nil || library == f.dir:
		return library, err
	case !walk.IsFolder(library):
		return "", fmt.Errorf("%s is not a folder", path)
	}
	return library, f.lock(library)
}

func (f *Folder) lock(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	f.locks = append(f.locks, file)
	if errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return fmt.Errorf("another build is writing %s", dir)
	}
	return nil
}

func (f *Folder) makePrivate(stem string) (string, error) {
	path := stem + privateSuffix
	if err := removeTree(path); err != nil {
		return "", err
	}
	f.private = append(f.private, path)
	return path, os.Mkdir(path, 0o700)
}

// Commit puts the new library and the report in place.
func (f *Folder) Commit(ctx context.Context) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.options.WithList || f.hasList() {
		if err := f.stageList(); err != nil {
			return err
		}
	}
	if err := f.replaceLibrary(ctx); err != nil {
		return err
	}
	return errors.Join(f.placeReport(f.ReportJSON), f.placeReport(f.ReportHTML), f.removeKeptWork())
}

func (f *Folder) close(finished bool) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var errs []error
	if finished && f.options.KeepWork && f.Work != "" {
		errs = append(errs, f.keepWork())
	}
	for _, path := range f.private {
		errs = append(errs, removeTree(path))
	}
	slices.SortFunc(f.made, func(a, b string) int { return len(b) - len(a) })
	for _, path := range f.made {
		_ = unix.Rmdir(path) // only if the build put nothing there
	}
	for _, file := range f.locks {
		errs = append(errs, file.Close())
	}
	return errors.Join(errs...)
}
