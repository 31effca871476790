package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/hipruntime"
)

type timingFlags struct {
	wanted   bool
	json     string
	schedule hostcheck.Schedule
}

func (f *timingFlags) declare(set *flag.FlagSet) {
	set.BoolVar(&f.wanted, "time", false, "then time each size of the library's tables against the installed library; --gpu and --json imply it")
	set.StringVar(&f.json, "json", "", "also write the times to this `file`")
	set.BoolVar(&f.schedule.Candidates, "candidates", false, "time every solution that takes a size, for kernelgen select; they go to --json")
	set.IntVar(&f.schedule.Rounds, "rounds", 0, "take the median of this `count` of rounds; by default 5, or 1 on the simulator")
	set.IntVar(&f.schedule.Calls, "calls", 0, "make this `count` of calls in a round; by default 20, or 1 on the simulator")
	set.Float64Var(&f.schedule.MaxWork, "max-work", 0, "time no size of more multiply-adds than this `count`; by default any, or 2^26 on the simulator")
}

// settle checks the flags, and fills in the defaults of a device.
func (f *timingFlags) settle(gpu bool) error {
	const mostCalls = 100_000 // They are queued in shared memory.
	s, usual := &f.schedule, hostcheck.Schedule{Rounds: 1, Calls: 1, MaxWork: 1 << 26}
	if gpu {
		usual = hostcheck.Schedule{Rounds: 5, Calls: 20}
	}
	if s.Candidates && f.json == "" {
		return errors.New("--candidates needs --json, where their times go")
	}
	f.wanted = f.wanted || gpu || f.json != ""
	s.Rounds, s.Calls, s.MaxWork = cmp.Or(s.Rounds, usual.Rounds), cmp.Or(s.Calls, usual.Calls), cmp.Or(s.MaxWork, usual.MaxWork)
	if s.Rounds < 0 || s.Calls < 0 || s.MaxWork < 0 || float64(s.Rounds)*(float64(s.Calls)+4) > mostCalls {
		return fmt.Errorf("--rounds, --calls and --max-work must be positive, and make fewer than %d calls for a size", mostCalls)
	}
	return nil
}

// A timingReport is what --json writes.
type timingReport struct {
	Install hipblaslt.Identity `json:"install"`
	// Clock says what the times are of.
	Clock   string             `json:"clock"`
	Rounds  int                `json:"rounds"`
	Calls   int                `json:"calls"`
	LeftOut int                `json:"left_out"`
	Sizes   []hostcheck.Timing `json:"sizes"`
}

func (f *timingFlags) run(judge hipblaslt.Judge, shipped string, solutions []*hostcheck.Solution, options hipruntime.Options) (err error) {
	if !f.wanted {
		return nil
	}
	report := timingReport{Install: judge.Identity, Rounds: f.schedule.Rounds, Calls: f.schedule.Calls, Sizes: []hostcheck.Timing{}}
	report.Clock = "HIP events on " + judge.Identity.Device
	if judge.Simulated() {
		report.Clock = "the simulator on this CPU: these are no GPU's times, and say nothing of speed"
	}
	var installed hostcheck.Host
	processor, _, _ := strings.Cut(options.Target, ":")
	if folder, err := hostcheck.FindFolder(shipped, processor); err == nil {
		installed = judge.With(folder.Dir)
	} else {
		fmt.Println("Nothing to compare with:", err)
	}

	const columns = "%7v %7v %7v %5v %20v %20v %8v  %v\n"
	fmt.Printf("\nMicroseconds a call, and the solution, by %s\n", report.Clock)
	fmt.Printf(columns, "M", "N", "K", "batch", "library", "installed", "ratio", "problem")
	report.LeftOut, err = hostcheck.Compare(judge, installed, solutions, options, f.schedule, func(t hostcheck.Timing) {
		report.Sizes = append(report.Sizes, t)
		ratio := "-"
		if t.Ours.Microseconds > 0 && t.Installed.Microseconds > 0 {
			ratio = fmt.Sprintf("%.2f", t.Installed.Microseconds/t.Ours.Microseconds)
		}
		fmt.Printf(columns, t.M, t.N, t.K, t.Batch, cell(t.Ours), cell(t.Installed), ratio, t.Problem)
	})
	fmt.Printf("%d sizes timed, and %d left out by --max-work. A ratio above 1 means that the library took less time.\n", len(report.Sizes), report.LeftOut)
	if f.json == "" {
		return err
	}
	text, encodeErr := json.MarshalIndent(report, "", "  ")
	return errors.Join(err, encodeErr, os.WriteFile(f.json, append(text, '\n'), 0o666))
}

func cell(t hostcheck.Time) string {
	if t.Note != "" {
		brief, _, _ := strings.Cut(t.Note, ":")
		return brief
	}
	return fmt.Sprintf("%.1f (%d)", t.Microseconds, *t.Solution)
}
