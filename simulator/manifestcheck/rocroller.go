package manifestcheck

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

func isRocRollerGEMM(n *yaml.Node) bool {
	var keys map[string]yaml.Node
	return n.Decode(&keys) == nil && keys["mac_m"].Kind != 0
}

type rocRollerTypes struct {
	A      Word `yaml:"type_A"`
	B      Word `yaml:"type_B"`
	C      Word `yaml:"type_C"`
	D      Word `yaml:"type_D"`
	TransA Word `yaml:"trans_A"`
	TransB Word `yaml:"trans_B"`
}

var (
	rocRollerNames = map[Word]Word{
		"double": "f64", "float": "f32", "half": "f16", "bf16": "bf16", "bfloat16": "bf16", "fp8": "fp8", "bf8": "bf8", "int32": "i32", "int8": "i8",
	}
	notInName = regexp.MustCompile(`\W`)
	letter    = regexp.MustCompile(`^[A-Za-z]`)
)

// readRocRollerGEMM gives the command for which a solution of rocRoller's client stands: D = alpha A B + beta C.
func readRocRollerGEMM(path string, entry *yaml.Node) (Command, error) {
	var gemm struct {
		Name      string
		Types     yaml.Node
		BetaInFMA *Switch `yaml:"betaInFma"`
	}
	var t rocRollerTypes
	for _, into := range []any{&gemm, &t} {
		if err := entry.Decode(into); err != nil {
			return Command{}, err
		}
	}
	if err := gemm.Types.Decode(&t); err != nil {
		return Command{}, err
	}
	if gemm.Name == "" {
		gemm.Name = notInName.ReplaceAllString(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "_")
		if !letter.MatchString(gemm.Name) {
			gemm.Name = "gemm_" + gemm.Name
		}
	}
	matrix := func(element, transposed Word, rows, columns string) Declaration {
		if transposed == "t" {
			rows, columns = columns, rows
		}
		return Declaration{rocRollerNames[element], []string{rows, columns}, true}
	}
	compute, result := Word("f32"), "fma(beta, %[2]s(C), alpha * %[2]s(contract(A, B)))"
	if t.A == "double" {
		compute = "f64"
	}
	if gemm.BetaInFMA != nil && !*gemm.BetaInFMA {
		result = "fma(alpha, %[2]s(contract(A, B)), beta * %[2]s(C))"
	}
	return Command{
		Name: gemm.Name,
		Tensors: map[string]Declaration{
			"A": matrix(t.A, t.TransA, "M", "K"), "B": matrix(t.B, t.TransB, "K", "N"), "C": matrix(t.C, "n", "M", "N"), "D": matrix(t.D, "n", "M", "N"),
		},
		Scalars: map[string]Word{"alpha": compute, "beta": compute},
		Stores:  map[string]string{"D": fmt.Sprintf("%[1]s("+result+")", rocRollerNames[t.D], compute)},
	}, nil
}
