package manifestcheck

import (
	"fmt"
	"maps"
	"os"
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
