package simulator_test

import (
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/internal/isa"
)

// changeTarget edits a row of the target table until the test ends.
func changeTarget(t *testing.T, name string, edit func(*isa.Target)) {
	row := must(isa.Lookup(name))
	before := *row
	t.Cleanup(func() { *row = before })
	edit(row)
}

func TestTargetWithoutHazardRulesCannotRun(t *testing.T) {
	object := link(t, "gfx1030", "k.s", assembly("gfx1030", []string{""}))
	changeTarget(t, "gfx1030", func(row *isa.Target) { row.Hazards = nil })
	_, deviceErr := simulator.NewDevice("gfx1030", simulator.Options{Unchecked: true})
	_, loadErr := simulator.Load(testenv.LLVM(t), object)
	for _, err := range []error{deviceErr, loadErr} {
		if err == nil || !strings.Contains(err.Error(), "no hazard rules for gfx1030") {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}
