package abi

// Activation names a function that a launch can choose. Its number is the Layout's.
type Activation string

// The activation functions.
const (
	None        Activation = "None"
	Abs         Activation = "Abs"
	Clippedrelu Activation = "Clippedrelu"
	Gelu        Activation = "Gelu"
	Leakyrelu   Activation = "Leakyrelu"
	Relu        Activation = "Relu"
	Sigmoid     Activation = "Sigmoid"
	Tanh        Activation = "Tanh"
	Dgelu       Activation = "Dgelu"
	Geluscaling Activation = "Geluscaling"
	Silu        Activation = "Silu"
	Swish       Activation = "Swish"
	Clamp       Activation = "Clamp"
)

func (a Activation) String() string { return string(a) }
