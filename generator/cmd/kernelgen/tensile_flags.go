package main

import (
	"errors"
	"flag"
	"slices"
	"strings"
)

// TensileCreateLibrary's flags that ask for what is done anyway, or for nothing that shows in the library.
const (
	harmlessSwitches = `merge-files separate-architectures lazy-library-loading short-file-names no-short-file-names no-compress
		no-enumerate no-library-print-debug no-legacy-components no-generate-solution-table disable-asm-comments
		ignore-asm-cap-cache print-timing validate-library`
	harmlessValues = `c-compiler offload-bundler num-merged-files logic-format version build-id verbose v`
)

// refusedFlags ask for something that the library would lack. Each has the reason.
var refusedFlags = map[string]string{
	"no-merge-files no-lazy-library-loading":                 "hipBLASLt loads only merged, lazy libraries",
	"embed-library embed-library-key package-library":        "the library is always a folder of files",
	"build-client client-config write-master-solution-index": "there is no Tensile client",
	"global-parameters": "there are no global parameters",
	"address-sanitizer asm-debug enable-marker library-print-debug": "there are no instrumented builds",
}

// namesCompiler reports whether a flag names a compiler, as the command line of a CMake build always does.
func namesCompiler(flags *flag.FlagSet) (found bool) {
	flags.Visit(func(f *flag.Flag) { found = found || slices.Contains(toolFlags, f.Name) })
	return found
}

// declareTensileFlags lets a build that was written for TensileCreateLibrary call create-library.
func declareTensileFlags(flags *flag.FlagSet) {
	for name := range strings.FieldsSeq(harmlessSwitches) {
		flags.Bool(name, false, "")
	}
	for name := range strings.FieldsSeq(harmlessValues) {
		flags.String(name, "", "")
	}
	for names, reason := range refusedFlags {
		for name := range strings.FieldsSeq(names) {
			flags.BoolFunc(name, "", func(string) error { return errors.New("not supported: " + reason) })
		}
	}
	accept := func(name, reason string, values ...string) {
		flags.Func(name, "", func(value string) error {
			if !slices.Contains(values, strings.ToLower(value)) {
				return errors.New("not supported: " + reason)
			}
			return nil
		})
	}
	accept("library-format", "catalogs are always msgpack", "msgpack")
	// The HIP runtime of any ROCm that has hipBLASLt loads version 5 wherever it loads version 4.
	accept("code-object-version", "code objects are version 5, or 6 for a generic target, and no flag changes that", "default", "4", "v4", "5", "v5")
}
