package hipruntime

import (
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// imports is what a shared library, and the libraries that come with it, ask of the HIP runtime.
type imports struct {
	// names are those by which they know the runtime.
	names []string
	// versions gives each function's symbol version.
	versions map[string]string
}

var (
	runtimeName = regexp.MustCompile(`^libamdhip64[\w.-]*$`)
	// plainName admits only what is safe to write into C and a linker script.
	plainName = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
)

// read adds a library, and those that it finds beside it or on its own search path.
func (im *imports) read(path string, seen map[string]bool) error {
	seen[filepath.Base(path)] = true
	file, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("%s is no shared library: %w", path, err)
	}
	defer func() { _ = file.Close() }()
	// A library that lacks one of these tables needs nothing.
	symbols, _ := file.ImportedSymbols()
	needed, _ := file.ImportedLibraries()
	rpath, _ := file.DynString(elf.DT_RPATH)
	runpath, _ := file.DynString(elf.DT_RUNPATH)
	for _, s := range symbols {
		if runtimeName.MatchString(s.Library) && plainName.MatchString(s.Name) && plainName.MatchString(s.Version) {
			im.versions[s.Name] = s.Version
		}
	}
	origin := filepath.Dir(path)
	search := strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(strings.Join(slices.Concat(rpath, runpath, []string{origin}), ":"))
	for _, name := range needed {
		if runtimeName.MatchString(name) && !seen[name] {
			seen[name], im.names = true, append(im.names, name)
		}
		for _, dir := range filepath.SplitList(search) {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil && !seen[name] {
				if err := im.read(filepath.Join(dir, name), seen); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// lacking returns the functions that the stand-in does not have, sorted.
func (im *imports) lacking() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(im.versions)), func(name string) bool { return functions[name].call != nil })
}

// versionScript gives each function the version that is asked for. A program linked against the real runtime asks for the usual ones.
func (im *imports) versionScript() string {
	byVersion := map[string]string{}
	for _, name := range slices.Concat(functionNames, im.lacking()) {
		version, asked := im.versions[name]
		if !asked {
			version = "hip_4.2"
			if strings.HasSuffix(name, "R0600") {
				version = "hip_6.0"
			}
		}
		byVersion[version] += name + "; "
	}
	var script strings.Builder
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		fmt.Fprintf(&script, "%s { global: %s};\n", version, byVersion[version])
	}
	return script.String()
}

// For builds another stand-in into dir, to suit a shared library from anywhere. It has the names and symbol versions
// that the library asks for, and is loaded first, so that a real runtime on the library's own search path is not.
// A function that it lacks fails the run only if it is called. It also suits the given programs.
func (r *Runtime) For(library, dir string, programs ...string) (*Runtime, error) {
	im, seen := imports{versions: map[string]string{}}, map[string]bool{}
	for _, file := range append([]string{library}, programs...) {
		if err := im.read(file, seen); err != nil {
			return nil, err
		}
	}
	return build(r.llvm, dir, im)
}
