package pipeline

import (
	"context"
	"maps"
	"slices"

	"rules_rocm/generator/internal/outdir"
)

func (b *Build) openOutput(ctx context.Context, dir string) (*outdir.Folder, error) {
	return outdir.Open(ctx, dir, outdir.Options{
		Base:     b.Base,
		Inputs:   slices.AppendSeq(slices.Clone(b.Logic), maps.Values(b.Plan.CustomKernels)),
		KeepWork: b.keepsSources(),
		WithList: b.WithList,
		Message:  b.Progress.Message,
	})
}
