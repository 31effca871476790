package library

import (
	"fmt"
	"math"

	"rules_rocm/generator/internal/logic"
)

// Conditions are what a solution asks of a call's size and workspace.
type Conditions struct {
	Tile         [3]int `json:"tile"`         // M, N and DepthU
	SizeMultiple [3]int `json:"sizeMultiple"` // of M, N and K
	LeastSize    [2]int `json:"leastSize,omitzero"`
	GlobalSplitU int    `json:"globalSplitU"`
	SumBytes     int    `json:"sumBytes,omitempty"` // of a partial sum in the workspace
}

// LeastKPerSlice is the least K that hosts give each workgroup of a split.
const LeastKPerSlice = 32

// IsPicky reports whether the solution refuses some small or ragged sizes.
func (c *Conditions) IsPicky() bool { return c.GlobalSplitU > 1 || c.SizeMultiple != [3]int{1, 1, 1} }

// Workspace is the bytes that a split K needs. Stream-K can do without any.
func (c *Conditions) Workspace(size logic.Size) float64 {
	if c.GlobalSplitU <= 1 {
		return 0
	}
	whole := func(axis int) float64 {
		return math.Ceil(float64(size[axis])/float64(c.Tile[axis])) * float64(c.Tile[axis])
	}
	return whole(0) * whole(1) * float64(size[2]) * float64(c.GlobalSplitU*c.SumBytes)
}

// Takes reports whether the solution serves a size with some bytes of workspace.
func (c *Conditions) Takes(size logic.Size, workspace int) bool {
	return c.unmet(size, workspace).format == ""
}

// Refusal says why it does not, or is empty.
func (c *Conditions) Refusal(size logic.Size, workspace int) string {
	if u := c.unmet(size, workspace); u.format != "" {
		return fmt.Sprintf(u.format, u.subject, u.number)
	}
	return ""
}

// unmet is a refusal whose text is not formatted yet, since Takes is called millions of times.
type unmet struct {
	format, subject string
	number          int
}

func (c *Conditions) unmet(size logic.Size, workspace int) unmet {
	least := [3]int{c.LeastSize[0], c.LeastSize[1]}
	if c.GlobalSplitU > 1 {
		least[2] = LeastKPerSlice * c.GlobalSplitU
	}
	for i, extent := range [3]int{size[0], size[1], size[3]} {
		if name := "MNK"[i : i+1]; c.SizeMultiple[i] > 1 && extent%c.SizeMultiple[i] != 0 {
			return unmet{"%s must be a multiple of %d", name, c.SizeMultiple[i]}
		} else if least[i] > 1 && extent < least[i] {
			return unmet{"%s must be %d or more", name, least[i]}
		}
	}
	if need := c.Workspace(size); need > float64(workspace) {
		return unmet{"%s needs %d bytes of workspace", "its split of K", int(min(need, math.MaxInt/2))}
	}
	return unmet{}
}
