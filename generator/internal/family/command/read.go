// Package command is the kernel family of commands: graphs of loads, a contraction, elementwise steps
// and stores, each of which becomes one assembly kernel.
package command

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
	"rules_rocm/launch"
)

// Read turns an entry, which is a command, a sequence of commands or a rocRoller GEMM, into a solution.
func Read(doc *yamldoc.Doc, entry *yaml.Node, id target.ID) []kernellib.Solution {
	arch, err := amdgpu.LookupArch(id.Arch)
	if err != nil || arch.WavefrontSize != waveSize {
		doc.Errorf(entry, "commands need waves of %d lanes and matrix instructions, which %s lacks", waveSize, id.Arch)
		return nil
	}
	r, before := reader{doc, id, arch}, doc.Errors()
	fields, ok := doc.Fields(entry, "an entry")
	if !ok {
		return nil
	}
	var s kernellib.Solution
	if fields.Get("sequence") != nil {
		s = r.sequence(entry, fields)
	} else {
		k, _ := r.command(entry, fields)
		s = kernellib.Solution{Name: k.Name, Kernels: []kernellib.Kernel{k}}
	}
	if doc.Errors() != before {
		return nil
	}
	s.Properties = map[string]string{"family": "command"}
	return []kernellib.Solution{s}
}

type reader struct {
	*yamldoc.Doc
	target  target.ID
	backEnd *amdgpu.Arch
}

// allow refuses any other key: a misspelt one would change what the kernel does.
func (r reader) allow(fields yamldoc.Fields, keys ...string) {
	for _, f := range fields {
		if !slices.Contains(keys, f.Key.Value) {
			r.Errorf(f.Key, "unknown key %s%s", yamldoc.Describe(f.Key), yamldoc.Suggest(f.Key.Value, keys))
		}
	}
}

// required returns the value of a key, or reports that it is missing and returns nil.
func (r reader) required(parent *yaml.Node, fields yamldoc.Fields, key string) *yaml.Node {
	n := fields.Get(key)
	if yamldoc.IsNull(n) {
		r.Errorf(parent, "%s is missing", key)
		return nil
	}
	return n
}

var nameSyntax = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// name reads a word that can stand in assembly, in C++ and in expressions.
func (r reader) name(n *yaml.Node) string {
	if n == nil {
		return ""
	}
	name, ok := r.Text(n, "a name")
	switch {
	case ok && !nameSyntax.MatchString(name):
		r.Errorf(n, "%s cannot be a name: use a letter, then letters, digits and underscores", yamldoc.Describe(n))
	case token.IsKeyword(name):
		r.Errorf(n, "%s cannot be a name: it is a reserved word", yamldoc.Describe(n))
	}
	return name
}

func (r reader) sequence(entry *yaml.Node, fields yamldoc.Fields) kernellib.Solution {
	r.allow(fields, "name", "sequence")
	s := kernellib.Solution{Name: r.name(r.required(entry, fields, "name"))}
	meanings, stored := map[string]string{}, map[string]bool{}
	for _, item := range kernellib.OneOrMore(r.Doc, fields.Get("sequence"), "sequence") {
		fields, ok := r.Fields(item, "each of sequence")
		if !ok {
			continue
		}
		k, g := r.command(item, fields)
		if k.Name == s.Name && s.Name != "" {
			r.Errorf(item, "a command cannot have the name of its sequence")
		}
		for _, p := range k.Parameters {
			meaning := g.meaning(p.Name)
			if earlier := cmp.Or(meanings[p.Name], meaning); earlier != meaning {
				r.Errorf(item, "%s is %s here, and %s in an earlier command of the sequence", p.Name, meaning, earlier)
			}
			meanings[p.Name], stored[p.Name] = meaning, stored[p.Name] || p.Type == launch.Pointer
		}
		s.Kernels = append(s.Kernels, k)
	}
	// What one command stores and another loads is one pointer.
	for _, k := range s.Kernels {
		for i, p := range k.Parameters {
			if stored[p.Name] {
				k.Parameters[i].Type = launch.Pointer
			}
		}
	}
	return s
}

// meaning describes a parameter, as far as the commands of a sequence must agree on it.
func (g *graph) meaning(name string) string {
	if t := g.tensors[name]; t != nil {
		return aTensor + " of " + string(t.element)
	}
	if t := g.scalars[name]; t != "" {
		return aScalar + " of " + string(t)
	}
	return aSize
}

