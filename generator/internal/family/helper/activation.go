package helper

import (
	"strings"

	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/logic"
)

func activationFunction(p *logic.ProblemType) Helper {
	return Helper{
		Family:         ActivationFunction,
		Gradient:       p.Gradient,
		Activation:     p.ActivationType,
		ActivationType: p.ActivationComputeDataType,
		NoGuard:        p.ActivationNoGuard,
	}
}

func (h Helper) function() Helper {
	return Helper{Family: ActivationFunction, Gradient: h.Gradient, Activation: h.Activation, ActivationType: h.ActivationType, NoGuard: h.NoGuard}
}

func (h Helper) enum() Helper {
	return Helper{Family: ActivationEnum, Gradient: h.Gradient, ActivationType: h.ActivationType}
}

// headers lists what a kernel's text refers to.
func (h Helper) headers() []Helper {
	if h.Activation == "" {
		return nil
	}
	return []Helper{h.enum(), h.function()}
}

func enumName(h Helper) string {
	return "Tensile" + when(h.Gradient, "Gradient") + "ActivationEnum_" + h.ActivationType.Letter()
}

func functionName(h Helper) string {
	return "Tensile" + when(h.Gradient, "Gradient") + "Activation" + when(h.NoGuard, "NG") +
		"_" + h.ActivationType.Letter() + "_" + strings.ToUpper(h.Activation[:1]) + h.Activation[1:]
}

func (h Helper) activations(set string) []hostabi.Activation {
	return hostabi.Activations(&logic.ProblemType{Gradient: h.Gradient, ActivationType: set, ActivationComputeDataType: h.ActivationType})
}

// Enum is the type of the activation number.
func (v view) Enum() string { return v.enum().Name() }

// Function is the name of the activation function.
func (v view) Function() string { return v.function().Name() }

// ActivationMath is the type in which the activation is worked out.
func (v view) ActivationMath() logic.DataType { return arithmetic(v.ActivationType) }

// Members lists the enum's members. They serve both sets of activations, as its name gives neither.
func (v view) Members() []hostabi.Activation { return v.activations(logic.ActivationAll) }

// Cases maps the activations that the function implements, except None, to their values.
func (v view) Cases() map[hostabi.Activation]string {
	cases := map[hostabi.Activation]string{}
	for _, activation := range v.activations(v.Activation)[1:] {
		cases[activation] = formulas[activation]
	}
	return cases
}

// GELU's (1 + tanh(u)) / 2 is sigmoid(2u), which loses nothing to cancellation.
const geluWeight = "sigmoid<N>(1.595769122f * x * (1 + 0.044715f * x * x))"

var formulas = map[hostabi.Activation]string{
	hostabi.Abs:         "return __builtin_elementwise_abs(x);",
	hostabi.Clippedrelu: "return x > p ? __builtin_elementwise_min(x, q) : V(0);",
	hostabi.Gelu:        "return x * " + geluWeight + ";",
	hostabi.Leakyrelu:   "return x > 0 ? x : p * x;",
	hostabi.Relu:        "return __builtin_elementwise_max(x, V(0));",
	hostabi.Sigmoid:     "return sigmoid<N>(x);",
	hostabi.Tanh:        "return q * (2 * sigmoid<N>(2 * p * x) - 1);",
	hostabi.Dgelu:       "{ V s = " + geluWeight + "; return s + x * s * (1 - s) * (1.595769122f + 0.2140644488f * x * x); }",
	hostabi.Geluscaling: "return p * x * " + geluWeight + ";",
	hostabi.Silu:        "return x * sigmoid<N>(x);",
	hostabi.Swish:       "return x * sigmoid<N>(p * x);",
	hostabi.Clamp:       "return __builtin_elementwise_max(p, __builtin_elementwise_min(x, q));",
}

var enumTemplate = hip.Template("enum", `enum class {{.Name}} : u32 {
{{- range .Members}}
  {{.}} = {{printf "%d" .}},
{{- end}}
};
`)

var functionTemplate = hip.Template("function", `template <int N, class V = Vec<{{type .ActivationMath}}, N>>
DEVICE V {{.Name}}({{.Enum}} which, V x, V p, V q) {
  switch (which) {
{{- range $activation, $formula := .Cases}}
  case {{$.Enum}}::{{$activation}}: {{$formula}}
{{- end}}
  default: return {{if .Gradient}}V(1){{else}}x{{end}};
  }
}
`)

func enumText(h Helper) (string, error)     { return hip.Expand(enumTemplate, h.view()) }
func functionText(h Helper) (string, error) { return hip.Expand(functionTemplate, h.view()) }

// ActivationArgument is the type in which the host passes the activation's arguments.
func (v view) ActivationArgument() logic.DataType {
	if v.ActivationType == logic.BFloat16 {
		return logic.Float
	}
	return v.ActivationType
}
