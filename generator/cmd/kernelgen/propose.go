package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/shapes"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/tuning"
)

const outUsage = "the `folder` for the logic, a file for each problem type"

func propose(flags *flag.FlagSet) action {
	device, candidates := tuning.Device{Workspace: tuning.DefaultWorkspace}, 4
	flags.Func("architecture", "the target `ID`", func(text string) error { return device.Target.UnmarshalText([]byte(text)) })
	hostFlag(flags, &device.Host, hostUsage)
	countFlag(flags, &device.CUCount, "cu-count", 1, "choose for, and serve only, devices with this `count` of compute units")
	countFlag(flags, &device.Workspace, "workspace", 0, "the `bytes` of workspace that the program offers; by default 76 MiB, as in PyTorch")
	countFlag(flags, &candidates, "candidates", 1, "the `count` of candidates for each shape; by default 4")
	out, read := flags.String("out", "", outUsage), shapeFlags(flags)
	from := repeated(flags, "from", "draw candidates from the tuned logic in this `folder` too; may be repeated")
	skip := flags.Bool("skip-unsupported", false, "only warn of the problem types that cannot be built")
	return func(ctx context.Context, con console, operands []string) error {
		if err := require(flags, "architecture", "out"); err != nil {
			return err
		}
		arch, archErr := amdgpu.LookupArch(device.Target.Arch)
		all, err := read(con, operands)
		if err := cmp.Or(archErr, err); err != nil {
			return err
		}
		groups, err := tuning.GroupShapes(all, arch)
		if err != nil {
			return err
		}
		sources, err := readSources(ctx, *from, device.Target, groups)
		if err != nil {
			return err
		}
		proposed, refusals := make([]*tuning.Logic, len(groups)), make([]error, len(groups))
		err = parallel.Each(ctx, runtime.GOMAXPROCS(0), len(groups), func(i int) (err error) {
			own := device
			own.Host = cmp.Or(own.Host, usualHost(groups[i].Type))
			if proposed[i], err = tuning.Propose(own, groups[i], candidates, sources); refusal.Is(err) && *skip {
				refusals[i], err = err, nil
			} else if refusal.Is(err) {
				err = fmt.Errorf("%w; --skip-unsupported leaves it out", err)
			}
			return err
		})
		if skipped := errors.Join(refusals...); skipped != nil {
			fmt.Fprintf(con.err, "warning: these problem types are left out:\n%v\n", skipped)
		}
		if proposed = slices.DeleteFunc(proposed, func(l *tuning.Logic) bool { return l == nil }); err != nil || len(proposed) == 0 {
			return cmp.Or(err, errors.New("there is no GEMM to propose a kernel for"))
		}
		return writeLogic(con, *out, proposed)
	}
}

// usualHost is the default one, but for the types that only rocBLAS asks for.
func usualHost(t shapes.Type) host.Contract {
	if rocBLAS, err := hosts.Lookup("rocblas"); err == nil && (t.Pointers || t.A.IsComplex() || t.Compute == logic.Half) {
		return rocBLAS
	}
	return hosts.Default
}

func readSources(ctx context.Context, roots []string, id target.ID, groups []*tuning.Group) ([]tuning.Source, error) {
	paths, err := findFiles(roots, logicExtensions...)
	if err != nil {
		return nil, err
	}
	sources := make([][]tuning.Source, len(paths))
	err = parallel.Each(ctx, runtime.GOMAXPROCS(0), len(paths), func(i int) error {
		file, err := logic.Read(paths[i], logic.Options{Architecture: id.Arch, SkipUnsupported: true})
		if err != nil {
			return err
		}
		sources[i] = tuning.NewSources(file, groups, id.Processor().WavefrontSize)
		return file.Diagnostics.Err()
	})
	if err == nil && len(roots) > 0 && len(slices.Concat(sources...)) == 0 {
		err = fmt.Errorf("%s has no logic for %s with the shapes' types and transposes", strings.Join(roots, ", "), id.Arch)
	}
	return slices.Concat(sources...), err
}

func writeLogic(con console, dir string, all []*tuning.Logic) error {
	paths, err := tuning.Write(dir, all)
	for i, path := range paths {
		if l := all[i]; len(l.Rows) > 0 {
			fmt.Fprintf(con.out, "%s: %s, %s\n", path, count(len(l.Rows), "shape"), count(len(l.Solutions), "solution"))
		} else {
			fmt.Fprintf(con.out, "%s: no file, since no shape is left\n", path)
		}
	}
	return err
}
