package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/outdir"
	"rules_rocm/generator/internal/walk"
)

var logicExtensions = []string{".yaml", ".yml", ".json"}

// findFiles replaces each folder among paths by the files under it that have one of the extensions.
func findFiles(paths []string, extensions ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		found, err := findMatching(root, extensions, func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no %s file", root, strings.Join(extensions, " or "))
		}
		files = append(files, found...)
	}
	return files, nil
}

// findMatching is findFiles for one path and the files that match. What a build wrote in a folder is no input.
func findMatching(root string, extensions []string, matches func(path string) bool) ([]string, error) {
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return slices.DeleteFunc([]string{root}, func(path string) bool { return !matches(path) }), nil
	}
	return walk.Files(root, func(path string, isFolder bool) bool {
		wanted := isFolder || slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) && matches(path)
		return wanted && !outdir.IsOutput(path)
	})
}
