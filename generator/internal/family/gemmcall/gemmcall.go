// Package gemmcall describes the launch of a GEMM kernel in a manifest's terms: its grid, its arguments and its limits.
package gemmcall

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/launch"
)

// A Matrix is the expressions for an address, a leading dimension and a batch stride.
type Matrix struct{ Pointer, Leading, Stride string }

// Call is one launch. Each string is an expression; an argument whose expression is empty is left zero.
type Call struct {
	Header abi.Header
	Record abi.Record

	bounds.Kernel
	Slices     int
	StreamMode int    // 1 to 3, if the kernel is Stream-K
	Tuning     int    // the header's tuning word
	Order      string // and its order word

	M, N, Batch, K string
	A, B, C, D     Matrix
	Scalar         launch.Type // of alpha and beta
	Alpha, Beta    string

	AlphaImag, BetaImag string // if they are complex; Scalar is then the type of one part

	// Stream-K's workgroups wait for each other, so all of the Grid must fit on the device at once.
	Grid, Workspace, Flags string
}

// FlagBytes is the size of each of Stream-K's flags.
const FlagBytes = 4

// Tiles counts the tiles of all the matrices.
func (c *Call) Tiles() string {
	return fmt.Sprintf("(ceilDiv(%s, %d) * ceilDiv(%s, %d) * %s)", c.M, c.Tile[0], c.N, c.Tile[1], c.Batch)
}

func (c *Call) stepsPerTile() string { return fmt.Sprintf("max(ceilDiv(%s, %d), 1)", c.K, c.DepthU) }

// Workgroups is the size of the grid.
func (c *Call) Workgroups() string {
	if c.StreamK {
		return fmt.Sprintf("choose(%s == 0, 0, %s)", c.Tiles(), c.Grid)
	}
	return fmt.Sprintf("%s * %d", c.Tiles(), c.Slices)
}

// Arguments lists the header and the record, by offset.
func (c *Call) Arguments() []launch.Argument {
	var all []launch.Argument
	// pack takes names and values in turn, for adjacent arguments of one type.
	pack := func(offset int, t launch.Type, pairs ...string) {
		for pair := range slices.Chunk(pairs, 2) {
			if pair[1] != "" {
				all = append(all, launch.Argument{Name: pair[0], Type: t, Offset: offset, Value: launch.Expression(pair[1])})
			}
			offset += t.Size()
		}
	}
	set := func(a abi.Argument, t launch.Type, pairs ...string) {
		if field := c.Record.Fields[a]; field.Bytes > 0 {
			pack(c.Header.Bytes+field.Offset, t, pairs...)
		}
	}
	matrix := func(pointer, strides abi.Argument, t launch.Type, name string, m Matrix) {
		set(pointer, t, name, m.Pointer)
		set(strides, launch.U32, "ld"+name, m.Leading, "stride"+strings.ToUpper(name), m.Stride)
	}
	pack(0, launch.U32, "gemmCount", "1", "tuning", fmt.Sprint(c.Tuning), "tileOrder", c.Order, "workgroups", c.Workgroups())
	set(abi.ArgSizes, launch.U32, "m", c.M, "n", c.N, "batch", c.Batch, "k", c.K)
	matrix(abi.ArgA, abi.ArgStridesA, launch.ConstPointer, "a", c.A)
	matrix(abi.ArgB, abi.ArgStridesB, launch.ConstPointer, "b", c.B)
	matrix(abi.ArgC, abi.ArgStridesC, launch.ConstPointer, "c", c.C)
	matrix(abi.ArgD, abi.ArgStridesD, launch.Pointer, "d", c.D)
	set(abi.ArgAlpha, c.Scalar, "alpha", c.Alpha, "alphaImag", c.AlphaImag)
	set(abi.ArgBeta, c.Scalar, "beta", c.Beta, "betaImag", c.BetaImag)
	if c.StreamK {
		tiles, steps := c.Tiles(), c.stepsPerTile()
		// Modes 2 and 3 stream what is left over after whole rounds of the grid, and one round more, so that no share is tiny.
		streamed := fmt.Sprintf("min(%[1]s, %[2]s + %[1]s %% %[2]s)", tiles, c.Grid)
		share := fmt.Sprintf("%s * %s / %s", streamed, steps, c.Grid)
		if c.StreamMode == 1 {
			share = fmt.Sprintf("ceilDiv(%s * %s, %s)", tiles, steps, c.Grid)
		}
		set(abi.ArgStreamWorkspace, launch.Pointer, "workspace", c.Workspace)
		set(abi.ArgStreamFlags, launch.Pointer, "flags", c.Flags)
		set(abi.ArgStepsPerTile, launch.U32, "stepsPerTile", steps)
		set(abi.ArgTotalSteps, launch.U32, "totalSteps", tiles+" * "+steps)
		set(abi.ArgStepsPerWorkgroup, launch.U32, "stepsPerWorkgroup", share)
		set(abi.ArgStreamGrid, launch.U32, "grid", c.Grid)
		set(abi.ArgStreamTiles, launch.U32, "streamedTiles", streamed)
	}
	slices.SortFunc(all, func(x, y launch.Argument) int { return x.Offset - y.Offset })
	return all
}

// Predicates keep the call within the kernel's 32-bit quantities.
func (c *Call) Predicates() []launch.Predicate {
	values := map[bounds.Quantity]string{
		bounds.M: c.M, bounds.N: c.N, bounds.K: c.K, bounds.Batch: c.Batch, bounds.Elements: c.M + " * " + c.N + " * " + c.Batch,
		bounds.LeadingA: c.A.Leading, bounds.LeadingB: c.B.Leading, bounds.LeadingC: c.C.Leading, bounds.LeadingD: c.D.Leading,
		bounds.Workgroups: c.Workgroups(), bounds.Slices: fmt.Sprint(c.Slices), bounds.Steps: c.Tiles() + " * " + c.stepsPerTile(), bounds.Peers: c.Grid,
	}
	var all []launch.Predicate
	for _, b := range c.Bounds() {
		if !b.IfSplit || c.Slices > 1 {
			all = append(all, limit(values[b.Quantity], b))
		}
	}
	return all
}

// limit keeps an expression within a bound.
func limit(value string, b bounds.Bound) launch.Predicate {
	what := string(b.Quantity)
	if token.IsIdentifier(value) || b.Lines > 0 {
		what = value
	}
	return Require(fmt.Sprintf("%s <= %d", value, b.Max), "%s must be at most %d, for the kernel's 32-bit arithmetic", what, b.Max)
}

// Require makes a predicate, whose reason is formatted.
func Require(holds, reason string, args ...any) launch.Predicate {
	return launch.Predicate{Holds: launch.Expression(holds), Reason: fmt.Sprintf(reason, args...)}
}
