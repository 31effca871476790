package mutation

import (
	"regexp"
	"slices"
	"strings"
)

func (o *original) successors(i int) (next []int) {
	switch o.mnemonic(i) {
	case "s_branch", "s_call_b64", "s_endpgm":
	case "s_setpc_b64":
		for j := range o.instructions {
			if o.mnemonic(j) == "s_call_b64" {
				next = append(next, j+1)
			}
		}
	default:
		if i+1 < len(o.instructions) {
			next = append(next, i+1)
		}
	}
	if target, ok := o.branchTarget(i); ok {
		for j, in := range o.instructions {
			if in.Offset == target {
				next = append(next, j)
			}
		}
	}
	return next
}

// reaches reports whether a path from instruction i comes to one that is wanted, before one that stops it.
func (o *original) reaches(i int, isWanted, stops func(at int) bool) bool {
	visited := map[int]bool{}
	for queue := o.successors(i); len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; !visited[at] && !stops(at) {
			if isWanted(at) {
				return true
			}
			visited[at], queue = true, append(queue, o.successors(at)...)
		}
	}
	return false
}

// A point is an instruction, with what the path to it has last learnt from testing a scalar register for zero.
type point struct {
	at       int
	register string // empty if nothing is known
	isZero   bool
}

var zeroTest = regexp.MustCompile(`^s_cmp_(eq|lg)_u32 (s\d+), 0$`)

// scalarResults lists the registers that an instruction may write. A vector instruction may have a second result, its carry.
func (o *original) scalarResults(i int) []string {
	all := operands(o.instructions[i].Text)
	switch {
	case strings.HasPrefix(o.mnemonic(i), "s_cmp_"):
		return nil
	case strings.HasPrefix(o.mnemonic(i), "s_"):
		return slices.Concat(all[:min(1, len(all))]...)
	}
	return slices.Concat(all[:min(2, len(all))]...)
}

// follow gives the point that an edge leads to, or false if the edge contradicts what is known.
func (o *original) follow(from point, to int, isTarget []bool) (point, bool) {
	next := point{to, from.register, from.isZero}
	if slices.Contains(o.scalarResults(from.at), from.register) {
		next = point{at: to}
	}
	takenOn, isBranch := strings.CutPrefix(o.mnemonic(from.at), "s_cbranch_scc")
	if target, _ := o.branchTarget(from.at); !isBranch || from.at == 0 || isTarget[from.at] || target == o.instructions[from.at+1].Offset {
		return next, true
	}
	test := zeroTest.FindStringSubmatch(o.instructions[from.at-1].Text)
	if test == nil {
		return next, true
	}
	held := (to != from.at+1) == (takenOn == "1")
	next = point{to, test[2], held == (test[1] == "eq")}
	return next, next.register != from.register || next.isZero == from.isZero
}

// predecessors lists the points that can be reached, each with those that lead to it.
func (o *original) predecessors() map[point][]point {
	successors, isTarget := make([][]int, len(o.instructions)), make([]bool, len(o.instructions))
	for from := range successors {
		successors[from] = o.successors(from)
		for _, to := range successors[from] {
			isTarget[to] = isTarget[to] || to != from+1
		}
	}
	before := map[point][]point{{}: nil}
	for queue := []point{{}}; len(queue) > 0; queue = queue[1:] {
		for _, to := range successors[queue[0].at] {
			if next, ok := o.follow(queue[0], to, isTarget); ok {
				if _, seen := before[next]; !seen {
					queue = append(queue, next)
				}
				before[next] = append(before[next], queue[0])
			}
		}
	}
	return before
}
