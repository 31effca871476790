package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"

	"rules_rocm/generator/internal/family/classic"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// nameLine is one line of names --json.
type nameLine struct {
	File       string `json:"file"`
	Position   int    `json:"position"`
	KernelName string `json:"kernelName"`
	helper.NameLists
}

func names(flags *flag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print one line of JSON for each solution, with its helpers")
	return func(ctx context.Context, con console, operands []string) error {
		paths, err := findFiles(operands, logicExtensions...)
		errs, encoder := []error{err}, json.NewEncoder(con.out)
		for _, path := range paths {
			lines, err := nameLines(path)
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

func nameLines(path string) ([]nameLine, error) {
	file, err := logic.Read(path, logic.Options{})
	if err == nil {
		err = file.Diagnostics.Err()
	}
	if err != nil {
		return nil, err
	}
	var lines []nameLine
	for _, g := range file.Groups {
		for _, s := range g.Solutions {
			name := s.CustomKernelName
			if name == "" {
				name = gemm.Name(&g.Problem, &s, ownTarget(file, target.ID{}))
			}
			helpers := helper.Names(&g.Problem, &s)
			if file.Classic {
				_, launched := classic.Steps(&g.Problem, &s, kernel.Design{Launch: kernel.Launch{Accumulation: hostabi.DeclaredAccumulation(&s)}})
				helpers = helper.NamesOf(launched)
			}
			lines = append(lines, nameLine{path, s.Position, name, helpers})
		}
	}
	return lines, nil
}
