// Hipblaslt runs the clients of stock hipBLASLt or rocBLAS on a kernel library, with the simulator as the GPU.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"rules_rocm/internal/hipflags"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/rocblas"
)

const usage = `usage: hipblaslt check [flags] LIBRARY_DIR      have any install of hipBLASLt run each solution of a library
       hipblaslt test  [flags] [SUITE.yaml]     run hipblaslt-test on AMD's test YAML, or on the packaged cases
       hipblaslt bench [flags] -- ARGUMENT...   run hipblaslt-bench
       hipblaslt run   [flags] PROGRAM [ARG...] run another program that links libhipblaslt
With --release=rocblas, each verb uses rocBLAS and its clients.
Each verb lists its flags with --help.`

// A verb declares its own flags and returns its action.
type verb func(*flag.FlagSet) action

// An action is what a verb does with each kind of host.
type action struct {
	hipblaslt func(host hipblaslt.Host, args []string) error
	rocblas   func(host rocblas.Host, args []string) error
}

var verbs = map[string]verb{
	"check": checkVerb, "test": testVerb, "bench": benchVerb, "run": runVerb,
}

// errUsage stands for a bad flag, which package flag has reported already.
var errUsage = errors.New("bad flags")

func main() {
	if len(os.Args) < 2 || verbs[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err := runUntilSignal(os.Args[1], os.Args[2:]); errors.Is(err, errUsage) {
		os.Exit(2)
	} else if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "hipblaslt:", err)
		os.Exit(1)
	}
}

// runUntilSignal gives the verb a temporary folder of its own, so that a signal can end it at once and leave nothing behind.
func runUntilSignal(name string, args []string) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "hipblaslt")
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmp.Or(os.Setenv("TMPDIR", dir), run(name, args)) }()
	select {
	case err = <-ended:
	case <-interrupted.Done():
		err = context.Cause(interrupted)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

func run(name string, args []string) error {
	set := flag.NewFlagSet("hipblaslt "+name, flag.ContinueOnError)
	s := &setup{checks: name == "check", device: hipflags.Add(set)}
	version := set.String("release", "7.1.1", "the `version` of hipBLASLt: 7.1.1 or 7.2.4; or, for rocBLAS, rocblas (7.2.4) or rocblas-6.4.4")
	set.StringVar(&s.install, "install", "", "the `folder` that the release's fetch.sh prints or, for check, any ROCm "+
		"install or wheel; defaults to $RULES_ROCM_HIPBLASLT, or $RULES_ROCM_HIPBLASLT_7_2 for 7.2.4, or $"+rocblas.Release72.Variable+" or $"+rocblas.Release64.Variable)
	set.StringVar(&s.library, "library", "", "the library `folder`; defaults to AMD's own, as Debian ships it")
	set.BoolVar(&s.gpu, "gpu", false, "use the system's HIP runtime and GPU, not the simulator")
	action := verbs[name](set)
	if err := set.Parse(args); errors.Is(err, flag.ErrHelp) {
		return err
	} else if err != nil {
		return errUsage
	}

	if release, ok := rocblasReleases[*version]; ok {
		return s.withRocBLAS(release, func(host rocblas.Host) error { return action.rocblas(host, set.Args()) })
	}
	return s.withHipBLASLt(*version, func(host hipblaslt.Host) error { return action.hipblaslt(host, set.Args()) })
}

func commaSeparated(into *[]string) func(string) error {
	return func(names string) error {
		*into = append(*into, strings.Split(names, ",")...)
		return nil
	}
}

func repeatedNumber(into *[]int) func(string) error {
	return func(text string) error {
		number, err := strconv.Atoi(text)
		*into = append(*into, number)
		return err
	}
}

func benchVerb(*flag.FlagSet) action {
	return action{
		func(host hipblaslt.Host, args []string) error {
			return runProgram(host, append([]string{host.Install.BenchProgram()}, args...))
		},
		func(host rocblas.Host, args []string) error {
			return runProgram(host, append([]string{host.Install.BenchProgram()}, args...))
		},
	}
}

func runVerb(*flag.FlagSet) action {
	return action{runProgram[hipblaslt.Host], runProgram[rocblas.Host]}
}

type runner interface {
	Command(program string, args ...string) *exec.Cmd
	Run(*exec.Cmd) error
}

func runProgram[Host runner](host Host, args []string) error {
	if len(args) == 0 {
		return errors.New("name a program to run")
	}
	cmd := host.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return host.Run(cmd)
}
