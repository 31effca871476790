package manifestcheck

import (
	"math"
	"math/rand/v2"

	"rules_rocm/launch"
)

// DLRMProblem fills the tensors of a DLRM solution for b samples of m rows of k values, as docs/dlrm.md defines them.
func (l *Library) DLRMProblem(s launch.Solution, m, k, b int, random *rand.Rand) (*Problem, error) {
	outputs := k + m*(m-1)/2
	p, err := l.newProblem(s.Name, map[string]int{"m": m, "k": k, "b": b, "outputs": outputs}, Uniform, random)
	if err != nil {
		return nil, err
	}
	add := func(name string, sizes ...string) *Tensor {
		p.addTensor(name, Declaration{Type: Word(s.Properties["type"]), Sizes: append(sizes, "b")})
		return p.Tensors[name]
	}
	d := interaction{m: m, k: k, b: b, outputs: outputs, input: add("input", "k", "m")}
	if s.Properties["direction"] == "forward" {
		output := add("output", "outputs")
		p.steps = []step{{[]string{"output"}, func() error { d.forward(output); return nil }}}
	} else {
		upstream, grad, bottom := add("upstreamGrad", "outputs"), add("grad", "k", "m"), add("bottomMlpGrad", "k")
		p.steps = []step{{[]string{"grad", "bottomMlpGrad"}, func() error { d.backward(upstream, grad, bottom); return nil }}}
	}
	// A tolerance could hide an element that no kernel wrote.
	for _, name := range p.steps[0].stores {
		for offset := range p.Tensors[name].expected {
			p.Tensors[name].Set(offset, math.NaN())
		}
	}
	return p, p.addScratch()
}

type interaction struct {
	m, k, b, outputs int
	input            *Tensor
}

func (d interaction) x(sample, row, column int) Value {
	return d.input.expected[(sample*d.m+row)*d.k+column]
}

// pair is the place among the outputs of two different rows' dot product.
func (d interaction) pair(sample, i, j int) int {
	i, j = max(i, j), min(i, j)
	return sample*d.outputs + d.k + i*(i-1)/2 + j
}

func (d interaction) rounded(sum dotProduct) Value {
	return sum.in(Format("", "f32")).mapped(d.input.Format.Round)
}

func (d interaction) forward(output *Tensor) {
	for sample := range d.b {
		copy(output.expected[sample*d.outputs:][:d.k], d.input.expected[sample*d.m*d.k:])
		for i := range d.m {
			for j := range i {
				var sum dotProduct
				for c := range d.k {
					sum.add(d.x(sample, i, c), d.x(sample, j, c))
				}
				output.expected[d.pair(sample, i, j)] = d.rounded(sum)
			}
		}
	}
}

func (d interaction) backward(upstream, grad, bottom *Tensor) {
	for sample := range d.b {
		copy(bottom.expected[sample*d.k:][:d.k], upstream.expected[sample*d.outputs:])
		for i := range d.m {
			for c := range d.k {
				var sum dotProduct
				for j := range d.m {
					if j != i {
						sum.add(upstream.expected[d.pair(sample, i, j)], d.x(sample, j, c))
					}
				}
				grad.expected[(sample*d.m+i)*d.k+c] = d.rounded(sum)
			}
		}
	}
}
