package helperset_test

import (
	"fmt"
	"testing"

	"rules_rocm/generator/internal/abi"
)

// Each number of columns below 32 has its own workgroup shape, or shares one with the number before it.
func TestReduction(t *testing.T) {
	p := problem(b16, b16, options{Gradient: true, UseBias: 1, BiasDataTypeList: types(b16, f32)})
	b := newBench(t, build(t, needed(&p, unsplit, abi.AccumulateSingleKernel)))
	lengths := []int{100, 8192}
	for n := 1; n <= 33; n++ {
		lengths = append(lengths, n)
	}
	for _, n := range lengths {
		threads, columns, width := 256, max(1, min(n, 32)/2*2), 1
		if n >= 8192 {
			threads, width = 1024, 4
		}
		rows := threads / columns
		m, biasType := rows*width+3, p.BiasDataTypeList[n%2]
		matrix, bias := b.tensor(f32, 1, m, n, 1, 0), b.tensor(biasType, 1, m, 1, 1, 1)
		var args packer
		args.pointers(matrix, bias)
		args.words(m, n, m)
		symbol := fmt.Sprintf("Dijk_%sS_MT%dx%d_VW%d_Reduction", format(biasType).Letter, rows, columns, width)
		b.launch(symbol, 2, threads, args)
		for i := range m {
			sum := 0.0
			for j := range n {
				sum += matrix.at(i, j, 0, 0)
			}
			bias.expect(i, 0, 0, sum, 4*float64(n)*format(f32).Unit())
		}
		b.verify(symbol, bias)
	}
}
