package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a file. Both numbers count from 1; 0 is unknown.
type Pos struct{ Line, Column int }

// Diagnostic is an error or a warning about a place in a file.
type Diagnostic struct {
	File    string
	Pos     Pos
	Subject string // such as "solution 3"; may be empty
	Text    string
	Warning bool
}

// Error formats d as file:line:column: subject: cause.
func (d Diagnostic) Error() string {
	var b strings.Builder
	b.WriteString(d.File)
	if d.Pos.Line > 0 {
		fmt.Fprintf(&b, ":%d:%d", d.Pos.Line, max(d.Pos.Column, 1))
	}
	if d.Warning {
		b.WriteString(": warning")
	}
	if d.Subject != "" {
		b.WriteString(": " + d.Subject)
	}
	return b.String() + ": " + d.Text
}

// Diagnostics is all that was found in a file.
type Diagnostics []Diagnostic

// Err joins the errors in file order, one a line. It is nil if there are only warnings.
func (ds Diagnostics) Err() error {
	var errs []error
	for _, d := range ds.sorted(false) {
		errs = append(errs, d)
	}
	return errors.Join(errs...)
}

// Warnings lists the warnings in file order.
func (ds Diagnostics) Warnings() Diagnostics { return ds.sorted(true) }

func (ds Diagnostics) sorted(warnings bool) Diagnostics {
	kept := slices.DeleteFunc(slices.Clone(ds), func(d Diagnostic) bool { return d.Warning != warnings })
	slices.SortStableFunc(kept, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return kept
}

// Suggest returns "; did you mean X?" for the known word nearest to word, or "" if none is near.
func Suggest(word string, known []string) string {
	best, bestDistance := "", len(word)/4+2
	if len(word) > 100 {
		return ""
	}
	for _, candidate := range known {
		distance := editDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
