package outdir

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/generator/internal/walk"
)

// This file has what lies beside the library: the report, and the kept work folder.

const keptWork = "build_tmp"

var reportStart = regexp.MustCompile(`^\{"version":\d+,.*"files":\[\n\{"source":|(?s)^<!doctype html>\n.*\n<title>Kernel library report</title>\n<style>`)

func isReport(path string) bool {
	start, end := ends(path)
	return reportStart.MatchString(start) && (strings.HasSuffix(end, "\n]}\n") || strings.HasSuffix(end, "</html>\n"))
}

// IsOutput reports whether path is a build's report, launch manifest or kept work folder, and so no input to a build.
func IsOutput(path string) bool {
	if walk.IsFolder(path) {
		return isUntouchedWork(path)
	}
	return isReport(path) || readManifest(path) != nil
}

func (f *Folder) placeReport(written string) error {
	wanted := filepath.Join(f.dir, filepath.Base(written))
	path := firstUsable(wanted, func(path string) bool { return isReport(path) && !isLink(path) })
	if path != wanted {
		f.options.Message(fmt.Sprintf("warning: %s was not written by a build, so the report is in %s", wanted, path))
	}
	return os.Rename(written, path)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// isUntouchedWork reports whether dir is a kept work folder to which nothing was added, and in which nothing was changed.
func isUntouchedWork(dir string) bool {
	written := readRecord(dir)
	if len(written) == 0 {
		return false
	}
	present, err := recordTree(dir)
	for line := range present {
		if !written[line] {
			return false
		}
	}
	return err == nil
}

func (f *Folder) isDisposable(dir string) bool {
	return isUntouchedWork(dir) && !slices.ContainsFunc(f.options.Inputs, func(input string) bool {
		resolved, err := walk.Resolve(input)
		return err == nil && walk.Within(resolved, dir)
	})
}

// discard moves a folder out of the way in one step. It goes with the private folder.
func (f *Folder) discard(dir string) error {
	return os.Rename(dir, filepath.Join(filepath.Dir(f.Work), filepath.Base(dir)))
}

// removeKeptWork removes the sources of the library that was just replaced.
func (f *Folder) removeKeptWork() error {
	if old := filepath.Join(f.dir, keptWork); f.isDisposable(old) {
		return f.discard(old)
	}
	return nil
}

func (f *Folder) keepWork() error {
	written, err := recordTree(f.Work)
	if err != nil {
		return err
	}
	if err := written.write(f.Work, filepath.Dir(f.Work)); err != nil {
		return err
	}
	path := firstUsable(filepath.Join(f.dir, keptWork), f.isDisposable)
	if exists(path) {
		if err := f.discard(path); err != nil {
			return err
		}
	}
	f.options.Message("the generated sources are in " + path)
	return os.Rename(f.Work, path)
}
