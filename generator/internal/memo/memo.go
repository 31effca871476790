// Package memo lets a persistent worker reuse what it learnt or made from files that have not changed. Bazel supplies their digests.
package memo

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Store keeps the latest result for each key. The zero value is empty.
type Store struct{ results, kept sync.Map }

type result struct {
	paths, digests []string
	value          any
}

type request struct {
	store   *Store
	digests map[string]string
}

type requestKey struct{}

// InputNames can stand among the paths, for a result that depends on which input files there are. No file has this path.
const InputNames = "\x00names"

// With gives the context for one request, whose input files have these digests, by path.
func (s *Store) With(ctx context.Context, digests map[string]string) context.Context {
	all := map[string]string{InputNames: strings.Join(slices.Sorted(maps.Keys(digests)), "\x00")}
	maps.Copy(all, digests)
	return context.WithValue(ctx, requestKey{}, request{s, all})
}

// Of returns what compute does, which must follow from the comparable key and the files at paths alone. The caller must not change it.
// It computes every time after an error, outside a worker, or if a file has no digest.
func Of[T any](ctx context.Context, key any, paths []string, compute func() (T, error)) (T, error) {
	r, isInWorker := ctx.Value(requestKey{}).(request)
	if !isInWorker {
		return compute()
	}
	if last, found := r.recall(key, paths); found {
		return last.(T), nil
	}
	value, err := compute()
	if err == nil {
		r.remember(key, paths, value)
	}
	return value, err
}

// Kept returns the worker's one value of type T, which starts as zero and lasts between requests. Outside a worker it is nil.
func Kept[T any](ctx context.Context) *T {
	r, isInWorker := ctx.Value(requestKey{}).(request)
	if !isInWorker {
		return nil
	}
	value, _ := r.store.kept.LoadOrStore(reflect.TypeFor[T](), new(T))
	return value.(*T)
}

func (r request) digestsOf(paths []string) (digests []string) {
	for _, path := range paths {
		digests = append(digests, r.digests[path])
	}
	return digests
}

func (r request) recall(key any, paths []string) (value any, found bool) {
	stored, _ := r.store.results.Load(key)
	last, found := stored.(result)
	return last.value, found && slices.Equal(last.paths, paths) && slices.Equal(last.digests, r.digestsOf(paths))
}

func (r request) remember(key any, paths []string, value any) {
	if digests := r.digestsOf(paths); !slices.Contains(digests, "") {
		r.store.results.Store(key, result{paths, digests, value})
	}
}
