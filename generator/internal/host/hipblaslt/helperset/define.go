// Package helperset says which helper kernels hipBLASLt asks for, how it spells their names, and what it passes them.
package helperset

import (
	"strings"
	"sync"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

// SliceCap is the greatest n in a conversion kernel's _PostGSU<n>, which catalogs give as globalSplitUPGR.
const SliceCap = 16

type definition struct {
	layout *abi.Layout
	helper helper.Helper
}

// definitions holds a *helper.Kernel for each definition, since thousands of solutions share each.
var definitions sync.Map

// define gives a helper its names and arguments. Equal helpers get the same pointer.
func define(layout *abi.Layout, h helper.Helper) *helper.Kernel {
	if k, ok := definitions.Load(definition{layout, h}); ok {
		return k.(*helper.Kernel)
	}
	k := &helper.Kernel{Helper: h}
	switch h.Family {
	case helper.ActivationEnum: // it serves both sets of activations, as its name gives neither
		k.Name = "Tensile" + when(h.Gradient, "Gradient") + "ActivationEnum_" + h.ActivationType.Letter()
		k.Activations = numberActivations(layout, h, logic.ActivationAll)
	case helper.ActivationFunction:
		k.Name = "Tensile" + when(h.Gradient, "Gradient") + "Activation" + when(h.NoGuard, "NG") +
			"_" + h.ActivationType.Letter() + "_" + strings.ToUpper(h.Activation[:1]) + h.Activation[1:]
		k.Activations, k.Headers = numberActivations(layout, h, h.Activation), []*helper.Kernel{define(layout, enumOf(h))}
	case helper.Reduction:
		defineReduction(k)
	case helper.Conversion:
		if defineConversion(k); h.Activation != "" {
			k.Headers = []*helper.Kernel{define(layout, enumOf(h)), define(layout, functionOf(h))}
		}
	case helper.BetaOnly:
		defineBetaOnly(k)
	}
	stored, _ := definitions.LoadOrStore(definition{layout, h}, k)
	return stored.(*helper.Kernel)
}

func defineAll(layout *abi.Layout, helpers []helper.Helper) []*helper.Kernel {
	kernels := make([]*helper.Kernel, len(helpers))
	for i, h := range helpers {
		kernels[i] = define(layout, h)
	}
	return kernels
}

func functionOf(h helper.Helper) helper.Helper {
	return helper.Helper{Family: helper.ActivationFunction, Gradient: h.Gradient, Activation: h.Activation, ActivationType: h.ActivationType, NoGuard: h.NoGuard}
}

func enumOf(h helper.Helper) helper.Helper {
	return helper.Helper{Family: helper.ActivationEnum, Gradient: h.Gradient, ActivationType: h.ActivationType}
}

func numberActivations(layout *abi.Layout, h helper.Helper, set string) map[abi.Activation]int {
	numbers := map[abi.Activation]int{}
	for _, a := range layout.Activations(&logic.ProblemType{Gradient: h.Gradient, ActivationType: set, ActivationComputeDataType: h.ActivationType}) {
		numbers[a] = layout.ActivationNumbers[a]
	}
	return numbers
}

// arguments lists the words of each run in turn.
func arguments(runs ...string) (all []helper.Argument) {
	for name := range strings.FieldsSeq(strings.Join(runs, " ")) {
		all = append(all, helper.Argument(name))
	}
	return all
}

func scaleArguments(h helper.Helper) string {
	return when(h.ScaleAB != "", "scaleA scaleB ") + when(h.ScaleCD, "scaleC scaleD ") + when(h.AlphaVector != helper.Absent, "alphaVector")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

var axisSuffixes = [...]string{helper.AlongN: "_FDN", helper.AlongEither: "_FDMN"}

// batchSuffix marks grouped and pointer-array kernels.
func batchSuffix(h helper.Helper) string {
	if h.Grouped {
		return "_GG"
	}
	return when(h.PointerArrays, "_GB")
}
