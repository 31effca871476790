// Package walk finds the input files under a folder.
package walk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files lists, in order, the files under root that want accepts. It also asks want about each folder.
//
// It follows links to folders, but leaves out a linked file that it also finds by a more direct path. It passes over hidden
// entries, such as an editor's, the links that Bazel makes to its outputs, and links that lead back up.
func Files(root string, want func(path string, isFolder bool) bool) ([]string, error) {
	resolved, err := Resolve(root)
	if err != nil {
		return nil, err
	}
	w := walker{want: want}
	if err := w.visit(root, []string{resolved}, 0); err != nil {
		return nil, err
	}
	slices.SortStableFunc(w.files, func(a, b file) int { return a.links - b.links })
	var paths []string
	seen := map[string]bool{}
	for _, f := range w.files {
		if f.links == 0 || !seen[f.resolved] {
			paths, seen[f.resolved] = append(paths, f.path), true
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	return paths, nil
}

type file struct {
	path, resolved string
	links          int // the linked folders in its path
}

type walker struct {
	want  func(path string, isFolder bool) bool
	files []file
}

// visit reads dir. The trail has the resolved paths of the folders that led to it, and its own last.
func (w *walker) visit(dir string, trail []string, links int) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		f := file{filepath.Join(dir, entry.Name()), filepath.Join(trail[len(trail)-1], entry.Name()), links}
		isFolder := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			// A broken link counts as a file, so that reading it reports the fault.
			if resolved, err := filepath.EvalSymlinks(f.resolved); err == nil {
				f.resolved, isFolder = resolved, IsFolder(resolved)
			}
			if isFolder && strings.HasPrefix(entry.Name(), "bazel-") {
				continue
			} else if isFolder {
				f.links++
			}
		}
		switch {
		case strings.HasPrefix(entry.Name(), ".") || !w.want(f.path, isFolder):
		case !isFolder:
			w.files = append(w.files, f)
		case !slices.ContainsFunc(trail, func(above string) bool { return Within(above, f.resolved) }):
			if err := w.visit(f.path, append(trail, f.resolved), f.links); err != nil {
				return err
			}
		}
	}
	return nil
}

// Resolve returns an absolute path that has no link in it.
func Resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + "/" + path // not cleaned, since .. after a link does not undo it
	}
	return filepath.EvalSymlinks(path)
}

// IsFolder reports whether path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Within reports whether path is dir or lies under it. Both must be resolved.
func Within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
