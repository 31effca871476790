package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"syscall"
	"time"

	"rules_rocm/generator/internal/atexit"
	"rules_rocm/generator/internal/pipeline"
)

func benchmark(flags *flag.FlagSet) action {
	b := &pipeline.Build{}
	configure := buildFlags(flags, b)
	return func(ctx context.Context, con console, operands []string) (err error) {
		start := time.Now()
		if err := configure(con, operands[0]); err != nil {
			return err
		}
		dir, err := os.MkdirTemp("", "kernelgen")
		if err != nil {
			return err
		}
		remove := atexit.Register(func() error { return os.RemoveAll(dir) })
		defer func() { err = errors.Join(err, remove()) }()
		result, err := b.Into(ctx, dir)
		if err != nil {
			return err
		}
		var self syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &self); err != nil {
			return err
		}
		own, tools := time.Duration(self.Utime.Nano()+self.Stime.Nano()).Seconds(), b.Tools.CPU().Seconds()
		_, err = fmt.Fprintf(con.out, `logic files            %d
solutions              %d
kernels                %d
wall time              %.2f s with %d jobs
CPU time               %.2f s
  kernelgen            %.2f s
  LLVM                 %.2f s
  over LLVM alone      %.2f times
kernels per CPU second %.1f
peak memory            %d MB in kernelgen
`, len(b.Logic), result.Solutions, result.Kernels, time.Since(start).Seconds(), b.Jobs, own+tools, own, tools, (own+tools)/tools,
			float64(result.Kernels)/(own+tools), self.Maxrss*1024/1e6)
		return err
	}
}
