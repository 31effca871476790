// Package helper names and writes the HIP that accompanies GEMM kernels: conversion, beta-only and
// reduction kernels, and the activation headers that they use.
package helper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/logic"
)

// Family is a kind of helper.
type Family string

// The families.
const (
	ActivationEnum     Family = "activationEnum"
	ActivationFunction Family = "activationFunction"
	Reduction          Family = "reduction"
	Conversion         Family = "conversion"
	BetaOnly           Family = "betaOnly"
	StreamFlags        Family = "streamFlags"
)

// A family's members are spelt and written by these functions.
type family struct {
	rank    int // headers come before the kernels that use them
	name    func(Helper) string
	symbols func(Helper) []string
	text    func(Helper) (string, error)
}

func (h Helper) family() family {
	switch h.Family {
	case ActivationEnum:
		return family{0, enumName, noSymbols, enumText}
	case ActivationFunction:
		return family{1, functionName, noSymbols, functionText}
	case Reduction:
		return family{2, reductionName, reductionSymbols, reductionText}
	case Conversion:
		return family{3, conversionName, conversionSymbols, conversionText}
	case StreamFlags:
		return family{5, flagsName, flagsSymbols, flagsText}
	}
	return family{4, betaOnlyName, betaOnlySymbols, betaOnlyText}
}

func noSymbols(Helper) []string { return nil }

// Helper is a named piece of HIP. Its name, symbols and text all follow from its value.
// A field that does not shape them is left zero, so that solutions share helpers.
type Helper struct {
	Family Family

	Accumulator logic.DataType `json:",omitzero"` // of the workspace
	Compute     logic.DataType `json:",omitzero"` // of alpha, beta and the scales
	Dest        logic.DataType `json:",omitzero"` // of C and D

	Grouped       bool `json:",omitzero"`
	PointerArrays bool `json:",omitzero"` // C, D, E and the bias are arrays of pointers, one for each batch

	Bias        Axis           `json:",omitzero"` // of a bias that is added
	BiasSource  string         `json:",omitzero"` // "A", "B" or "D", of a bias gradient
	BiasType    logic.DataType `json:",omitzero"`
	BiasPointer bool           `json:",omitzero"` // the arguments hold a bias pointer and stride
	FactorDim   bool           `json:",omitzero"` // the arguments hold the axis that AlongEither means

	AlphaVector Axis   `json:",omitzero"`
	ScaleAB     string `json:",omitzero"`
	ScaleCD     bool   `json:",omitzero"`

	UseE     bool           `json:",omitzero"`
	EType    logic.DataType `json:",omitzero"`
	Gradient bool           `json:",omitzero"` // E is read, and the activation is a derivative

	Activation     string         `json:",omitzero"` // logic.ActivationHipblasltAll, logic.ActivationAll or empty
	ActivationType logic.DataType `json:",omitzero"`
	NoGuard        bool           `json:",omitzero"`

	Slices      int  `json:",omitzero"` // the greatest n in a conversion kernel's _PostGSU<n>
	Width       int  `json:",omitzero"` // elements that each thread of a conversion kernel converts
	ToWorkspace bool `json:",omitzero"` // a beta-only kernel fills the workspace, not D
}

// Axis says how a vector is laid over D.
type Axis int

// The axes, numbered as UseBias and UseScaleAlphaVec are.
const (
	Absent Axis = iota
	AlongM
	AlongN
	AlongEither // chosen at launch
)

func (a Axis) suffix() string { return [...]string{AlongN: "_FDN", AlongEither: "_FDMN"}[a] }

// Name identifies the helper. It is spelt as TensileLite spells it.
func (h Helper) Name() string { return h.family().name(h) }

// Symbols lists the kernels that the helper defines, as the host asks for them. A header has none.
func (h Helper) Symbols() []string { return h.family().symbols(h) }

// Group is shared by the helpers that always come together, and so are best compiled together.
func (h Helper) Group() string {
	group, _, _ := strings.Cut(h.Name(), "_PostGSU")
	return group
}

// Unique drops repeats and sorts the rest so that each header precedes its users.
// It fails if two different helpers have one name: the host's names leave some options out.
func Unique(helpers []Helper) ([]Helper, error) {
	names := map[Helper]string{}
	var unique []Helper
	for _, h := range helpers {
		if _, seen := names[h]; !seen {
			names[h] = h.Name()
			unique = append(unique, h)
		}
	}
	slices.SortStableFunc(unique, func(a, b Helper) int {
		return cmp.Or(a.family().rank-b.family().rank, strings.Compare(names[a], names[b]))
	})
	for i := 1; i < len(unique); i++ {
		if a, b := unique[i-1], unique[i]; names[a] == names[b] {
			return nil, fmt.Errorf("two problem types need different helpers named %s, so they cannot be in one library: they differ in %s",
				names[a], difference(a, b))
		}
	}
	return unique, nil
}

// difference names an option that a helper's name leaves out, and in which a and b differ.
func difference(a, b Helper) string {
	switch {
	case a.Compute != b.Compute:
		return fmt.Sprintf("ComputeDataType (%s and %s)", min(a.Compute, b.Compute), max(a.Compute, b.Compute))
	case a.PointerArrays != b.PointerArrays:
		return "StridedBatched"
	case a.ScaleAB != b.ScaleAB || a.ScaleCD != b.ScaleCD:
		return "UseScaleAB or UseScaleCD"
	}
	return "UseBias, BiasSrc or UseScaleAlphaVec"
}

// Source writes one self-contained HIP file that defines the symbols of the helpers.
// Its text does not depend on their order.
func Source(helpers []Helper) (string, error) {
	var all []Helper
	for _, h := range helpers {
		if len(h.Symbols()) > 0 {
			all = append(append(all, h), h.headers()...)
		}
	}
	all, err := Unique(all)
	if err != nil || len(all) == 0 {
		return "", err
	}
	var source strings.Builder
	source.WriteString(hip.Prelude)
	for _, h := range all {
		text, err := h.family().text(h)
		if err != nil {
			return "", fmt.Errorf("helper %s: %w", h.Name(), err)
		}
		source.WriteString("\n" + text)
	}
	return source.String(), nil
}

// arithmetic is the type in which values of type t are worked on: 16-bit floats are widened.
func arithmetic(t logic.DataType) logic.DataType {
	if t == logic.Half || t == logic.BFloat16 {
		return logic.Float
	}
	return t
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// batchSuffix marks grouped and pointer-array kernels.
func (h Helper) batchSuffix() string {
	if h.Grouped {
		return "_GG"
	}
	return when(h.PointerArrays, "_GB")
}
