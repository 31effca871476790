package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"rules_rocm/generator/internal/outdir"
	"rules_rocm/generator/internal/pipeline"
)

func createLibrary(flags *flag.FlagSet) action {
	b := &pipeline.Build{}
	configure := buildFlags(flags, b)
	flags.BoolVar(&b.KeepSources, "keep-build-tmp", false, "keep the generated assembly and HIP, in OUT_DIR/build_tmp unless that is taken")
	sourcesOnly := flags.Bool("generate-sources-and-exit", false, "write those sources, and nothing else")
	listOnly := flags.Bool("generate-manifest-and-exit", false, "list the files that would be built in OUT_DIR/library/TensileManifest.txt")
	verifyOnly := flags.Bool("verify-manifest", false, "build nothing, and check that the files in that list are there")
	declareTensileFlags(flags)
	return func(ctx context.Context, con console, operands []string) error {
		out := operands[1]
		switch {
		case !strings.EqualFold(operands[2], "HIP"):
			return usagef("the runtime language must be HIP, not %s", operands[2])
		case *verifyOnly && (*listOnly || *sourcesOnly), *listOnly && *sourcesOnly:
			return usagef("give one of --generate-sources-and-exit, --generate-manifest-and-exit and --verify-manifest")
		case *verifyOnly:
			listed, err := outdir.VerifyList(out)
			if err == nil {
				fmt.Fprintf(con.out, "%s: all %s in the manifest are there\n", filepath.Join(out, "library"), count(listed, "file"))
			}
			return err
		case *listOnly:
			b.Goal = pipeline.ListOnly
		case *sourcesOnly:
			b.Goal = pipeline.SourcesOnly
		}
		b.WithList = namesCompiler(flags)
		if err := configure(con, operands[0]); err != nil {
			return err
		}
		result, err := b.Into(ctx, out)
		if err != nil {
			return err
		}
		summary := count(result.Solutions, "solution") + ", " + count(result.Kernels, "kernel")
		if leftOut := result.LeftOut.Total(); leftOut > 0 {
			summary += fmt.Sprintf(", %d left out", leftOut)
		}
		if b.Plan.SkipUnsupported {
			summary += result.LeftOut.Lines()
		}
		if b.Goal != pipeline.WholeLibrary {
			summary = "not built; it would have " + summary
		}
		fmt.Fprintf(con.out, "%s: %s\n", filepath.Join(out, "library"), summary)
		return nil
	}
}
