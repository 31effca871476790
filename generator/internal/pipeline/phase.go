package pipeline

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rules_rocm/generator/internal/parallel"
)

// phase runs every task, so that one build reports the faults of all its files.
func (b *Build) phase(ctx context.Context, name string, total int, task func(int) error) error {
	var done atomic.Int64
	b.Progress.Step(name, 0, total)
	defer b.Progress.Step(name, total, total)
	return parallel.Each(ctx, b.Jobs, total, func(i int) error {
		err := task(i)
		b.Progress.Step(name, int(done.Add(1)), total)
		return err
	})
}

// untilFailure is a phase that ends at its first error.
func (b *Build) untilFailure(ctx context.Context, name string, tasks []func(context.Context) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(b.Jobs, 1))
	var done atomic.Int64
	defer b.Progress.Step(name, len(tasks), len(tasks))
	for _, task := range tasks {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			defer func() { b.Progress.Step(name, int(done.Add(1)), len(tasks)) }()
			return task(groupCtx)
		})
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}
