package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"rules_rocm/generator/internal/cppheader"
	"rules_rocm/generator/internal/family/command"
	"rules_rocm/generator/internal/family/dlrm"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/launch"
)

var commands = command.Family{ABI: hosts.Manifest.Layout()}

// kernelFamilies gives the family of each top-level key in a rocm_kernel_library's YAML.
var kernelFamilies = map[string]kernellib.Family{"commands": commands.Read, "dlrm": dlrm.Read}

var rocRollerSolution = kernellib.Format{Key: command.ShorthandKey, Family: commands.Read}

func kernelLibrary(flags *flag.FlagSet) action {
	id := targetFlag(flags, targetUsage)
	name := flags.String("name", "", "the library's `name`; its code object is name.co")
	manifestPath := flags.String("manifest", "", "the manifest `file` to write")
	headerPath := flags.String("header", "", "a C++ header `file` to write, for this target alone")
	sources := repeated(flags, "hip", "a HIP `file` to write; may be repeated")
	assemblyPaths := repeated(flags, "assembly", "an assembly `file` to write; may be repeated")
	return func(_ context.Context, con console, files []string) error {
		if err := require(flags, "target", "name", "manifest", "hip"); err != nil {
			return err
		}
		library, err := kernellib.Read(files, *id, kernelFamilies, rocRollerSolution)
		if err != nil {
			return err
		}
		for _, warning := range library.Warnings {
			fmt.Fprintln(con.err, warning)
		}
		manifest := library.Manifest(*name + ".co")
		if *headerPath != "" {
			if err := writeHeader(*headerPath, *name, manifest); err != nil {
				return err
			}
		}
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false) // expressions are full of < and &
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(manifest); err != nil {
			return err
		}
		if err := library.WriteSources(*assemblyPaths, *sources); err != nil {
			return err
		}
		return os.WriteFile(*manifestPath, text.Bytes(), 0o666)
	}
}

func writeHeader(path, name string, manifests ...*launch.Manifest) error {
	header, err := cppheader.Write(name, manifests...)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(header), 0o666)
}

func kernelHeader(flags *flag.FlagSet) action {
	name := flags.String("name", "", "the library's `name`")
	path := flags.String("header", "", "the C++ header `file` to write")
	return func(_ context.Context, _ console, files []string) (err error) {
		if err := require(flags, "name", "header"); err != nil {
			return err
		}
		manifests := make([]*launch.Manifest, len(files))
		for i, file := range files {
			if manifests[i], err = launch.ReadManifest(file); err != nil {
				return err
			}
		}
		return writeHeader(*path, *name, manifests...)
	}
}
