package helper

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/logic"
)

// Enum is the type of the activation number.
func (v view) Enum() string { return v.Headers[0].Name }

// Function is the name of the activation function.
func (v view) Function() string { return v.Headers[1].Name }

// ActivationMath is the type in which the activation is worked out.
func (v view) ActivationMath() logic.DataType { return arithmetic(v.ActivationType) }

// Formula is the statement that gives an activation's value. None has none.
func (view) Formula(a abi.Activation) string { return formulas[a] }

// GELU's (1 + tanh(u)) / 2 is sigmoid(2u), which loses nothing to cancellation.
const geluWeight = "sigmoid<N>(1.595769122f * x * (1 + 0.044715f * x * x))"

var formulas = map[abi.Activation]string{
	abi.Abs:         "return __builtin_elementwise_abs(x);",
	abi.Clippedrelu: "return x > p ? __builtin_elementwise_min(x, q) : V(0);",
	abi.Gelu:        "return x * " + geluWeight + ";",
	abi.Leakyrelu:   "return x > 0 ? x : p * x;",
	abi.Relu:        "return __builtin_elementwise_max(x, V(0));",
	abi.Sigmoid:     "return sigmoid<N>(x);",
	abi.Tanh:        "return q * (2 * sigmoid<N>(2 * p * x) - 1);",
	abi.Dgelu:       "{ V s = " + geluWeight + "; return s + x * s * (1 - s) * (1.595769122f + 0.2140644488f * x * x); }",
	abi.Geluscaling: "return p * x * " + geluWeight + ";",
	abi.Silu:        "return x * sigmoid<N>(x);",
	abi.Swish:       "return x * sigmoid<N>(p * x);",
	abi.Clamp:       "return __builtin_elementwise_max(p, __builtin_elementwise_min(x, q));",
}
