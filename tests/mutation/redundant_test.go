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

// This file proves from the disassembly alone, over all the paths that can be taken, that a wait is redundant.
// It is a second opinion on survivors: the simulator only saw the paths that the cases took.

var (
	waitCount     = regexp.MustCompile(`(vmcnt|lgkmcnt|loadcnt)[( ](\w+)`)
	registerRange = regexp.MustCompile(`\b([vas])(?:(\d+)\b|\[(\d+):(\d+)\])`)
)

// counterRules is all that a counter counts, and the loads among those that complete in order. publishes matches
// what lets another wave go on to overwrite the memory that a load reads.
type counterRules struct{ counted, ordered, publishes *regexp.Regexp }

// memoryRules does not count RDNA's stores, which have other names and a counter of their own.
var memoryRules = counterRules{
	regexp.MustCompile(`^(buffer|global)_(load|atomic|store_(dword|short|byte))`), regexp.MustCompile(`^buffer_load`), regexp.MustCompile(`barrier|store|atomic`),
}

var counters = map[string]counterRules{
	"vmcnt":   memoryRules,
	"loadcnt": memoryRules,
	"lgkmcnt": {regexp.MustCompile(`^(ds_|s_load|s_buffer)`), regexp.MustCompile(`^ds_read`), regexp.MustCompile(`barrier`)},
}

// waitsFor returns how many accesses instruction i leaves outstanding on a counter.
func (o *original) waitsFor(i int, counter string) int {
	for _, match := range waitCount.FindAllStringSubmatch(o.instructions[i].Text, -1) {
		if n, err := strconv.ParseInt(match[2], 0, 0); err == nil && match[1] == counter {
			return int(n)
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

// inFlight returns the registers that loads on a counter may still write when instruction i is reached.
// It fails if anything but an ordered load may be outstanding.
func (o *original) inFlight(i int, counter string) (registers []string, ok bool) {
	predecessors := o.predecessors()
	// room is how many more accesses, going backwards, the waits passed can have left outstanding.
	visited := map[point]int{}
	var walk func(at point, room int) bool
	walk = func(at point, room int) bool {
		for _, p := range predecessors[at] {
			room, text := min(room, o.waitsFor(p.at, counter)), o.instructions[p.at].Text
			if room <= visited[p] {
				continue
			}
			visited[p] = room
			if counters[counter].counted.MatchString(text) {
				if !counters[counter].ordered.MatchString(text) || strings.HasSuffix(text, " lds") {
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
	for p := range predecessors {
		if p.at == i && !walk(p, math.MaxInt) {
			return nil, false
		}
	}
	return registers, true
}

// touches takes indexed access, whose registers the text does not show, to touch any.
func (o *original) touches(i int, registers ...string) bool {
	return strings.Contains(o.mnemonic(i), "gpr_idx") ||
		slices.ContainsFunc(slices.Concat(operands(o.instructions[i].Text)...), func(r string) bool { return slices.Contains(registers, r) })
}

// isLookedAt reports whether anything after instruction i touches a register in flight, before a load that is bound to arrive later replaces it.
// That load may have lanes off. Their values are still safe, since the wait for it covers the earlier load too.
func (o *original) isLookedAt(register string, i int, counter string) bool {
	replaces := func(at int) bool {
		text := o.instructions[at].Text
		all := operands(text)
		return counters[counter].ordered.MatchString(text) && !strings.HasSuffix(text, " lds") &&
			slices.Contains(all[0], register) && !slices.Contains(slices.Concat(all[1:]...), register)
	}
	return o.reaches(i, func(at int) bool { return o.touches(at, register) }, replaces)
}

// isRedundantWait reports whether, on every path from wait i, another wait at least as strong comes
// before anything touches a register in flight or lets another wave go on.
func (o *original) isRedundantWait(i int) bool {
	for counter := range counters {
		strength := o.waitsFor(i, counter)
		if strength == math.MaxInt {
			continue
		}
		registers, ok := o.inFlight(i, counter)
		if !ok {
			return false
		}
		// It does not matter what a load from memory brings if nothing looks at it, as with one past the last tile.
		if counter != "lgkmcnt" {
			registers = slices.DeleteFunc(registers, func(r string) bool { return !o.isLookedAt(r, i, counter) })
		}
		if len(registers) == 0 {
			continue
		}
		needs := func(at int) bool {
			return o.touches(at, registers...) || counters[counter].publishes.MatchString(o.mnemonic(at))
		}
		if o.reaches(i, needs, func(at int) bool { return at != i && o.waitsFor(at, counter) <= strength }) {
			return false
		}
	}
	return o.mnemonic(i) == "s_waitcnt" || o.mnemonic(i) == "s_wait_loadcnt"
}

func TestRedundancyProof(t *testing.T) {
	for code, want := range map[string]bool{
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); v_mov_b32 v4, v1; s_waitcnt lgkmcnt(0); v_mov_b32 v4, v3":       true,
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); v_mov_b32 v3, v1; s_waitcnt lgkmcnt(0)":                         false,
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); s_waitcnt lgkmcnt(1); v_mov_b32 v4, v3":                         false,
		"ds_read_b64 v[2:3], v0; s_waitcnt lgkmcnt(0); s_barrier":                                                      false,
		"ds_write_b32 v0, v1; s_waitcnt lgkmcnt(0); s_endpgm":                                                          false,
		"ds_read_b32 v2, v0; s_waitcnt vmcnt(0); v_mov_b32 v4, v2":                                                     true,
		"buffer_load_dword v2, v0; s_waitcnt vmcnt(0); s_barrier; s_endpgm":                                            true,
		"buffer_load_dword v2, v0; s_waitcnt vmcnt(0); s_barrier; s_waitcnt vmcnt(0); v_mov_b32 v4, v2":                false,
		"buffer_load_dword v2, v0; s_waitcnt vmcnt(0); buffer_load_dword v2, v1; s_waitcnt vmcnt(0); v_mov_b32 v4, v2": true,
		"buffer_load_dword v2, v0; s_waitcnt vmcnt(0); buffer_load_dword v2, v2":                                       false,
		"ds_read_b32 v2, v0; s_nop 1; s_endpgm":                                                                        false,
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

// The load runs only if s4 is not zero, and a later branch goes round the first wait only if s4, or another register, is.
func TestRedundancyProofLeavesOutPathsThatCannotBeTaken(t *testing.T) {
	for secondTest, want := range map[string]bool{
		"s_nop 0; s_cmp_eq_u32 s4, 0":          true,
		"s_nop 0; s_cmp_eq_u32 s5, 0":          false,
		"s_nop 0; s_cmp_lg_u32 s4, 0":          false,
		"s_mov_b32 s4, s5; s_cmp_eq_u32 s4, 0": false,
	} {
		code := "s_cmp_lg_u32 s4, 0; s_cbranch_scc0 1; buffer_load_b32 v2, v0; " + secondTest +
			"; s_cbranch_scc1 1; s_wait_loadcnt 0x0; s_wait_loadcnt 0x0; v_mov_b32 v3, v2"
		o := &original{file: slices.Repeat([]byte{1, 0, 0, 0}, 16)} // each branch skips one instruction
		for i, text := range strings.Split(code, "; ") {
			o.instructions = append(o.instructions, simulator.Instruction{Offset: 4 * i, Size: 4, Text: text})
		}
		if got := o.isRedundantWait(7); got != want {
			t.Errorf("%s: the second wait is redundant: %v, want %v", code, got, want)
		}
	}
}
