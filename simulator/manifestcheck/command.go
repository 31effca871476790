package manifestcheck

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A Command is an entry of a kernel file, as docs/commands.md defines it.
type Command struct {
	Name       string
	Tensors    map[string]Declaration `yaml:",omitempty"`
	Scalars    map[string]Word        `yaml:",omitempty"`
	Values     map[string]string      `yaml:",omitempty"`
	Stores     map[string]string      `yaml:",omitempty"`
	Parameters map[string]any         `yaml:",omitempty,flow"`
	Sequence   []Command              `yaml:",omitempty"`
}

// A Declaration describes a tensor.
type Declaration struct {
	Type    Word
	Sizes   []string `yaml:",flow"`
	Strided Switch
}

// A Word is a choice that may be written in any case.
type Word string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (w *Word) UnmarshalText(text []byte) error {
	*w = Word(strings.ToLower(strings.TrimSpace(string(text))))
	return nil
}

// A Switch is a condition that may also be written as a number.
type Switch bool

// UnmarshalYAML implements [yaml.Unmarshaler].
func (s *Switch) UnmarshalYAML(n *yaml.Node) error {
	var number float64
	if n.Decode(&number) == nil {
		*s = number != 0
		return nil
	}
	return n.Decode((*bool)(s))
}

func (c Command) kernels() []Command {
	if c.Sequence != nil {
		return c.Sequence
	}
	return []Command{c}
}

// shape returns the sizes of the stored tensors.
func (c Command) shape() []string {
	for name := range c.Stores {
		return c.Tensors[name].Sizes
	}
	return nil
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// ReadCommands returns the commands of kernel files by name. The files must be ones that the generator accepts.
func ReadCommands(paths ...string) (map[string]Command, error) {
	commands := map[string]Command{}
	for _, path := range paths {
		if err := readFile(path, commands); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return commands, nil
}

func readFile(path string, commands map[string]Command) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var root yaml.Node
	var file struct{ Commands yaml.Node }
	if err := yaml.Unmarshal(data, &root); err != nil {
		return err
	}
	if err := root.Decode(&file); err != nil {
		return err
	}
	entries := oneOrMore(&file.Commands)
	if isRocRollerGEMM(&root) {
		entries = []*yaml.Node{&root}
	}
	for _, entry := range entries {
		c, err := readEntry(path, entry)
		if err != nil {
			return err
		}
		commands[c.Name] = c
	}
	return nil
}

func oneOrMore(n *yaml.Node) []*yaml.Node {
	switch n.Kind {
	case 0:
		return nil
	case yaml.AliasNode:
		return oneOrMore(n.Alias)
	case yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func readEntry(path string, entry *yaml.Node) (c Command, err error) {
	if isRocRollerGEMM(entry) {
		return readRocRollerGEMM(path, entry)
	}
	var head struct {
		Name     string
		Sequence yaml.Node
	}
	if err := entry.Decode(&head); err != nil {
		return c, err
	}
	if head.Sequence.IsZero() {
		err = entry.Decode(&c)
	}
	c.Name = strings.TrimSpace(head.Name)
	for _, item := range oneOrMore(&head.Sequence) {
		step, err := readEntry(path, item)
		if err != nil {
			return c, err
		}
		c.Sequence = append(c.Sequence, step)
	}
	return c, err
}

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
