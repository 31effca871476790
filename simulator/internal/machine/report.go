package machine

import (
	"fmt"
	"slices"
)

// The rules that a finding can name.
const (
	MissingWait   = "missing-wait"
	WaitStates    = "wait-states"
	HardwareBug   = "hardware-bug"
	LDSRace       = "lds-race"
	Uninitialized = "uninitialized"
	OutOfBounds   = "out-of-bounds"
	Descriptor    = "descriptor"
	Visibility    = "visibility"
	Deadlock      = "deadlock"
	WholeWave     = "whole-wave"
)

// A Finding is one place where a kernel broke a rule.
type Finding struct {
	Kernel string
	// Offset is the instruction's distance from the kernel's entry point.
	Offset                    int64
	Instruction, Rule, Detail string
}

// maxFindings ends a launch that is broken all over.
const maxFindings = 20

// report records a finding at the current instruction, if the checks are on.
func (w *wave) report(rule, format string, args ...any) {
	if w.checked {
		w.reportAt(w.site, rule, format, args...)
	}
}

// stop records a finding after which the launch cannot go on.
func (w *wave) stop(rule, format string, args ...any) {
	w.stopped = true
	w.reportAt(w.site, rule, format, args...)
}

// A findingKey stands for one kind of finding at one instruction.
type findingKey struct {
	site       uint64
	rule, kind string
}

func (w *wave) reportAt(site uint64, rule, format string, args ...any) {
	if key := (findingKey{site, rule, format}); !w.seen[key] {
		w.record(key, fmt.Sprintf(format, args...))
	}
}

// reportProblem is report for a problem that has been put into words already.
func (w *wave) reportProblem(rule, problem string) {
	if key := (findingKey{w.site, rule, problem}); w.checked && !w.seen[key] {
		w.record(key, problem)
	}
}

func (w *wave) record(key findingKey, problem string) {
	w.seen[key] = true
	detail := fmt.Sprintf("%s (workgroup %v, wave %d)", problem, w.groupID(w.group.index), w.index)
	f := Finding{w.kernel.Name, int64(key.site - w.kernel.Code.Start), w.text(key.site), key.rule, detail}
	repeats := func(old Finding) bool { return old.Offset == f.Offset && old.Rule == f.Rule }
	if slices.ContainsFunc(w.findings, repeats) || w.Tolerates != nil && w.Tolerates(f) {
		return
	}
	w.findings = append(w.findings, f)
	w.stopped = w.stopped || len(w.findings) >= maxFindings
}

// fail ends the launch for a reason that is no hardware rule.
func (w *wave) fail(err error) {
	if w.err == nil {
		w.err = fmt.Errorf("%s%+#x: %s: %w", w.kernel.Name, int64(w.site-w.kernel.Code.Start), w.text(w.site), err)
	}
	w.stopped = true
}

func (l *launch) text(site uint64) string {
	code, err := l.program.routine(l.kernel, site)
	if err != nil {
		return "?"
	}
	return code.at(site).inst.Text
}

// describe names another instruction in a finding.
func (l *launch) describe(site uint64) string {
	return fmt.Sprintf("`%s` at %+#x", l.text(site), int64(site-l.kernel.Code.Start))
}
