package hostabi

import "rules_rocm/generator/internal/logic"

// Activation is the number that selects an activation function at launch.
type Activation int

// The activation functions.
const (
	None Activation = iota
	Abs
	Clippedrelu
	Gelu
	Leakyrelu
	Relu
	Sigmoid
	Tanh
	Dgelu
	Geluscaling
	Silu
	Swish
	Clamp
)

var activationNames = [...]string{
	"None", "Abs", "Clippedrelu", "Gelu", "Leakyrelu", "Relu", "Sigmoid", "Tanh", "Dgelu", "Geluscaling", "Silu", "Swish", "Clamp",
}

// String is the name used in catalogs.
func (a Activation) String() string { return activationNames[a] }

// Activations lists, in numeric order, what the kernels of p implement and its catalog entries offer.
func Activations(p *logic.ProblemType) []Activation {
	all := p.ActivationType == logic.ActivationAll
	piecewiseOnly := p.ActivationComputeDataType.IsInteger() || p.ActivationComputeDataType == logic.Double
	switch {
	case !p.HasActivation():
		return nil
	case p.Gradient:
		return []Activation{None, Dgelu}
	case piecewiseOnly && all:
		return []Activation{None, Abs, Clippedrelu, Leakyrelu, Relu, Clamp}
	case piecewiseOnly:
		return []Activation{None, Relu, Clamp}
	case all:
		return []Activation{None, Abs, Clippedrelu, Gelu, Leakyrelu, Relu, Sigmoid, Tanh, Geluscaling, Silu, Swish, Clamp}
	}
	return []Activation{None, Gelu, Relu, Silu, Clamp}
}

// ActivationArguments is how many arguments precede the activation number.
const ActivationArguments = 2
