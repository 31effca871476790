// Hipsim runs a HIP program on the simulator. It fails if the program does, or if a kernel breaks a
// hardware rule.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"rules_rocm/internal/hipflags"
	"rules_rocm/internal/version"
	"rules_rocm/simulator/hipruntime"
)

func main() {
	flags := hipflags.Add(flag.CommandLine)
	library := flag.String("write-library", "", "only write libamdhip64.so into this `folder`, to link a program against")
	start := flag.String("start", "", "with --write-library, a shell `command` that ends in hipsim --serve; the library runs it for a program that hipsim did not start")
	serve := flag.Bool("serve", false, "serve the program whose library ran the command of --start")
	version.AddFlag(flag.CommandLine, "hipsim")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: hipsim [flags] PROGRAM [ARGUMENT...]\n       hipsim --write-library=FOLDER")
		flag.PrintDefaults()
	}
	flag.Parse()

	var err error
	switch {
	case *serve && flag.NArg() == 0:
		err = flags.WithOptions(func(options hipruntime.Options) error { return hipruntime.Serve(flags.LLVM, options) })
	case *library != "" && flags.LLVM == "":
		err = hipflags.ErrNoLLVM
	case *library != "" && flag.NArg() == 0:
		if err = os.MkdirAll(*library, 0o755); err == nil {
			err = hipruntime.WriteSelfStarting(flags.LLVM, *library, *start)
		}
	case *library == "" && flag.NArg() > 0:
		interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = flags.Use(func(runtime *hipruntime.Runtime, options hipruntime.Options) error {
			return run(interrupted, runtime, options, flag.Args())
		})
		stop()
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "hipsim:", err)
		os.Exit(1)
	}
}

// run runs a program. On a signal it kills the program, and returns without waiting for a kernel to end.
func run(interrupted context.Context, runtime *hipruntime.Runtime, options hipruntime.Options, args []string) error {
	ended := make(chan error, 2)
	cmd := exec.CommandContext(interrupted, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error {
		err := cmd.Process.Kill()
		ended <- err
		return err
	}
	go func() { ended <- runtime.Run(cmd, options) }()
	err := <-ended
	return cmp.Or(context.Cause(interrupted), err)
}
