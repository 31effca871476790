package gazelle

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"

	"rules_rocm/generator/internal/walk"
)

// isOutside reports whether path leads out of the repository, where Gazelle does not go.
// A linked folder inside the repository is visited anyway, and gets a library of its own.
func isOutside(c *config.Config, path string) bool {
	resolved, err := walk.Resolve(path)
	root, rootErr := walk.Resolve(c.RepoRoot)
	return err == nil && rootErr == nil && !walk.Within(resolved, root)
}

// isLinked reports whether an entry of srcs is in a folder outside the repository, to which dir has a link.
func isLinked(c *config.Config, dir, name string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(name, ":"), "/")
	_, err := os.Readlink(filepath.Join(dir, first))
	return err == nil && isOutside(c, filepath.Join(dir, first))
}

// linkedFiles lists the files that Bazel counts as this package's through links to outside folders. Gazelle takes such a link for a plain file.
func linkedFiles(args language.GenerateArgs) []string {
	paths, err := walk.Files(args.Dir, func(path string, isFolder bool) bool {
		if filepath.Dir(path) == args.Dir && (!isFolder || !slices.Contains(args.RegularFiles, filepath.Base(path))) {
			return false
		}
		isPackage := slices.ContainsFunc(args.Config.ValidBuildFileNames, func(name string) bool { return isFile(filepath.Join(path, name)) })
		return !isFolder || !isPackage && isOutside(args.Config, path)
	})
	if err != nil {
		log.Print(err)
	}
	for i := range paths {
		paths[i] = strings.TrimPrefix(paths[i], args.Dir+"/")
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
