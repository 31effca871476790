package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
)

// repeated declares a flag that may be given many times.
func repeated(flags *flag.FlagSet, name, usage string) *[]string {
	var values []string
	flags.Func(name, usage, func(value string) error {
		values = append(values, value)
		return nil
	})
	return &values
}

func targetFlag(flags *flag.FlagSet, usage string) *target.ID {
	var id target.ID
	flags.Func("target", usage, func(text string) error { return id.UnmarshalText([]byte(text)) })
	return &id
}

var hostUsage = "the `host` that will load the library; by default " + hosts.Default.Name()

func hostFlag(flags *flag.FlagSet, chosen *host.Contract, usage string) {
	flags.Func("host", usage+". The hosts are "+strings.Join(hosts.Names(), ", "), func(name string) (err error) {
		*chosen, err = hosts.Lookup(name)
		return err
	})
}

// require fails unless each of the named flags was given.
func require(flags *flag.FlagSet, names ...string) error {
	flags.Visit(func(f *flag.Flag) { names = slices.DeleteFunc(names, func(name string) bool { return name == f.Name }) })
	if len(names) > 0 {
		return usagef("--%s is required", names[0])
	}
	return nil
}

// planFlags declares the flags that say how logic is read.
func planFlags(flags *flag.FlagSet) func() (plan.Options, error) {
	options := plan.Options{Host: hosts.Default}
	hostFlag(flags, &options.Host, hostUsage)
	flags.BoolVar(&options.Strict, "strict", false, "make warnings errors")
	flags.BoolVar(&options.OmitMissingCustomKernels, "omit-missing-custom-kernels", false, "leave out, and list, the solutions whose custom kernel is not supplied")
	custom := repeated(flags, "custom-kernel", "a hand-written kernel's .s `file`, or a folder of them; may be repeated")
	return func() (plan.Options, error) {
		paths, err := findFiles(*custom, ".s")
		if err == nil {
			options.CustomKernels, err = plan.CustomKernels(paths)
		}
		return options, err
	}
}

var logicExtensions = []string{".yaml", ".yml", ".json"}

// findFiles replaces each folder among paths by the files under it that have one of the extensions.
// Hidden files and folders, such as an editor's, are passed over.
func findFiles(paths []string, extensions ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		before := len(files)
		// The separator makes the walk enter a root that is a link.
		if err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			hidden := err == nil && strings.HasPrefix(entry.Name(), ".") && filepath.Clean(path) != filepath.Clean(root)
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case err == nil && !hidden && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
				files = append(files, path)
			}
			return err
		}); err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no %s file", root, strings.Join(extensions, " or "))
		}
	}
	return files, nil
}
