// Package parallel spreads numbered tasks over goroutines.
package parallel

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// Do runs task(0) to task(n-1), jobs at a time.
func Do(jobs, n int, task func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(max(jobs, 1), n) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				task(i)
			}
		})
	}
	workers.Wait()
}

// Each is Do for tasks that can fail, and joins their errors in order. Once ctx is done it starts no more.
func Each(ctx context.Context, jobs, n int, task func(i int) error) error {
	errs := make([]error, n)
	Do(jobs, n, func(i int) {
		if ctx.Err() == nil {
			errs[i] = task(i)
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.Join(errs...)
}
