package host

import (
	"fmt"
	"math"
)

// A Launch is one kernel launch.
type Launch struct {
	Kernel     string
	Workgroups [3]int
	Threads    int
	Args       []byte
	// A helper's workgroup takes so many elements of D, or so many rows. Both are 0 for the GEMM kernel.
	elements, rows int
}

// Grid returns the launch's size in work-items. The host passes each dimension in 32 bits, so a
// larger one is an error: the workgroups beyond what is left of it would never run.
func (l *Launch) Grid() ([3]int, error) {
	grid := l.Workgroups
	grid[0] *= l.Threads
	for _, items := range grid {
		if items > math.MaxUint32 {
			return grid, fmt.Errorf("the host cuts the grid of %s to 32 bits, from %d work-items to %d", l.Kernel, items, uint32(items))
		}
	}
	return grid, nil
}

// A Plan is all that the host does for a call.
type Plan struct {
	// Upload is copied to the start of the workspace before the launches.
	Upload   []byte
	Launches []Launch
}

// Plan returns the launches for a call.
func (s *Solution) Plan(c *Call) Plan { return s.Release().launcher.plan(s, c) }

// A launcher is the part of a host that turns a call into launches.
type launcher interface {
	plan(*Solution, *Call) Plan
	workspaceSize(*Solution, *Call) int
	usesSynchronizer(*Solution) bool
}

func (s *Solution) threads() int {
	return s.Mapping.WorkGroup[0] * s.Mapping.WorkGroup[1] * s.Mapping.WorkGroup[2]
}

// passedAlpha returns the value that kernels receive, which is 0 when there is nothing to sum.
func (g *GEMM) passedAlpha() complex128 {
	if g.K == 0 {
		return 0
	}
	return g.ComplexAlpha()
}

func (s *Solution) stepsPerTile(size Size) int { return max(1, ceilDiv(size.K, s.Mapping.DepthU)) }

// streamedTiles returns how many tiles the workgroups share by steps, in Stream-K modes 2 and 3.
func streamedTiles(tiles, grid int) int {
	if tiles%grid == 0 {
		return grid
	}
	return min(tiles, grid+tiles%grid)
}

// UsesSynchronizer reports whether the solution's kernel has a use for the synchronizer.
func (s *Solution) UsesSynchronizer() bool { return s.Release().launcher.usesSynchronizer(s) }

// WorkspaceSize returns the bytes of workspace that the host asks its caller for.
func (s *Solution) WorkspaceSize(c *Call) int { return s.Release().launcher.workspaceSize(s, c) }

func (s *Solution) passesPartialTiles() bool {
	return s.Mapping.StreamK > 0 && s.Mapping.StreamKAtomic == 0
}
