package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/generator/internal/pipeline"
	"rules_rocm/generator/internal/target"
)

const maxShards = 1024

// buildFlags declares the flags that create-library and benchmark share.
func buildFlags(flags *flag.FlagSet, b *pipeline.Build) func(con console, logicDir string) error {
	planOptions := planFlags(flags)
	architectures := flags.String("architecture", "all", "target `IDs`, separated by ; or commas. all: each supported one that has logic")
	findLLVM := llvmFlags(flags)
	filter := flags.String("logic-filter", "*", "build only the files whose path, without its extension, ends in this `glob`")
	experimental := flags.Bool("experimental", false, "include the folders named Experimental")
	flags.StringVar(&b.Base, "base", "", baseUsage)
	flags.IntVar(&b.Shards, "shards", pipeline.DefaultShards, "assembly files per logic file; the rule's `count` gives the rule's bytes")
	flags.IntVar(&b.Jobs, "jobs", -1, "the `count` of parallel jobs; -1 is one per processor")
	flags.IntVar(&b.Jobs, "j", -1, "")
	return func(con console, logicDir string) (err error) {
		if b.Shards < 1 || b.Shards > maxShards {
			return usagef("--shards must be from 1 to %d", maxShards)
		}
		if b.Jobs < 0 {
			b.Jobs = runtime.GOMAXPROCS(0)
		}
		var errs [3]error
		shown := newProgress(con.err)
		b.Plan, errs[0] = planOptions(shown)
		if b.Targets, b.Skipped, err = parseTargets(*architectures, b.Plan.SkipUnsupported); err != nil {
			return usageError{err}
		}
		b.Root, b.Progress = logicDir, shown
		b.Logic, errs[1] = selectLogic(logicDir, *filter, *experimental)
		if b.Goal == pipeline.WholeLibrary {
			b.Tools, errs[2] = findLLVM()
		}
		return errors.Join(errs[:]...)
	}
}

// parseTargets reads a list as CMake builds write it. It gives nil for "all".
func parseTargets(list string, maySkip bool) (ids []target.ID, skipped []string, err error) {
	if list == "all" {
		return nil, nil, nil
	}
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(";,_ ", r) }) {
		if !strings.Contains(text, ":") {
			text = strings.Replace(text, "-xnack", ":xnack", 1)
		}
		switch id, err := parseSkippableTarget(text); {
		case maySkip && target.IsUnsupported(text):
			skipped = append(skipped, text)
		case err != nil:
			return nil, nil, err
		case !slices.Contains(ids, id):
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, nil, errors.New("--architecture names no target that is supported: " + strings.Join(target.Supported(), ", "))
	}
	return ids, skipped, nil
}

func selectLogic(dir, filter string, experimental bool) ([]string, error) {
	if _, err := filepath.Match(filter, ""); err != nil {
		return nil, usagef("--logic-filter: %v", err)
	}
	paths, err := findMatching(dir, logicExtensions, func(path string) bool {
		relative, _ := filepath.Rel(dir, path)
		if !experimental && slices.Contains(strings.Split(strings.ToLower(relative), "/"), "experimental") {
			return false
		}
		parts := strings.Split(strings.TrimSuffix(path, filepath.Ext(path)), "/")
		tail := parts[max(len(parts)-1-strings.Count(filter, "/"), 0):]
		matches, _ := filepath.Match(filter, strings.Join(tail, "/"))
		return matches
	})
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		if _, err := findFiles([]string{dir}, logicExtensions...); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("no logic file in %s matches --logic-filter=%s outside Experimental folders", dir, filter)
	}
	return paths, nil
}
