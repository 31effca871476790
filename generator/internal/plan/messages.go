package plan

import (
	"fmt"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/yamldoc"
)

// longSweep is the number of combinations from which a sweep tells of each tenth.
const longSweep = 10_000

func (p *planner) followSweep() {
	sweep, told := p.file.Sweep, 0
	if sweep == nil || p.Progress == nil || sweep.Combinations < longSweep {
		return
	}
	sweep.OnTry = func() {
		if tenths := 10 * sweep.Tried / sweep.Combinations; tenths > told && tenths < 10 {
			told = tenths
			p.Progress(fmt.Sprintf("%s: %d%% of %d combinations tried; solutions so far: %d", p.file.Path, 10*tenths, sweep.Combinations, len(p.Record.Entries)))
		}
	}
}

func (p *planner) summarise() {
	for _, warning := range p.faults.Warnings() {
		p.Messages = append(p.Messages, warning.Error())
	}
	for _, omitted := range p.Record.Provenance.Omitted {
		if omitted.Kernel != "" {
			p.Messages = append(p.Messages, yamldoc.Diagnostic{
				File: p.file.Path, Pos: logic.Pos{Line: omitted.Line}, Subject: logic.SolutionSubject(omitted.Position),
				Text: "left out: no " + omitted.Kernel + ".s",
			}.Error())
		}
	}
	if causes := p.LeftOut(); p.SkipUnsupported && len(causes) > 0 {
		p.Messages = append(p.Messages, fmt.Sprintf("%s: left out %d of %d solutions%s", p.file.Path, causes.Total(), causes.Total()+len(p.Record.Entries), causes.Lines()))
	}
	if p.file.Sweep != nil && len(p.file.Groups) > 0 {
		p.summariseSweep(p.file.Sweep.Rejected)
	}
}

func (p *planner) summariseSweep(rejected Tally) {
	kept := len(p.Record.Entries)
	if kept > logic.MaxSolutions {
		p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Text: fmt.Sprintf("the sweep has more than %d distinct solutions, which is the limit", logic.MaxSolutions)})
		return
	}
	p.Messages = append(p.Messages, fmt.Sprintf("%s: %d of %d combinations are solutions for %s; %d rejected%s",
		p.file.Path, kept, kept+rejected.Total(), p.target, rejected.Total(), rejected.Lines()))
	if kept == 0 && len(p.Record.Provenance.Omitted) == 0 && !p.SkipUnsupported {
		p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Text: "the sweep has no valid solution" + logic.SkipAdvice})
	}
}
