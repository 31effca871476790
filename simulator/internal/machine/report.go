package machine

import (
	"fmt"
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
	w.reportAt(w.site, rule, format, args...)
	w.stopped = true
}

func (w *wave) reportAt(site uint64, rule, format string, args ...any) {
	offset := int64(site - w.kernel.Code.Start)
	for _, f := range w.findings {
		if f.Offset == offset && f.Rule == rule {
			return
		}
	}
	detail := fmt.Sprintf(format, args...) + fmt.Sprintf(" (workgroup %v, wave %d)", w.groupID(w.group.index), w.index)
	w.findings = append(w.findings, Finding{w.kernel.Name, offset, w.text(site), rule, detail})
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
