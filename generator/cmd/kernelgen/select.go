package main

import (
	"context"
	"flag"
	"fmt"
	"slices"

	"rules_rocm/generator/internal/shapes"
	"rules_rocm/generator/internal/tuning"
)

func selectWinners(flags *flag.FlagSet) action {
	out := flags.String("out", "", outUsage)
	installed := repeated(flags, "installed", "hipblaslt-bench's output with the installed library, in this `file`; may be repeated")
	return func(_ context.Context, con console, operands []string) error {
		if err := require(flags, "out"); err != nil {
			return err
		}
		r, err := readReport(operands[0])
		if err != nil {
			return err
		}
		var all shapes.Times
		for i, path := range slices.Concat(*installed, operands[1:]) {
			times, err := shapes.ReadTimes(path)
			if err != nil {
				return err
			}
			for _, t := range times.All {
				t.IsInstalled = t.IsInstalled || i < len(*installed)
				all.All = append(all.All, t)
			}
			if times.Simulated {
				all.Simulated = true
				fmt.Fprintf(con.err, "%s: warning: these are the simulator's times, which say nothing of a GPU\n", path)
			}
		}
		selection, err := tuning.Select(r, all)
		if err != nil {
			return err
		}
		for _, warning := range selection.Warnings {
			fmt.Fprintln(con.err, warning)
		}
		printVerdicts(con, selection.Verdicts)
		return writeLogic(con, *out, selection.Logic)
	}
}

func printVerdicts(con console, verdicts []*tuning.Verdict) {
	const columns = "%12v %12v %6v  %v\n"
	cell := func(format string, value float64, isKnown bool) string {
		if !isKnown {
			return "-"
		}
		return fmt.Sprintf(format, value)
	}
	fmt.Fprintf(con.out, columns, "ours, us", "installed", "gain", "call")
	for _, v := range verdicts {
		outcome := "dropped, as " + v.Dropped
		if v.Dropped == "" {
			outcome = fmt.Sprintf("solution %d, %s", v.Winner.Solution.Index, v.Describe())
		}
		fmt.Fprintf(con.out, columns, cell("%.1f", v.Ours, v.Ours > 0), cell("%.1f", v.Installed, v.Installed > 0),
			cell("%.2fx", v.Gain(), v.Ours > 0 && v.Installed > 0), v.Call+": "+outcome)
	}
}
