// Package helper writes the HIP that accompanies GEMM kernels: conversion, beta-only and reduction kernels,
// the activation headers that they use, and the kernel that clears Stream-K's flags.
// A host says which it needs, under what names, and with what arguments.
package helper

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/kernel"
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

// Helper says what a piece of HIP does.
// A field that does not shape its name or its text is left zero, so that solutions share helpers.
type Helper struct {
	Family Family

	Accumulator logic.DataType `json:",omitzero"` // of the workspace
	Compute     logic.DataType `json:",omitzero"` // of alpha, beta and the scales
	Dest        logic.DataType `json:",omitzero"` // of C and D

	Grouped       bool `json:",omitzero"`
	PointerArrays bool `json:",omitzero"` // C, D, E and the bias are arrays of pointers, one for each batch
	BatchMode     bool `json:",omitzero"` // the arguments say whether C and D are such arrays, and hold offsets for their pointers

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

	Activation     string         `json:",omitzero"` // logic.ActivationCommon, logic.ActivationAll or empty
	ActivationType logic.DataType `json:",omitzero"`
	NoGuard        bool           `json:",omitzero"`

	Slices      int  `json:",omitzero"` // the greatest n in a conversion kernel's _PostGSU<n>
	Width       int  `json:",omitzero"` // elements that each thread of a conversion kernel converts
	ToWorkspace bool `json:",omitzero"` // a beta-only kernel fills the workspace, not D

	IsIdle bool `json:",omitzero"` // it is built for its name, and never launched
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

// Kernel is a helper as one host calls it. It holds all that shapes its text.
type Kernel struct {
	Helper
	Name      string
	Group     string     `json:",omitempty"` // shared by the helpers that always come together, and so are best compiled together
	Symbols   []string   `json:",omitempty"` // the kernels that it defines; a header has none
	Arguments []Argument `json:",omitempty"` // packed in this order
	Shapes    []Shape    `json:",omitempty"` // of a reduction, one for each symbol

	Activations map[abi.Activation]int `json:",omitempty"` // the members of an enum, or the cases of a function
	Headers     []*Kernel              `json:",omitempty"` // the activation enum and then the function, if it uses them
}

// FlagClearer has no type in its name, so a library has one such kernel however many solutions use it.
var FlagClearer = &Kernel{
	Helper: Helper{Family: StreamFlags}, Name: "WSFlags", Symbols: []string{"WSFlags"}, Arguments: []Argument{"flags", "flagCount"},
}

// A Shape is a reduction's workgroup: Rows x Columns of its threads work, and each takes Width rows.
type Shape struct{ Threads, Rows, Columns, Width int }

// Argument is a field of a helper's arguments, named as the HIP names it.
type Argument string

//go:embed *.hip.tmpl
var sources embed.FS

var templates = hip.Templates(sources)

func (k *Kernel) template() string {
	if k.Family == Conversion && k.Compute.IsComplex() {
		return "complexconversion.hip.tmpl"
	}
	return strings.ToLower(string(k.Family)) + ".hip.tmpl"
}

// Code writes the kernel, after the headers that it uses.
func (k *Kernel) Code() (kernel.Code, error) {
	pieces := []string{hip.Prelude}
	for _, piece := range append(slices.Clone(k.Headers), k) {
		var text strings.Builder
		if err := templates.ExecuteTemplate(&text, piece.template(), view{piece, arithmetic(piece.Compute)}); err != nil {
			return kernel.Code{}, fmt.Errorf("helper %s: %w", piece.Name, err)
		}
		pieces = append(pieces, text.String())
	}
	return kernel.Code{HIP: pieces}, nil
}

// Difference names an option that a host's names may leave out, and in which a and b differ.
func Difference(a, b Helper) string {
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
