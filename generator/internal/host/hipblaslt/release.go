// Package hipblaslt makes libraries that stock hipBLASLt loads.
package hipblaslt

import (
	"context"
	"fmt"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/hipblaslt/helperset"
	"rules_rocm/generator/internal/logic"
)

// Release is the contract of one line of hipBLASLt. docs/hosts.md says where each fact about 10.1 was read.
type Release struct {
	name    string
	layout  *abi.Layout
	catalog *catalog.Format
	// overlays lists the releases, beside itself, that can load its solutions.
	overlays []*Release

	// types gives the predicates on a request's types, and those that keep out what no kernel of ours can do.
	types func(*logic.ProblemType) []any
	// loadLimits turns the limits on A's and B's leading dimensions into the form in which the host applies them right.
	loadLimits func(*logic.ProblemType, offsetLimits) offsetLimits
	// predicts is set if Prediction logic gets its node, and each solution the occupancy that the node's model needs.
	predicts bool
	// noStreamK says why a mode of Stream-K cannot be used, and noHandWritten why no hand-written kernel can.
	noStreamK     map[int]string
	noHandWritten string
}

// The releases, named for the ROCm that has them. 7.1 ignores the key that 7.2 requires, except under
// TENSILE_DB=0x1000, so 7.2's folder serves both.
var (
	Release71 = &Release{
		name: "hipblaslt-7.1", layout: layout7, catalog: catalog.Format71,
		types: types7, loadLimits: limitsByTile, noStreamK: noStreamK7,
	}
	Release72 = &Release{
		name: "hipblaslt-7.2", layout: layout7, catalog: catalog.Format72, overlays: []*Release{Release71},
		types: types7, loadLimits: limitsByLine, noStreamK: noStreamK7,
	}
	Release101 = &Release{
		name: "hipblaslt-10.1", layout: layout10, catalog: catalog.Format101,
		types: types10, loadLimits: limitsByLine, predicts: true,
		noStreamK:     map[int]string{1: "the host has no mode 1", 2: "the host has no mode 2"},
		noHandWritten: "the host would need a list of its arguments",
	}

	// Releases lists them, the oldest first.
	Releases = []*Release{Release71, Release72, Release101}

	noStreamK7 = map[int]string{1: "the host may split K plainly, and passes mode 1 no count of slices"}
)

// Name implements host.Contract.
func (r *Release) Name() string { return r.name }

// Serves implements host.Contract.
func (*Release) Serves(d logic.Dialect) bool { return d == logic.TensileLite }

// TakesSource implements host.Contract.
func (*Release) TakesSource() bool { return false }

// Layout implements host.Contract.
func (r *Release) Layout() *abi.Layout { return r.layout }

// Helpers implements host.Contract, with those that TensileLite attaches to the solution.
func (r *Release) Helpers(e *host.Entry) []*helper.Kernel {
	return helperset.Listed(r.layout, e.WrittenProblem, e.WrittenSolution)
}

// Verify implements host.Contract.
func (r *Release) Verify(ctx context.Context, dir string) error {
	err := r.catalog.Verify(ctx, dir)
	if err == nil {
		return nil
	}
	if actual, _ := ReleaseOf(dir); actual != nil && actual != r {
		return fmt.Errorf("%w\nthe folder is for host %s, not %s", err, actual.name, r.name)
	}
	return err
}
