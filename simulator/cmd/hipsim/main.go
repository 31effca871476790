// Hipsim runs a HIP program on the simulator. It fails if the program does, or if a kernel breaks a
// hardware rule.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"

	"rules_rocm/internal/hipflags"
	"rules_rocm/simulator/hipruntime"
)

func main() {
	flags := hipflags.Add(flag.CommandLine)
	library := flag.String("write-library", "", "only write libamdhip64.so into this `folder`, to link a program against")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: hipsim [flags] PROGRAM [ARGUMENT...]\n       hipsim --write-library=FOLDER")
		flag.PrintDefaults()
	}
	flag.Parse()

	var err error
	switch {
	case *library != "" && flag.NArg() == 0:
		if err = os.MkdirAll(*library, 0o755); err == nil {
			_, err = flags.Build(*library)
		}
	case *library == "" && flag.NArg() > 0:
		err = flags.Use(func(runtime *hipruntime.Runtime, options hipruntime.Options) error {
			cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
			return runtime.Run(cmd, options)
		})
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "hipsim:", err)
		os.Exit(1)
	}
}
