package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/pipeline"
	"rules_rocm/generator/internal/target"
)

const maxShards = 1024

// buildFlags declares the flags that create-library and benchmark share.
func buildFlags(flags *flag.FlagSet) func(con console, logicDir string) (*pipeline.Build, error) {
	b := &pipeline.Build{}
	planOptions := planFlags(flags)
	architectures := flags.String("architecture", "all", "target `IDs`, separated by ; or commas. all: each supported one that has logic")
	llvm := flags.String("llvm", "", "a ROCm or LLVM `install`; by default $RULES_ROCM_LLVM, $ROCM_PATH or /opt/rocm")
	filter := flags.String("logic-filter", "*", "build only the files whose path, without its extension, ends in this `glob`")
	experimental := flags.Bool("experimental", false, "include the folders named Experimental")
	flags.StringVar(&b.Base, "base", "", baseUsage)
	flags.IntVar(&b.Shards, "shards", pipeline.DefaultShards, "assembly files per logic file; the rule's `count` gives the rule's bytes")
	flags.IntVar(&b.Jobs, "jobs", -1, "the `count` of parallel jobs; -1 is one per processor")
	flags.IntVar(&b.Jobs, "j", -1, "")
	return func(con console, logicDir string) (_ *pipeline.Build, err error) {
		if b.Shards < 1 || b.Shards > maxShards {
			return nil, usagef("--shards must be from 1 to %d", maxShards)
		}
		if b.Jobs < 0 {
			b.Jobs = runtime.GOMAXPROCS(0)
		}
		if b.Targets, err = parseTargets(*architectures); err != nil {
			return nil, usageError{err}
		}
		b.Root, b.Progress = logicDir, newProgress(con.err)
		var errs [3]error
		b.Plan, errs[0] = planOptions()
		b.Logic, errs[1] = selectLogic(logicDir, *filter, *experimental)
		b.Tools, errs[2] = codeobject.FindTools(cmp.Or(*llvm, os.Getenv("RULES_ROCM_LLVM"), os.Getenv("ROCM_PATH"), "/opt/rocm"))
		if errs[2] != nil {
			errs[2] = fmt.Errorf("%w; name an install with --llvm or RULES_ROCM_LLVM", errs[2])
		}
		return b, errors.Join(errs[:]...)
	}
}

// parseTargets reads a list as CMake builds write it. It gives nil for "all".
func parseTargets(list string) ([]target.ID, error) {
	if list == "all" {
		return nil, nil
	}
	var ids []target.ID
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(";,_ ", r) }) {
		if !strings.Contains(text, ":") {
			text = strings.Replace(text, "-xnack", ":xnack", 1)
		}
		id, err := target.Parse(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, errors.New("--architecture names no target")
	}
	return ids, nil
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

func createLibrary(flags *flag.FlagSet) action {
	configure := buildFlags(flags)
	keepWork := flags.Bool("keep-build-tmp", false, "keep the generated assembly and HIP, in OUT_DIR/build_tmp unless that is taken")
	declareTensileFlags(flags)
	return func(ctx context.Context, con console, operands []string) error {
		if !strings.EqualFold(operands[2], "HIP") {
			return usagef("the runtime language must be HIP, not %s", operands[2])
		}
		b, err := configure(con, operands[0])
		if err != nil {
			return err
		}
		b.KeepSources = *keepWork
		result, err := b.Into(ctx, operands[1])
		if err != nil {
			return err
		}
		summary := count(result.Solutions, "solution") + ", " + count(result.Kernels, "kernel")
		if result.Omitted > 0 {
			summary += fmt.Sprintf(", %d left out", result.Omitted)
		}
		fmt.Fprintf(con.out, "%s: %s\n", filepath.Join(operands[1], "library"), summary)
		return nil
	}
}
