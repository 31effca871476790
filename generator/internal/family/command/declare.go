package command

import (
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
	"rules_rocm/launch"
)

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
	tensors, _ := r.Fields(r.Required(entry, fields, "tensors"), "tensors")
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
	if !c.arch.Converts(c.format(t).Format()) {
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
	c.Allow(fields, "type", "sizes", "strided")
	if n := c.Required(f.Key, fields, "type"); n != nil {
		element, _ := c.Choice(n, "type", sortedKeys(elements))
		t.element = dataType(element)
		c.checkType(n, t.element)
	}
	if n := fields.Get("strided"); !yamldoc.IsNull(n) {
		t.strided, _ = c.Bool(n, "strided")
	}
	list := c.Required(f.Key, fields, "sizes")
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
		t.sizes = append(t.sizes, size)
		if t.strided && i > 0 {
			c.declare(n, t.strideParameter(size), &symbol{kind: aParameter})
		}
	}
}
