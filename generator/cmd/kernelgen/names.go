package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"

	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
)

// nameLine is one line of names --json.
type nameLine struct {
	File       string `json:"file"`
	Position   int    `json:"position"`
	KernelName string `json:"kernelName"`

	Conversion         []string `json:"conversionKernelNames"`
	BetaOnly           []string `json:"betaOnlyKernelNames"`
	Reduction          []string `json:"reductionKernelNames"`
	ActivationEnum     []string `json:"activationEnumHeaderNames"`
	ActivationFunction []string `json:"activationFunctionNames"`
}

func names(flags *flag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print one line of JSON for each solution, with its helpers")
	chosen := hosts.Default
	hostFlag(flags, &chosen, hostUsage)
	return func(ctx context.Context, con console, operands []string) error {
		paths, err := findFiles(operands, logicExtensions...)
		errs, encoder := []error{err}, json.NewEncoder(con.out)
		for _, path := range paths {
			lines, err := nameLines(path, chosen)
			errs = append(errs, err)
			for _, line := range lines {
				if *asJSON {
					err = encoder.Encode(line)
				} else {
					_, err = fmt.Fprintln(con.out, strings.Join([]string{path, fmt.Sprint(line.Position), line.KernelName}, "\t"))
				}
				if err := errors.Join(err, ctx.Err()); err != nil {
					return err
				}
			}
		}
		return errors.Join(errs...)
	}
}

func nameLines(path string, chosen host.Contract) ([]nameLine, error) {
	file, err := logic.Read(path, logic.Options{})
	if err == nil {
		err = file.Diagnostics.Err()
	}
	if err != nil {
		return nil, err
	}
	solutions, err := plan.Names(file, ownTarget(file, target.ID{}), chosen)
	var lines []nameLine
	for _, s := range solutions {
		of := func(family helper.Family) []string {
			names := []string{}
			for _, h := range s.Helpers {
				if h.Family == family {
					names = append(names, h.Name)
				}
			}
			return names
		}
		lines = append(lines, nameLine{
			path, s.Position, s.Kernel, of(helper.Conversion), of(helper.BetaOnly), of(helper.Reduction), of(helper.ActivationEnum), of(helper.ActivationFunction),
		})
	}
	return lines, err
}
