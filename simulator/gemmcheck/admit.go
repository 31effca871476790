package gemmcheck

import (
	"fmt"
	"slices"

	"rules_rocm/simulator/gemmcheck/internal/host"
)

// maxGrowth is how many steps a case may take towards a size that is admitted.
const maxGrowth = 1 << 16

// admit takes the case's sizes to the nearest that the solution's predicates let through.
// It returns each predicate that excluded a smaller size, with that size.
func (c *Case) admit(computeUnits int) (exclusions []string, err error) {
	c.sizes = slices.Clone(c.sizes)
	var seen []string
	for range maxGrowth {
		refusal, i, err := c.solution.Refusal(c.call(computeUnits))
		if refusal == nil {
			c.chooseStreamKGrid()
			return exclusions, err
		}
		size := &c.sizes[i]
		if !slices.Contains(seen, refusal.Type) {
			seen = append(seen, refusal.Type)
			exclusions = append(exclusions, fmt.Sprintf("%v excludes M=%d N=%d K=%d", refusal, size.M, size.N, size.K))
		}
		if !c.yield(refusal, size) {
			return exclusions, fmt.Errorf("predicate %v refuses a problem of the solution's own type", refusal)
		}
	}
	return exclusions, fmt.Errorf("the predicates %v admit no size near the case's", seen)
}

// yield takes the case, or one size of it, a step towards what a predicate wants, and reports whether it could.
func (c *Case) yield(refusal *host.Predicate, size *host.Size) bool {
	if c.alpha == 0 && c.solution.Release().DropsSum && refusal.IsAboutK() {
		c.alpha = 1
		return true
	}
	switch refusal.Type {
	case "Free0SizeMultiple", "LeadingFree0SizesGreaterOrEqual":
		size.M++
	case "Free1SizeMultiple", "LeadingFree1SizesGreaterOrEqual":
		size.N++
	case "BoundSizeMultiple", "GlobalSplitUCheckMinK", "MaxProblemSizeGreaterThan":
		size.K++
	case "BatchSizeMultiple":
		size.Batch++
	case "BatchSizeEqual":
		size.Batch = refusal.Values[0].(int)
	case "SizeMultiple", "SizeGreaterThan":
		*size.Dimension(refusal.Index)++
	case "SizeLessThan": // Half leaves room to grow to a multiple.
		*size.Dimension(refusal.Index) = refusal.Values[0].(int) / 2
		return *size.Dimension(refusal.Index) > 0
	case "SizeEqual":
		*size.Dimension(refusal.Index) = refusal.Values[0].(int)
	case "SizeInRange":
		n, least := size.Dimension(refusal.Index), refusal.Values[0].(int)
		if *n >= least {
			return false
		}
		*n = least
	case "BetaZero":
		c.beta = 0
	case "BetaOne":
		c.beta, c.phase = 1, 0
	case "AlphaValue":
		c.alpha, c.phase, size.K = refusal.Unit(), 0, max(1, size.K)
	case "BetaValue":
		c.beta, c.phase = refusal.Unit(), 0
	case "WorkgroupMappingXCCCheck": // A small device's compute units may not divide among the dies that the case chose.
		if c.settings.XCC == c.solution.Mapping.XCC && c.settings.XCCGroup == c.solution.Mapping.XCCGroup || c.settings.XCC <= 1 {
			return false
		}
		c.settings.XCC /= 2
	case "CEqualsD":
		c.inPlace = true
	case "LDCEqualsLDD", "CDStridesEqual":
		c.padded, c.farBatches = false, false
	default:
		return false
	}
	return true
}

func (c *Case) chooseStreamKGrid() {
	switch size := c.sizes[0]; {
	case c.solution.Mapping.StreamK == 0 || c.streamKGrid > 0:
	case size.K <= c.solution.Mapping.DepthU:
		c.streamKGrid = c.solution.Tiles(size)
	default:
		c.streamKGrid = c.solution.Tiles(size) + 1
	}
}
