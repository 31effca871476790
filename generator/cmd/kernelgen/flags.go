package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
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

// countFlag declares a flag for a whole number of least or more.
func countFlag(flags *flag.FlagSet, value *int, name string, least int, usage string) {
	flags.Func(name, usage, func(text string) error {
		if _, err := fmt.Sscanf(text+"\n", "%d\n", value); err != nil || *value < least {
			return fmt.Errorf("it must be a whole number, %d or more", least)
		}
		return nil
	})
}

func targetFlag(flags *flag.FlagSet, usage string) *target.ID {
	return targetFlagWith(flags, usage, target.Parse)
}

func targetFlagWith(flags *flag.FlagSet, usage string, parse func(string) (target.ID, error)) *target.ID {
	var id target.ID
	flags.Func("target", usage, func(text string) (err error) {
		id, err = parse(text)
		return err
	})
	return &id
}

// parseSkippableTarget is target.Parse for a build of logic. Its error tells how to leave an unsupported target out.
func parseSkippableTarget(text string) (target.ID, error) {
	id, err := target.Parse(text)
	if target.IsUnsupported(text) {
		err = fmt.Errorf("%w%s", err, logic.SkipAdvice)
	}
	return id, err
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
func planFlags(flags *flag.FlagSet) func(*progress) (plan.Options, error) {
	options := plan.Options{Host: hosts.Default, LogicFrom: map[string]string{}}
	hostFlag(flags, &options.Host, hostUsage)
	flags.BoolVar(&options.Strict, "strict", false, "make warnings errors")
	flags.BoolVar(&options.OmitMissingCustomKernels, "omit-missing-custom-kernels", false, "leave out, and list, the solutions whose custom kernel is not supplied")
	flags.BoolVar(&options.SkipUnsupported, "skip-unsupported", false, "leave out, count and list the solutions and targets that cannot be built")
	flags.Func("logic-from", "`GPU=SIBLING`, such as gfx1031=gfx1030: build the sibling's logic for that GPU too; may be repeated", func(text string) error {
		arch, sibling, _ := strings.Cut(text, "=")
		if _, err := target.Lookup(arch); err != nil {
			return err
		}
		if !target.Exists(sibling) {
			return fmt.Errorf("no GPU is named %q; write the flag as in gfx1031=gfx1030", sibling)
		}
		options.LogicFrom[arch] = sibling
		return nil
	})
	custom := repeated(flags, "custom-kernel", "a hand-written kernel's .s `file`, or a folder of them; may be repeated")
	return func(shown *progress) (plan.Options, error) {
		options.Progress = shown.Message
		paths, err := findFiles(*custom, ".s")
		if err == nil {
			options.CustomKernels, err = plan.CustomKernels(paths)
		}
		return options, err
	}
}
