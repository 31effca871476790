// Package memo lets a persistent worker reuse what it learnt from files that have not changed. Bazel supplies their digests.
package memo

import (
	"context"
	"slices"
	"sync"
)

// Store keeps the latest result for each key. The zero value is empty.
type Store struct{ results sync.Map }

type result struct {
	paths, digests []string
	value          any
}

type request struct {
	store   *Store
	digests map[string]string
}

type requestKey struct{}

// With gives the context for one request, whose input files have these digests, by path.
func (s *Store) With(ctx context.Context, digests map[string]string) context.Context {
	return context.WithValue(ctx, requestKey{}, request{s, digests})
}

// Of returns what compute does, which must follow from the comparable key and the files at paths alone. The caller must not change it.
// It computes every time after an error, outside a worker, or if a file has no digest.
func Of[T any](ctx context.Context, key any, paths []string, compute func() (T, error)) (T, error) {
	r, isInWorker := ctx.Value(requestKey{}).(request)
	var digests []string
	for _, path := range paths {
		digests = append(digests, r.digests[path])
	}
	if !isInWorker || slices.Contains(digests, "") {
		return compute()
	}
	if stored, found := r.store.results.Load(key); found {
		if last := stored.(result); slices.Equal(last.paths, paths) && slices.Equal(last.digests, digests) {
			return last.value.(T), nil
		}
	}
	value, err := compute()
	if err == nil {
		r.store.results.Store(key, result{paths, digests, value})
	}
	return value, err
}
