package hazard

import (
	"slices"
	"testing"

	"rules_rocm/simulator/internal/isa"
)

func TestEveryHazardHasARuleAndATarget(t *testing.T) {
	for h := range isa.Hazards {
		if (rules[h].apply == nil) == (standingRules[h] == nil) {
			t.Errorf("hazard %d has no rule, or two", h)
		}
		if !slices.ContainsFunc(isa.Targets, func(target *isa.Target) bool { return slices.Contains(target.ForWaves(false).Hazards, h) }) {
			t.Errorf("no target has hazard %d", h)
		}
	}
}
