package main

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"

	"rules_rocm/generator/internal/estimate"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
)

// estimateLine is one line of estimate --json.
type estimateLine struct {
	Size     logic.Size `json:"size"`
	Position int        `json:"position"`
	Cycles   int64      `json:"cycles"`
	Problem  string     `json:"problem"`
	Tile     [3]int     `json:"tile"`
	Refuses  string     `json:"refuses,omitempty"`
}

func estimateCycles(flags *flag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print one line of JSON for each size and solution")
	id, planOptions := targetFlag(flags, "the target `ID`; by default the file's own"), planFlags(flags)
	return func(_ context.Context, con console, operands []string) error {
		var sizes []logic.Size
		for _, text := range operands[1:] {
			size, ok := logic.ParseSize(text)
			if !ok {
				return usagef("%q is not a size such as 4096x4096x1x4096, which is M, N, batch and K", text)
			}
			sizes = append(sizes, size)
		}
		options, err := planOptions(newProgress(con.err))
		if err != nil {
			return err
		}
		file, err := logic.Read(operands[0], options.Reading(*id))
		if err != nil {
			return err
		}
		var designs []plan.Design
		var result checked
		options.Thorough, options.OnDesign = true, func(d plan.Design) { designs = append(designs, d) }
		err = result.checkLogic(file, ownTarget(file, *id), options)
		for _, message := range result.messages {
			fmt.Fprintln(con.err, message)
		}
		switch {
		case err != nil:
			return err
		case len(designs) == 0:
			return fmt.Errorf("%s has no generated kernel for %s to estimate", file.Path, ownTarget(file, *id))
		case len(designs) < result.solutions:
			fmt.Fprintf(con.err, "%s: there is no estimate for %s\n", file.Path, count(result.solutions-len(designs), "hand-written solution"))
		}
		machine, err := estimate.Lookup(designs[0].Target.Arch, file.CUCount)
		if err != nil {
			return err
		}
		return printEstimates(con, &machine, designs, sizes, *asJSON)
	}
}

func printEstimates(con console, machine *estimate.Machine, designs []plan.Design, sizes []logic.Size, asJSON bool) error {
	const columns = "%-24v %8v %18v  %-12v %v\n"
	out := bufio.NewWriter(con.out)
	if !asJSON {
		fmt.Fprintf(out, columns, "size", "solution", "estimated cycles", "tile", "problem")
	}
	for _, size := range sizes {
		for _, d := range designs {
			k, conditions := machine.Kernel(d), d.Conditions()
			line := estimateLine{
				Size: size, Position: d.Solution.Position, Cycles: int64(min(machine.Cycles(&k, size), math.MaxInt64/2)),
				Problem: d.Problem.Name(), Tile: conditions.Tile, Refuses: conditions.Refusal(size, math.MaxInt),
			}
			if asJSON {
				if err := json.NewEncoder(out).Encode(line); err != nil {
					return err
				}
				continue
			}
			if line.Refuses != "" {
				line.Problem += "; it refuses the size: " + line.Refuses
			}
			fmt.Fprintf(out, columns, size.Text(), line.Position, line.Cycles, fmt.Sprintf("%dx%dx%d", line.Tile[0], line.Tile[1], line.Tile[2]), line.Problem)
		}
	}
	return out.Flush()
}
