package stock

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// libraryPatterns are where an install has its shared libraries, below the folder that a user would name.
var libraryPatterns = []string{
	"",                         // a library folder itself, such as a wheel's torch/lib
	"lib",                      // /opt/rocm, TheRock's tarballs and wheels, a wheel's torch
	"lib64",                    // Fedora's /usr
	"lib/x86_64-linux-gnu",     // Debian's /usr
	"usr/lib/x86_64-linux-gnu", // unpacked Debian packages
	"torch/lib",                // site-packages
	"_rocm_sdk_libraries*/lib", // site-packages with TheRock's wheels
}

// Find returns the shared library of a product, such as "hipBLASLt", that is at a path or in a usual place below it.
func Find(path, product string) (string, error) {
	file := "lib" + strings.ToLower(product) + ".so"
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.IsDir() {
		return path, nil
	}
	for _, pattern := range libraryPatterns {
		names, _ := fs.Glob(os.DirFS(path), filepath.Join(pattern, file+"*")) // The patterns are well formed.
		var found []string
		var files []fs.FileInfo
		for _, name := range names {
			// Most are links to one file.
			info, err := os.Stat(filepath.Join(path, name))
			if err == nil && !slices.ContainsFunc(files, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
				found, files = append(found, filepath.Join(path, name)), append(files, info)
			}
		}
		if len(found) > 1 {
			return "", fmt.Errorf("%s holds several builds of %s, so name one: %s", path, product, strings.Join(found, ", "))
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return "", fmt.Errorf("%s has no %s, nor have its folders %s", path, file, strings.Join(libraryPatterns[1:], ", "))
}
