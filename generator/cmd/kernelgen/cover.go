package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"

	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/tuning"
)

func cover(*flag.FlagSet) action {
	return func(ctx context.Context, con console, operands []string) error {
		paths, err := findFiles(operands, ".yaml", ".yml")
		if err != nil {
			return err
		}
		files := make([]*tuning.Covered, len(paths))
		err = parallel.Each(ctx, runtime.GOMAXPROCS(0), len(paths), func(i int) (err error) {
			files[i], err = tuning.Cover(paths[i])
			return err
		})
		if err != nil {
			return err
		}
		if files = slices.DeleteFunc(files, func(f *tuning.Covered) bool { return f == nil }); len(files) == 0 {
			return errors.New(`no file has a line such as "# kernelgen cover: 8 kernels", below which to write`)
		}
		for _, f := range files {
			if err := f.Write(); err != nil {
				return err
			}
			fmt.Fprintf(con.out, "%s: %s and %s for %s\n", f.Path, count(f.Solutions, "solution"), count(f.Rows, "row"), count(f.Types, "problem type"))
		}
		return nil
	}
}
