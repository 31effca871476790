// Package hip holds what generated HIP has in common. The code uses compiler builtins and no headers,
// so it compiles quickly, and with any LLVM that has the AMDGPU target.
package hip

import (
	_ "embed"
	"fmt"
	"io/fs"
	"text/template"

	"rules_rocm/generator/internal/logic"
)

// Prelude starts every generated file. It defines the attributes, vectors, conversions, loads and stores.
//
//go:embed prelude.hip
var Prelude string

var typeNames = map[logic.DataType]string{
	logic.Float:         "float",
	logic.Double:        "double",
	logic.ComplexFloat:  "_Complex float",
	logic.ComplexDouble: "_Complex double",
	logic.Half:          "_Float16",
	logic.BFloat16:      "__bf16",
	logic.Int32:         "int",
	logic.Int8:          "signed char",
	logic.Float8FNUZ:    "Float8Fnuz",
	logic.BFloat8FNUZ:   "BFloat8Fnuz",
	logic.Float8:        "Float8",
	logic.BFloat8:       "BFloat8",
}

// TypeName spells an element type in HIP.
func TypeName(t logic.DataType) (string, error) {
	name, ok := typeNames[t]
	if !ok {
		return "", fmt.Errorf("HIP kernels cannot hold elements of type %s", t)
	}
	return name, nil
}

// Templates parses the texts of kernels, each named for its file. In them, {{type T}} spells an element type.
func Templates(files fs.FS) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"type": TypeName}).ParseFS(files, "*.tmpl"))
}
