package helper

import (
	_ "embed"
	"fmt"

	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/logic"
)

// reductions gives the kernels that sum the rows of D into a bias gradient, one for each bias type.
func reductions(p *logic.ProblemType) []Helper {
	if !p.Gradient || p.UseBias == 0 {
		return nil
	}
	var list []Helper
	for _, t := range p.BiasDataTypeList {
		list = append(list, Helper{Family: Reduction, Compute: p.ComputeDataType, BiasType: t})
	}
	return list
}

// A reductionShape is a workgroup: Rows x Columns of its threads work, and each takes Width rows.
type reductionShape struct {
	Symbol                        string
	Threads, Rows, Columns, Width int
}

// Shapes lists every workgroup that the host can choose: one column, or any even number up to 32.
func (v view) Shapes() []reductionShape {
	var shapes []reductionShape
	add := func(threads, columns, width int) {
		rows := threads / columns
		symbol := fmt.Sprintf("%s_MT%dx%d_VW%d_Reduction", reductionPrefix(v.Helper), rows, columns, width)
		shapes = append(shapes, reductionShape{symbol, threads, rows, columns, width})
	}
	add(256, 1, 1)
	for columns := 2; columns <= 32; columns += 2 {
		add(256, columns, 1)
	}
	add(1024, 32, 4)
	return shapes
}

func reductionPrefix(h Helper) string { return "Dijk_" + h.BiasType.Letter() + h.Compute.Letter() }

func reductionName(h Helper) string { return reductionPrefix(h) + "_Reduction" }

func reductionSymbols(h Helper) []string {
	var symbols []string
	for _, shape := range h.view().Shapes() {
		symbols = append(symbols, shape.Symbol)
	}
	return symbols
}

//go:embed reduction.hip.tmpl
var reductionSource string

var reductionTemplate = hip.Template("reduction", reductionSource)

func reductionText(h Helper) (string, error) { return hip.Expand(reductionTemplate, h.view()) }
