package launch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Choose returns the plan of the solution that was tuned nearest to args, by Euclidean distance, among those that
// have the properties and whose predicates hold. Solutions that were tuned for nothing come last.
// If all are refused, the error wraps the [*Refusal] of the nearest.
func (m *Manifest) Choose(properties map[string]string, args Args) (*Plan, error) {
	names := m.Select(properties)
	if len(names) == 0 {
		return nil, fmt.Errorf("the manifest has no solution with the properties %v", properties)
	}
	distances := map[string]float64{}
	for _, s := range m.Solutions {
		if slices.Contains(names, s.Name) {
			var err error
			if distances[s.Name], err = s.distance(args); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	var nearest error
	for _, name := range names {
		plan, err := m.Plan(name)
		if err == nil {
			err = plan.Check(args)
		}
		if err == nil {
			return plan, nil
		}
		if !errors.As(err, new(*Refusal)) {
			return nil, err
		}
		nearest = cmp.Or(nearest, err)
	}
	return nil, fmt.Errorf("no solution takes these arguments; the nearest is %w", nearest)
}

// distance returns the squared distance from args to the nearest size for which the solution was tuned.
func (s Solution) distance(args Args) (float64, error) {
	least := math.Inf(1)
	for _, size := range s.TunedFor {
		sum := 0.0
		for _, name := range slices.Sorted(maps.Keys(size)) {
			given, err := args.value(Parameter{name, I64})
			if err != nil {
				return 0, err
			}
			difference := float64(given.Integer) - float64(size[name])
			sum += difference * difference
		}
		least = min(least, sum)
	}
	return least, nil
}
