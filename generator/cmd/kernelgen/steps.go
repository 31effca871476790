package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/memo"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

const targetUsage = "the target `ID`, such as gfx942"

func expand(flags *flag.FlagSet) action {
	id, planOptions := targetFlagWith(flags, targetUsage, parseSkippableTarget), planFlags(flags)
	record := flags.String("records", "", "the `file` to write for the catalog step")
	needs := flags.String("helpers", "", "the `file` to write for the helpers step")
	shards := repeated(flags, "shard", "a `file` to write for the emit step; may be repeated")
	return func(ctx context.Context, con console, operands []string) error {
		if err := require(flags, "target", "records", "helpers", "shard"); err != nil {
			return err
		}
		options, err := planOptions(newProgress(con.err))
		if err != nil {
			return err
		}
		options.Jobs, options.Recent = runtime.GOMAXPROCS(0), memo.Kept[plan.Recent](ctx)
		p, err := plan.Expand(filepath.Clean(operands[0]), *id, options)
		for _, message := range p.Messages {
			fmt.Fprintln(con.err, message)
		}
		if err != nil {
			return err
		}
		return p.Write(plan.Outputs{Record: *record, Helpers: *needs, Shards: *shards})
	}
}

// assemblyStep is a step that writes one assembly file from one input.
func assemblyStep(flags *flag.FlagSet, write func(id target.ID, input, assembly string) error) action {
	id, out := targetFlagWith(flags, targetUsage, parseSkippableTarget), flags.String("out", "", "the assembly `file` to write")
	return func(_ context.Context, _ console, operands []string) error {
		if err := require(flags, "target", "out"); err != nil {
			return err
		}
		return write(*id, operands[0], *out)
	}
}

func emitIn(notation amdgpu.Notation) func(*flag.FlagSet) action {
	return func(flags *flag.FlagSet) action {
		return assemblyStep(flags, func(id target.ID, shard, assembly string) error { return plan.Emit(id, shard, assembly, notation) })
	}
}

func custom(flags *flag.FlagSet) action { return assemblyStep(flags, plan.EmitCustom) }

func helpers(flags *flag.FlagSet) action {
	id := targetFlag(flags, targetUsage)
	sources := repeated(flags, "out", "a HIP `file` to write; may be repeated")
	return func(_ context.Context, _ console, needs []string) error {
		if err := require(flags, "out"); err != nil {
			return err
		}
		return plan.EmitHelpers(*id, needs, *sources)
	}
}

const baseUsage = "an installed library `folder` to overlay"

// libraryFlags declares the flags that describe a whole library. Its operands are records and their code objects in turn.
func libraryFlags(flags *flag.FlagSet) func(ctx context.Context, operands []string) (*library.Library, error) {
	base, skipped := flags.String("base", "", baseUsage), repeated(flags, "skipped-target", "an unsupported target `ID` to list as left out; may be repeated")
	return func(ctx context.Context, operands []string) (*library.Library, error) {
		if len(operands)%2 != 0 {
			return nil, usagef("each record needs its code object")
		}
		if i := slices.IndexFunc(*skipped, func(id string) bool { return !target.IsUnsupported(id) }); i >= 0 {
			return nil, fmt.Errorf("no GPU is named %s%s", (*skipped)[i], yamldoc.Suggest((*skipped)[i], target.Supported()))
		}
		var inputs []library.Input
		for i := 0; i < len(operands); i += 2 {
			inputs = append(inputs, library.Input{Record: operands[i], CodeObject: operands[i+1]})
		}
		l, err := hosts.Arrange(ctx, inputs, *base)
		if err == nil {
			l.SkipUnsupported(*skipped)
		}
		return l, err
	}
}

func writeCatalog(flags *flag.FlagSet) action {
	out, arrange := flags.String("out", "", "the library `folder` to fill"), libraryFlags(flags)
	spares := flags.String("spares", "", "a `folder` in which a Bazel worker keeps hard links to the files that it writes, to use them again")
	helperCode := map[target.ID]string{}
	flags.Func("helpers", "a target's helper kernels, as `ID=FILE`; may be repeated", func(value string) error {
		text, path, _ := strings.Cut(value, "=")
		id, err := target.Parse(text)
		helperCode[id] = path
		return err
	})
	return func(ctx context.Context, con console, operands []string) error {
		if err := require(flags, "out"); err != nil {
			return err
		}
		l, err := arrange(ctx, operands)
		if err != nil {
			return err
		}
		for _, skipped := range l.Skipped {
			fmt.Fprintln(con.err, skipped)
		}
		if l.Spares, err = memo.SparesIn(ctx, *spares); err != nil {
			return err
		}
		return errors.Join(hosts.Write(ctx, l, *out, helperCode), l.Spares.DropUnused())
	}
}

func writeReport(flags *flag.FlagSet) action {
	asJSON, asHTML := flags.String("json", "", "the JSON `file` to write"), flags.String("html", "", "the HTML `file` to write")
	arrange := libraryFlags(flags)
	return func(ctx context.Context, _ console, operands []string) error {
		if err := require(flags, "json", "html"); err != nil {
			return err
		}
		l, err := arrange(ctx, operands)
		if err != nil {
			return err
		}
		return report.Write(l, *asJSON, *asHTML)
	}
}
