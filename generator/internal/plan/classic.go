package plan

import (
	"fmt"

	"rules_rocm/generator/internal/catalog"
	"rules_rocm/generator/internal/kernel"
)

// encoding is what a solution adds to a record, beside its kernel.
type encoding struct {
	name    string
	entry   []byte
	helpers []kernel.Spec
}

// encode describes a solution to hipBLASLt or, if it is classic, for a manifest.
func (p *planner) encode(entry *catalog.Entry, design kernel.Design) (e encoding, err error) {
	e.name = entry.Name()
	if !p.file.Classic {
		e.helpers = p.Family.Helpers(entry.Problem, entry.Solution, design.Accumulation)
		e.entry, err = entry.Encode()
		return e, err
	}
	// A manifest finds solutions by name, and two may differ only in what they assert or in what is not followed.
	if p.names[e.name] {
		e.name = fmt.Sprintf("%s_P%d", e.name, entry.Solution.Position)
	}
	p.names[e.name] = true
	steps, helpers := p.Family.Steps(entry.Problem, entry.Solution, design)
	e.helpers = helpers
	e.entry, err = entry.EncodeClassic(e.name, steps)
	return e, err
}
