package memo

import (
	"context"
	"errors"
	"testing"
)

func TestOfComputesOnlyWhenItMust(t *testing.T) {
	var store Store
	with := func(a, b string) context.Context { return store.With(t.Context(), map[string]string{"a": a, "b": b}) }
	failure := errors.New("failure")
	for i, step := range []struct {
		name  string
		ctx   context.Context
		key   string
		paths []string
		err   error
		want  int // the step whose value comes back
	}{
		{"the first time", with("1", "1"), "k", []string{"a"}, nil, 0},
		{"the same again", with("1", "1"), "k", []string{"a"}, nil, 0},
		{"another file has changed", with("1", "2"), "k", []string{"a"}, nil, 0},
		{"another key", with("1", "1"), "other", []string{"a"}, nil, 3},
		{"outside a worker", t.Context(), "k", []string{"a"}, nil, 4},
		{"its file has changed", with("2", "2"), "k", []string{"a"}, nil, 5},
		{"another file with that digest", with("2", "2"), "k", []string{"b"}, nil, 6},
		{"no digest", with("", ""), "k", []string{"b"}, nil, 7},
		{"no digest again", with("", ""), "k", []string{"b"}, nil, 8},
		{"a failure", with("3", "3"), "k", []string{"b"}, failure, 9},
		{"after a failure", with("3", "3"), "k", []string{"b"}, nil, 10},
	} {
		got, err := Of(step.ctx, step.key, step.paths, func() (int, error) { return i, step.err })
		if got != step.want || !errors.Is(err, step.err) {
			t.Errorf("%s: got %d, %v; want %d, %v", step.name, got, err, step.want, step.err)
		}
	}
}
