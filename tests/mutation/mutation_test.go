// Package mutation deletes single waits, no-ops and barriers from generated kernels, and requires
// that the simulator notices.
package mutation

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

var logic = flag.String("logic", "", "file or folder of other logic to mutate; choose its target with -run")

// mutated matches the waits, no-ops and barriers of every target.
var mutated = regexp.MustCompile(`^s_(wait|nop|barrier)`)

// A trial is a case that the unchanged kernel passes, with how often it ran each instruction.
type trial struct {
	c gemmcheck.Case
	simulator.Counters
}

// trials returns the kernel's cases, shortest first.
func trials(t *testing.T, k *gemmcheck.Kernel, module *simulator.Module) []trial {
	var all []trial
	for _, c := range k.Cases() {
		counters, err := kerneltest.Measure(k, module, c, false)
		if err != nil {
			t.Fatalf("the unchanged kernel fails %v: %v", c, err)
		}
		all = append(all, trial{c, counters})
	}
	slices.SortStableFunc(all, func(a, b trial) int { return cmp.Compare(a.Instructions, b.Instructions) })
	return all
}

// preloadFallbackBytes is the start of a kernel that runs only on firmware that cannot preload arguments.
// The simulator preloads them.
const preloadFallbackBytes = 256

// waveOrders is how many seeds a deletion must survive.
const waveOrders = 4

// detect runs the trials that reach the deleted instruction, and returns the first rule broken.
func detect(t *testing.T, k *gemmcheck.Kernel, mutant []byte, deleted simulator.Instruction, trials []trial) (rule string, reached bool) {
	module, err := simulator.Load(testenv.LLVM(t), mutant)
	testenv.Must(t, err)
	for i, trial := range slices.Repeat(trials, waveOrders) {
		if trial.Executed[deleted.Offset] == 0 {
			continue
		}
		reached = true
		var findings simulator.Findings
		switch err := k.Run(module, trial.c, gemmcheck.Options{Seed: uint64(i / len(trials))}).Err; {
		case errors.As(err, &findings):
			return findings[0].Rule, true
		case err != nil:
			t.Errorf("without %#x %s, %v fails though no rule is broken: %v", deleted.Offset, deleted.Text, trial.c, err)
		}
	}
	return "", reached
}

// mutate returns what became of each deletion in a kernel, as the mnemonic and the outcome.
func mutate(t *testing.T, k *gemmcheck.Kernel) (outcomes [][2]string) {
	file, err := os.ReadFile(k.CodeObject)
	testenv.Must(t, err)
	module, err := k.Load()
	testenv.Must(t, err)
	o, trials := newOriginal(t, file, module.Kernel(k.Name)), trials(t, k, module)
	for victim, in := range o.instructions {
		if !mutated.MatchString(o.mnemonic(victim)) {
			continue
		}
		rule, reached := detect(t, k, o.without(victim), in, trials)
		outcome, redundant := "caught as "+rule, o.isRedundantWait(victim)
		switch {
		case !reached && in.Offset < preloadFallbackBytes:
			continue
		case rule == "" && redundant:
			outcome = "survived, and proved redundant"
		case rule == "" && o.mnemonic(victim) == "s_wait_alu":
			// Whether it is needed depends on every branch since the last load, and the cases do not take all their combinations.
			outcome = "survived"
		case rule == "":
			outcome = "survived"
			t.Errorf("a deletion survives and is not shown to be redundant (a case reaches it: %v):\n%s", reached, o.listing(victim))
		case redundant && rule != "wait-states": // A wait is also one wait state.
			t.Errorf("a wait that was proved redundant is caught as %s:\n%s", rule, o.listing(victim))
		}
		outcomes = append(outcomes, [2]string{o.mnemonic(victim), outcome})
	}
	return outcomes
}

func TestDeletionsAreCaught(t *testing.T) {
	t.Run("gfx942", func(t *testing.T) { mutateAll(t, kerneltest.Build(t, cmp.Or(*logic, "testdata/gfx942"))) })
	for _, arch := range []string{"gfx1100", "gfx1201"} {
		t.Run(arch, func(t *testing.T) {
			mutateAll(t, kerneltest.BuildFor(t, arch, cmp.Or(*logic, "testdata/rdna"), "--logic-from="+arch+"=gfx1100"))
		})
	}
}

func mutateAll(t *testing.T, kernels []*gemmcheck.Kernel) {
	outcomes := make([][][2]string, len(kernels))
	t.Run("kernels", func(t *testing.T) {
		for i, k := range kernels {
			t.Run(k.Name, func(t *testing.T) {
				t.Parallel()
				outcomes[i] = mutate(t, k)
			})
		}
	})
	counts, all, caught := map[string]int{}, slices.Concat(outcomes...), 0
	for _, outcome := range all {
		counts[outcome[0]+" "+outcome[1]]++
		if strings.HasPrefix(outcome[1], "caught") {
			caught++
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d  %s", counts[outcome], outcome)
	}
	t.Logf("caught %d of %d deletions in %d kernels", caught, len(all), len(kernels))
	if len(all) == 0 || caught*100 < len(all)*95 {
		t.Error("fewer than 95 % were caught")
	}
}

// listing shows an instruction among its neighbours.
func (o *original) listing(i int) string {
	var text strings.Builder
	for _, in := range o.instructions[max(0, i-4):min(len(o.instructions), i+4)] {
		mark := " "
		if in == o.instructions[i] {
			mark = ">"
		}
		fmt.Fprintf(&text, "%s %#5x %s\n", mark, in.Offset, in.Text)
	}
	return text.String()
}
