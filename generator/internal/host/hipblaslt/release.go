// Package hipblaslt makes libraries that stock hipBLASLt loads.
package hipblaslt

import (
	"context"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/host/hipblaslt/helperset"
	"rules_rocm/generator/internal/logic"
)

// Release is the contract of one line of hipBLASLt.
type Release struct {
	name    string
	layout  *abi.Layout
	catalog catalog.Format
}

// The releases, named for the ROCm that has them. 7.1 ignores the key that 7.2 requires, except under
// TENSILE_DB=0x1000, so 7.2's folder serves both.
var (
	Release71 = &Release{name: "hipblaslt-7.1", layout: layout7}
	Release72 = &Release{name: "hipblaslt-7.2", layout: layout7, catalog: catalog.Format{UseSFC: true}}
)

// Name implements host.Contract.
func (r *Release) Name() string { return r.name }

// Serves implements host.Contract.
func (*Release) Serves(d logic.Dialect) bool { return d == logic.TensileLite }

// Layout implements host.Contract.
func (r *Release) Layout() *abi.Layout { return r.layout }

// Helpers implements host.Contract, with those that TensileLite attaches to the solution.
func (r *Release) Helpers(e *host.Entry) []*helper.Kernel {
	return helperset.Listed(r.layout, e.WrittenProblem, e.WrittenSolution)
}

// Verify implements host.Contract.
func (r *Release) Verify(ctx context.Context, dir string) error { return r.catalog.Verify(ctx, dir) }
