package mutation

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/simulator"
)

// This file proves from the disassembly alone, over all paths, that a wait is redundant.
// It is a second opinion on survivors: the simulator only saw the paths that the cases took.

var (
	waitCount     = regexp.MustCompile(`(vmcnt|lgkmcnt)\((\d+)\)`)
	registerRange = regexp.MustCompile(`\b([vas])(?:(\d+)\b|\[(\d+):(\d+)\])`)
)

// orderedLoads are, for each counter, the loads that complete in order. counted is all that it counts.
var (
	orderedLoads = map[string]*regexp.Regexp{"vmcnt": regexp.MustCompile(`^buffer_load`), "lgkmcnt": regexp.MustCompile(`^ds_read`)}
	counted      = map[string]*regexp.Regexp{"vmcnt": regexp.MustCompile(`^(buffer|global)_`), "lgkmcnt": regexp.MustCompile(`^(ds_|s_load|s_buffer)`)}
)

// waitsFor returns how many accesses instruction i leaves outstanding on a counter.
func (o *original) waitsFor(i int, counter string) int {
	for _, match := range waitCount.FindAllStringSubmatch(o.instructions[i].Text, -1) {
		if n, err := strconv.Atoi(match[2]); err == nil && match[1] == counter {
			return n
		}
	}
	return math.MaxInt
}

// operands returns the registers of each register operand in an instruction's text.
func operands(text string) (all [][]string) {
	for _, match := range registerRange.FindAllStringSubmatch(text, -1) {
		first, _ := strconv.Atoi(match[2] + match[3])
		last, _ := strconv.Atoi(match[2] + match[4])
		var registers []string
		for n := first; n <= last; n++ {
			registers = append(registers, match[1]+strconv.Itoa(n))
		}
		all = append(all, registers)
	}
	return all
}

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

// inFlight returns the registers that loads on a counter may still write when instruction i is reached.
// It fails if anything but an ordered load may be outstanding.
func (o *original) inFlight(i int, counter string) (registers []string, ok bool) {
	predecessors := map[int][]int{}
	for from := range o.instructions {
		for _, to := range o.successors(from) {
			predecessors[to] = append(predecessors[to], from)
		}
	}
	// room is how many more accesses, going backwards, the waits passed can have left outstanding.
	visited := map[int]int{}
	var walk func(at, room int) bool
	walk = func(at, room int) bool {
		for _, p := range predecessors[at] {
			room, text := min(room, o.waitsFor(p, counter)), o.instructions[p].Text
			if room <= visited[p] {
				continue
			}
			visited[p] = room
			if counted[counter].MatchString(text) {
				if !orderedLoads[counter].MatchString(text) || strings.HasSuffix(text, " lds") {
					return false
				}
				registers, room = append(registers, operands(text)[0]...), room-1
			}
			if !walk(p, room) {
				return false
			}
		}
		return true
	}
	ok = walk(i, math.MaxInt)
	return registers, ok
}

// isRedundantWait reports whether, on every path from wait i, another wait at least as strong comes
// before anything touches a register in flight or lets another wave go on.
func (o *original) isRedundantWait(i int) bool {
	for counter := range counted {
		strength := o.waitsFor(i, counter)
		if strength == math.MaxInt {
			continue
		}
		registers, ok := o.inFlight(i, counter)
		if !ok {
			return false
		}
		visited := map[int]bool{}
		for queue := o.successors(i); len(queue) > 0 && len(registers) > 0; queue = queue[1:] {
			at := queue[0]
			if visited[at] || at != i && o.waitsFor(at, counter) <= strength {
				continue
			}
			visited[at] = true
			touches := slices.ContainsFunc(slices.Concat(operands(o.instructions[at].Text)...), func(r string) bool { return slices.Contains(registers, r) })
			if touches || publishes[counter].MatchString(o.mnemonic(at)) {
				return false
			}
			queue = append(queue, o.successors(at)...)
		}
	}
	return o.mnemonic(i) == "s_waitcnt"
}

// publishes matches what lets another wave go on to overwrite the memory that a load reads,
// and indexed register access, whose registers the text does not show.
var publishes = map[string]*regexp.Regexp{
	"vmcnt":   regexp.MustCompile(`barrier|store|atomic|gpr_idx`),
	"lgkmcnt": regexp.MustCompile(`barrier|gpr_idx`),
}

func TestRedundancyProof(t *testing.T) {
	for code, want := range map[string]bool{
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); v_mov_b32 v4, v1; s_waitcnt lgkmcnt(0); v_mov_b32 v4, v3": true,
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); v_mov_b32 v3, v1; s_waitcnt lgkmcnt(0)":                   false,
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); s_waitcnt lgkmcnt(1); v_mov_b32 v4, v3":                   false,
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); s_barrier":                                                false,
		"ds_write_b32 v0, v1; s_waitcnt lgkmcnt(0); s_endpgm":                                                    false,
		"ds_read_b32 v2, v0; s_waitcnt vmcnt(0); v_mov_b32 v4, v2":                                               true,
		"ds_read_b32 v2, v0; s_nop 1; s_endpgm":                                                                  false,
	} {
		o := &original{file: make([]byte, 64)}
		for i, text := range strings.Split(code, "; ") {
			o.instructions = append(o.instructions, simulator.Instruction{Offset: 4 * i, Size: 4, Text: text})
		}
		if got := o.isRedundantWait(1); got != want {
			t.Errorf("%s: the second instruction is redundant: %v, want %v", code, got, want)
		}
	}
}
