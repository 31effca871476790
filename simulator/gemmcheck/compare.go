package gemmcheck

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// shownElements and shownRanges keep a report short.
const shownElements, shownRanges = 4, 10

// verify checks the results, and that nothing else changed since the snapshot.
func (m *memory) verify(results []result) error {
	var faults []error
	for _, r := range results {
		faults = append(faults, r.check())
	}
	for _, t := range m.tensors {
		faults = append(faults, t.checkUntouched())
	}
	return errors.Join(faults...)
}

// check requires each element to be the rounding of some value in its interval. Rounding keeps
// order, so for a narrow type that is nearly always one exact bit pattern.
func (r result) check() error {
	var (
		wrong, nans, next int
		examples          strings.Builder
	)
	t := r.tensor
	rows, columns, batches := map[int]bool{}, map[int]bool{}, map[int]bool{}
	t.each(func(row, column, batch int) {
		got := t.take(row, column, batch)
		want := r.values[next]
		next++
		if got >= t.format.Round(want.low) && got <= t.format.Round(want.high) {
			return
		}
		if t.labels[0] != nil {
			row, column, batch = t.labels[0][row], t.labels[1][column], t.labels[2][batch]
		}
		rows[row], columns[column], batches[batch] = true, true, true
		if math.IsNaN(got) {
			nans++
		}
		if wrong++; wrong <= shownElements {
			fmt.Fprintf(&examples, "\n[%d, %d, %d] is %.9g, want %.9g (%.9g +- %.2g)",
				row, column, batch, got, t.format.Round(want.middle()), want.middle(), want.radius())
		}
	})
	if wrong == 0 {
		return nil
	}
	return fmt.Errorf("%s: %d of %d elements are wrong (%d NaN or unwritten), in rows %s, columns %s, batches %s%s",
		t.name, wrong, next, nans, ranges(rows), ranges(columns), ranges(batches), examples.String())
}

// ranges spells a set of numbers as in "0-3,8,12-15".
func ranges(set map[int]bool) string {
	var parts []string
	for _, first := range slices.Sorted(maps.Keys(set)) {
		if set[first-1] {
			continue
		}
		if len(parts) == shownRanges {
			parts = append(parts, "...")
			break
		}
		last := first
		for set[last+1] {
			last++
		}
		if last == first {
			parts = append(parts, fmt.Sprint(first))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", first, last))
		}
	}
	return strings.Join(parts, ",")
}