// command reads and builds one kernel. Its result is of no use if there was an error.
func (r reader) command(entry *yaml.Node, fields yamldoc.Fields) (kernellib.Kernel, *graph) {
	before, subject := r.Errors(), r.Subject
	defer func() { r.Subject = subject }()
	if fields.Get(ShorthandKey) != nil {
		if fields = r.expandShorthand(entry, fields); r.Errors() != before {
			return kernellib.Kernel{}, nil
		}
	}
	name := r.name(r.required(entry, fields, "name"))
	if r.Errors() == before {
		r.Subject = "command " + name
	}
	r.allow(fields, "name", "tensors", "scalars", "values", "stores", "parameters")
	g := r.graph(entry, fields)
	p := r.parameters(entry, fields.Get("parameters"))
	if r.Errors() != before {
		return kernellib.Kernel{}, nil
	}
	k := kernel{reader: r, graph: g, parameters: p, name: name}
	return k.build(), g
}

// A symbol is a declared name.
type symbol struct {
	kind string // as messages call it
	at   *yaml.Node
	used bool

	definition *yaml.Node // of a value
	resolving  bool
	term       term
}

const (
	aTensor    = "a tensor"
	aScalar    = "a scalar"
	aSize      = "a size"
	aValue     = "a value"
	aParameter = "a parameter of the launch"
)

// graph reads the declarations and checks the expressions.
func (r reader) graph(entry *yaml.Node, fields yamldoc.Fields) *graph {
	c := &checker{
		reader: r, symbols: map[string]*symbol{}, uses: map[*tensor][]*yaml.Node{},
		graph: &graph{arch: r.backEnd, tensors: map[string]*tensor{}, scalars: map[string]dataType{}, nodes: map[node]*node{}},
	}
	for _, name := range []string{launch.ScratchParameter, launch.ZeroedScratchParameter, gridParameter, mappingParameter} {
		c.symbols[name] = &symbol{kind: aParameter}
	}
	before := r.Errors()
	tensors, _ := r.Fields(r.required(entry, fields, "tensors"), "tensors")
	for _, f := range tensors {
		c.declareTensor(f)
	}
	scalars, _ := r.Fields(fields.Get("scalars"), "scalars")
	for _, f := range scalars {
		t, _ := r.Choice(f.Value, "a scalar's type", []string{string(f32), string(f64), string(i32)})
		c.scalars[c.declare(f.Key, r.name(f.Key), &symbol{kind: aScalar})] = dataType(t)
	}
	values, _ := r.Fields(fields.Get("values"), "values")
	for _, f := range values {
		c.declare(f.Key, r.name(f.Key), &symbol{kind: aValue, definition: f.Value})
	}
	stores, ok := r.Fields(fields.Get("stores"), "stores")
	if ok && len(stores) == 0 {
		r.Errorf(entry, "stores is missing")
	}
	if r.Errors() == before {
		c.check(stores)
	}
	return c.graph
}

func (c *checker) declare(at *yaml.Node, name string, s *symbol) string {
	switch earlier := c.symbols[name]; {
	case earlier == nil:
		s.at, c.symbols[name] = at, s
	case earlier.kind != aSize || s.kind != aSize:
		c.Errorf(at, "%s is already the name of %s", name, earlier.kind)
	}
	return name
}

func (c *checker) checkType(at *yaml.Node, t dataType) {
	if elements[t].IsFloat8() && !c.arch.Has(amdgpu.FNUZFloat8) && !c.arch.Has(amdgpu.OCPFloat8) {
		c.Errorf(at, "%s has no %s", c.target.Arch, t)
	}
}

func (c *checker) declareTensor(f yamldoc.Field) {
	t := &tensor{name: c.declare(f.Key, c.name(f.Key), &symbol{kind: aTensor}), at: f.Key}
	c.tensors[t.name] = t
	fields, ok := c.Fields(f.Value, "a tensor")
	if !ok {
		return
	}
	c.allow(fields, "type", "sizes", "strided")
	if n := c.required(f.Key, fields, "type"); n != nil {
		element, _ := c.Choice(n, "type", sortedKeys(elements))
		t.element = dataType(element)
		c.checkType(n, t.element)
	}
	if n := fields.Get("strided"); !yamldoc.IsNull(n) {
		t.strided, _ = c.Bool(n, "strided")
	}
	list := c.required(f.Key, fields, "sizes")
	sizes, _ := c.List(list, "sizes")
	if len(sizes) > axes {
		c.Errorf(list, "%s has %d sizes, and the limit is %d", t.name, len(sizes), axes)
		return
	}
	for i, n := range sizes {
		size := c.declare(n, c.name(n), &symbol{kind: aSize})
		if slices.Contains(t.sizes, size) {
			c.Errorf(n, "%s has the size %s twice; give each index its own name, even if they are equal", t.name, size)
			return
		}
		if t.sizes = append(t.sizes, size); t.strided && i > 0 {
			c.declare(n, t.strideParameter(size), &symbol{kind: aParameter})
		}
	}
}
