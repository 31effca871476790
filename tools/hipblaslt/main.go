// Hipblaslt runs stock hipBLASLt's clients on a kernel library, with the simulator as the GPU.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"rules_rocm/internal/hipblaslt"
	"rules_rocm/internal/hipflags"
	"rules_rocm/simulator/hipruntime"
)

const usage = `usage: hipblaslt test  [flags] SUITE.yaml       run hipblaslt-test on cases from AMD's test YAML
       hipblaslt bench [flags] -- ARGUMENT...   run hipblaslt-bench
       hipblaslt run   [flags] PROGRAM [ARG...] run another program that links libhipblaslt
Each verb lists its flags with --help.`

// A verb declares its own flags and returns its action.
type verb func(*flag.FlagSet) func(host hipblaslt.Host, args []string) error

var verbs = map[string]verb{"test": testVerb, "bench": benchVerb, "run": runVerb}

func main() {
	if len(os.Args) < 2 || verbs[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "hipblaslt:", err)
		os.Exit(1)
	}
}

func run(name string, args []string) error {
	set := flag.NewFlagSet("hipblaslt "+name, flag.ExitOnError)
	device := hipflags.Add(set)
	install := set.String("install", os.Getenv("RULES_ROCM_HIPBLASLT"),
		"the `folder` that tools/hipblaslt/fetch.sh prints; defaults to $RULES_ROCM_HIPBLASLT")
	library := set.String("library", "", "the library `folder`; defaults to AMD's own, as Debian ships it")
	gpu := set.Bool("gpu", false, "use the system's HIP runtime and GPU, not the simulator")
	action := verbs[name](set)
	if err := set.Parse(args); err != nil {
		return err
	}

	if *install == "" {
		return errors.New("run tools/hipblaslt/fetch.sh, and name its folder with --install or RULES_ROCM_HIPBLASLT")
	}
	host := hipblaslt.Host{Install: hipblaslt.Install(*install), Library: *library, Options: device.Options}
	if host.Library == "" {
		host.Library = host.Install.ShippedLibrary()
	}
	// Given a folder that does not exist, hipBLASLt would quietly use its own.
	if _, err := os.ReadDir(host.Library); err != nil {
		return err
	}
	if *gpu {
		return action(host, set.Args())
	}
	return device.Use(func(runtime *hipruntime.Runtime, options hipruntime.Options) error {
		host.Runtime, host.Options = runtime, options
		return action(host, set.Args())
	})
}

func benchVerb(*flag.FlagSet) func(hipblaslt.Host, []string) error {
	return func(host hipblaslt.Host, args []string) error {
		return runProgram(host, append([]string{host.Install.BenchProgram()}, args...))
	}
}

func runVerb(*flag.FlagSet) func(hipblaslt.Host, []string) error { return runProgram }

func runProgram(host hipblaslt.Host, args []string) error {
	if len(args) == 0 {
		return errors.New("name a program to run")
	}
	cmd := host.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return host.Run(cmd)
}
