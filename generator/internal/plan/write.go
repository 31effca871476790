package plan

import (
	"errors"

	"rules_rocm/generator/internal/kernel"
)

// Outputs names the files of a plan.
type Outputs struct {
	Record, Helpers string
	Shards          []string
}

// Write writes the plan's files. A shard holds nothing but its kernels, so most edits leave most shards alone.
func (p *Plan) Write(out Outputs) error {
	recorded := make(chan error)
	go func() { recorded <- p.Record.WriteFile(out.Record) }()
	err := p.writeKernels(out)
	return errors.Join(<-recorded, err)
}

func (p *Plan) writeKernels(out Outputs) error {
	errs := []error{kernel.WriteFile(out.Helpers, p.Helpers.Sorted())}
	for i, shard := range p.Kernels.Shards(len(out.Shards)) {
		errs = append(errs, kernel.WriteFile(out.Shards[i], shard))
	}
	return errors.Join(errs...)
}
