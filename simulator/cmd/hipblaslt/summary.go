package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/simulator/gemmcheck/hostcheck"
)

// A tally counts solutions by name.
type tally map[string]int

type summary struct {
	passed, calls                         int
	reach, used, refused, unasked, failed tally
}

func (t tally) add(names []string) {
	for _, name := range names {
		t[name]++
	}
}

func (t tally) print(heading string) {
	if len(t) > 0 {
		fmt.Println(heading)
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Printf("%7d %s\n", t[name], name)
	}
}

func (s *summary) add(o hostcheck.Outcome) {
	if len(o.Faults) == 0 {
		s.passed++
	}
	s.calls += o.Calls
	s.reach.add([]string{reachNames[o.Reach]})
	s.used.add(o.Used)
	s.refused.add(o.Refused)
	s.unasked.add(o.Unasked)
	s.failed.add(o.Failed)
}

func (s *summary) print() {
	s.reach.print("Solutions that are:")
	s.used.print("Solutions that were right with:")
	s.refused.print("Solutions for which the host declined:")
	s.unasked.print("Solutions that offer what the API cannot ask for:")
}

// printCause tells what the failures have in common: a folder for another host, or features that were never right.
func (s *summary) printCause(mismatch hostcheck.Mismatch, host string) {
	if len(mismatch.Objections) > 0 {
		fmt.Printf("Cause: the folder was built for %s, and needs host = %q. This install\n", mismatch.BuiltFor, host)
		for _, objection := range mismatch.Objections {
			fmt.Println("    " + objection)
		}
	}
	neverRight := slices.DeleteFunc(slices.Sorted(maps.Keys(s.failed)), func(name string) bool { return s.used[name] > 0 })
	if len(neverRight) > 0 && s.calls > 0 {
		fmt.Printf("Likely cause: other calls were right, but none with %s\n", strings.Join(neverRight, " or "))
	}
}
