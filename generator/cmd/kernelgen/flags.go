package main

import (
	"flag"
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
