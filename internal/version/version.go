// Package version holds the release that the programs report.
package version

import (
	"flag"
	"fmt"
	"os"
)

// Release is the version in MODULE.bazel, which a test compares it with.
const Release = "0.1.0"

// AddFlag declares --version, which prints the program's name and the release, and exits.
func AddFlag(flags *flag.FlagSet, program string) {
	flags.BoolFunc("version", "print the release of rules_rocm", func(string) error {
		fmt.Println(program, Release)
		os.Exit(0)
		return nil
	})
}
