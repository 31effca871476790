package rocblas

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
)

// Helpers implements host.Contract.
func (Host) Helpers(e *host.Entry) []*helper.Kernel {
	switch p := e.Problem; {
	case e.Solution.StreamK != 0:
		return []*helper.Kernel{helper.FlagClearer}
	case e.Slices == 1:
		return nil
	case hasTunedConversions(p):
		return []*helper.Kernel{conversion(p, 1), conversion(p, 2)}
	default:
		return []*helper.Kernel{conversion(p, 1)}
	}
}

// hasTunedConversions reports whether the host names the slices, a width and a number of threads in a conversion kernel's name.
func hasTunedConversions(p *logic.ProblemType) bool {
	return p.ComputeDataType == logic.Float || p.ComputeDataType == logic.Double
}

// conversion has one body under every name that the host may use. It reads the number of slices from its
// arguments, and where the host launches several threads for an element, the spare ones end at once.
func conversion(p *logic.ProblemType, width int) *helper.Kernel {
	stem, offsets, wide := "Cijk_"+p.DestDataType.Letter(), "", ""
	if !p.StridedBatched {
		stem, offsets = stem+"_GB", "dOffset cOffset"
	}
	if width > 1 {
		wide = fmt.Sprint("_VW", width)
	}
	k := &helper.Kernel{Name: stem + "_PostGSU" + wide, Group: stem, Helper: helper.Helper{
		Family: helper.Conversion, Accumulator: p.ComputeDataType, Compute: p.ComputeDataType, Dest: p.DestDataType,
		PointerArrays: !p.StridedBatched, Width: width,
	}}
	for name := range strings.FieldsSeq("d workspace c " + offsets + " alpha beta dLeading dStride workspaceLeading workspaceStride cLeading cStride m n batches slices") {
		k.Arguments = append(k.Arguments, helper.Argument(name))
	}
	if !hasTunedConversions(p) {
		k.Symbols = []string{k.Name}
		return k
	}
	const unrolled = 16
	for n := 1; n <= unrolled; n++ {
		k.Symbols = append(k.Symbols, fmt.Sprintf("%s_PostGSU%d%s", stem, n, wide), fmt.Sprintf("%s_PostGSU%d_mod%d%s", stem, n, unrolled, wide))
	}
	for _, threads := range []int{2, 4} {
		k.Symbols = append(k.Symbols, fmt.Sprintf("%s_PostGSU%d_mod%[2]d%s_R%d", stem, unrolled*threads, wide, threads))
	}
	return k
}
