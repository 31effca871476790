package quality

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"rules_rocm/internal/testenv"
)

// A pair is one figure of our kernel and of AMD's for the same solution.
type pair struct {
	label      string
	ours, amds float64
}

// ratio adds one to both figures if either is 0.
func (p pair) ratio() float64 {
	if p.ours == 0 || p.amds == 0 {
		return (1 + p.ours) / (1 + p.amds)
	}
	return p.ours / p.amds
}

// A goal bounds the ratio of our figure to AMD's.
type goal struct {
	text  string
	meets func(ratio float64) bool
}

func atMost(limit float64) goal {
	return goal{fmt.Sprint("<= ", limit), func(ratio float64) bool { return ratio <= limit }}
}

func atLeast(limit float64) goal {
	return goal{fmt.Sprint(">= ", limit), func(ratio float64) bool { return ratio >= limit }}
}

// A table has a line for each target, and the kernels that miss it below.
type table struct {
	lines, offenders strings.Builder
	missed           []string
}

func (t *table) add(measure, target string, met bool, format string, args ...any) {
	verdict := "met"
	if !met {
		verdict, t.missed = "MISSED", append(t.missed, measure)
	}
	fmt.Fprintf(&t.lines, "%s\t%s\t%s\t%s\n", measure, target, fmt.Sprintf(format, args...), verdict)
}

// addEach adds a target that every kernel must meet.
func (t *table) addEach(measure, target string, pairs []pair, meets func(pair) bool) {
	ours, amds := totals(pairs)
	offenders := slices.DeleteFunc(slices.Clone(pairs), meets)
	t.add(measure, target, len(offenders) == 0, "%d of %d miss; mean %.2f, AMD's %.2f",
		len(offenders), len(pairs), ours/float64(len(pairs)), amds/float64(len(pairs)))
	t.list(measure, offenders)
}

// list shows the kernels that are furthest from AMD's.
func (t *table) list(measure string, offenders []pair) {
	distance := func(p pair) float64 { return math.Abs(math.Log(p.ratio())) }
	slices.SortStableFunc(offenders, func(a, b pair) int { return cmp.Compare(distance(b), distance(a)) })
	for i, p := range offenders[:min(len(offenders), max(0, *offendersShown))] {
		if i == 0 {
			fmt.Fprintf(&t.offenders, "\n%s (ours, AMD's):\n", measure)
		}
		fmt.Fprintf(&t.offenders, "%7.4g %7.4g  %s\n", p.ours, p.amds, p.label)
	}
}

// addMean adds a goal for the geometric mean of ours over AMD's.
func (t *table) addMean(measure string, pairs []pair, g goal) {
	logs := 0.0
	for _, p := range pairs {
		logs += math.Log(p.ratio())
	}
	count := float64(len(pairs))
	mean := math.Exp(logs / count)
	ours, amds := totals(pairs)
	offenders := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return g.meets(p.ratio()) })
	t.add(measure, "geometric mean of ratios "+g.text, g.meets(mean), "%.3f; %d of %d miss alone; mean %.1f, AMD's %.1f",
		mean, len(offenders), len(pairs), ours/count, amds/count)
	t.list(measure, offenders)
}

func (t *table) addInstructions(pairs []pair) {
	t.addMean("Main-loop instructions", pairs, atMost(1))
	t.addEach("Main-loop instructions", "each <= 1.15 x AMD's", pairs, func(p pair) bool { return p.ratio() <= 1.15 })
}

func totals(pairs []pair) (ours, amds float64) {
	for _, p := range pairs {
		ours, amds = ours+p.ours, amds+p.amds
	}
	return ours, amds
}

func noMore(p pair) bool  { return p.ours <= p.amds }
func noFewer(p pair) bool { return p.ours >= p.amds }

// print shows the table, and fails the test if a target is missed.
func (t *table) print(tb testing.TB) {
	tb.Helper()
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	_, err := fmt.Fprint(w, "Measure\tTarget\tResult\t\n", t.lines.String())
	testenv.Must(tb, cmp.Or(err, w.Flush()))
	fmt.Print(aligned.String(), t.offenders.String(), "\n")
	if len(t.missed) > 0 {
		tb.Errorf("missed: %s", strings.Join(t.missed, "; "))
	}
}
