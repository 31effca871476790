package helperset

import (
	"fmt"

	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

// reductions gives the kernels that sum the rows of D into a bias gradient, one for each bias type.
func reductions(p *logic.ProblemType) []helper.Helper {
	if !p.Gradient || p.UseBias == 0 {
		return nil
	}
	var list []helper.Helper
	for _, t := range p.BiasDataTypeList {
		list = append(list, helper.Helper{Family: helper.Reduction, Compute: p.ComputeDataType, BiasType: t})
	}
	return list
}

// defineReduction gives every workgroup that the host can choose: one column, or any even number up to 32.
func defineReduction(k *helper.Kernel) {
	prefix := "Dijk_" + k.BiasType.Letter() + k.Compute.Letter()
	k.Name, k.Arguments = prefix+"_Reduction", arguments("matrix bias m n leading")
	add := func(threads, columns, width int) {
		k.Shapes = append(k.Shapes, helper.Shape{Threads: threads, Rows: threads / columns, Columns: columns, Width: width})
		k.Symbols = append(k.Symbols, fmt.Sprintf("%s_MT%dx%d_VW%d_Reduction", prefix, threads/columns, columns, width))
	}
	add(256, 1, 1)
	for columns := 2; columns <= 32; columns += 2 {
		add(256, columns, 1)
	}
	add(1024, 32, 4)
}
