package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"rules_rocm/internal/expr"
)

// The hardware's limits.
const (
	maxWorkgroupSize = 1024
	maxArgumentBytes = 4096
)

// compiled is a kernel whose expressions are parsed and of the right kinds.
type compiled struct {
	*Kernel
	arguments, predicates              []*expr.Node
	workgroups                         [3]*expr.Node
	dynamicLDS, scratch, zeroedScratch *expr.Node
	argumentBytes                      int
}

// compiler gathers all that is wrong with one kernel.
type compiler struct {
	kernel    *Kernel
	variables map[string]expr.Kind
	faults    []error
}

func (c *compiler) fail(format string, args ...any) {
	c.faults = append(c.faults, fmt.Errorf("kernel %s: %s", c.kernel.Name, fmt.Sprintf(format, args...)))
}

func (c *compiler) parse(what string, text Expression, kind expr.Kind) *expr.Node {
	node, err := expr.Parse(string(text), c.variables)
	if err == nil {
		node, err = node.As(kind)
	}
	if err != nil {
		c.fail("%s: %v", what, err)
	}
	return node
}

func (c *compiler) declare(p Parameter) {
	if err := checkName(p.Name); err != nil {
		c.fail("parameter: %v", err)
	}
	if _, repeated := c.variables[p.Name]; repeated {
		c.fail("two parameters are named %s", p.Name)
	}
	if p.Type.Size() == 0 {
		c.fail("parameter %s: there is no type %q", p.Name, p.Type)
	}
	c.variables[p.Name] = types[p.Type].kind
}

func (c *compiler) scratch(parameter string, size Expression) *expr.Node {
	if size != "" && !slices.Contains(c.kernel.Parameters, Parameter{parameter, Pointer}) {
		c.fail("%s has a size, and no pointer parameter of that name", parameter)
	}
	return c.parse(parameter, cmp.Or(size, "0"), expr.Integer)
}

func compile(k *Kernel) (*compiled, error) {
	if err := checkName(k.Name); err != nil {
		return nil, fmt.Errorf("kernel: %w", err)
	}
	c := compiler{kernel: k, variables: map[string]expr.Kind{}}
	for _, p := range k.Parameters {
		c.declare(p)
	}
	result := &compiled{
		Kernel:        k,
		dynamicLDS:    c.parse("dynamicLDS", cmp.Or(k.DynamicLDS, "0"), expr.Integer),
		scratch:       c.scratch(ScratchParameter, k.Scratch),
		zeroedScratch: c.scratch(ZeroedScratchParameter, k.ZeroedScratch),
	}
	for _, a := range k.Arguments {
		switch {
		case a.Type.Size() == 0:
			c.fail("argument %s: there is no type %q", a.Name, a.Type)
		case a.Offset < result.argumentBytes || a.Offset > maxArgumentBytes-a.Type.Size():
			c.fail("argument %s: offset %d overlaps the argument before it, or ends past byte %d", a.Name, a.Offset, maxArgumentBytes)
		}
		result.argumentBytes = a.Offset + a.Type.Size()
		result.arguments = append(result.arguments, c.parse("argument "+a.Name, a.Value, types[a.Type].kind))
	}
	threads := 1
	for i, size := range k.WorkgroupSize {
		threads *= min(max(size, 0), maxWorkgroupSize+1)
		result.workgroups[i] = c.parse("workgroups", k.Workgroups[i], expr.Integer)
	}
	if threads < 1 || threads > maxWorkgroupSize {
		c.fail("workgroupSize %v is not 1 to %d work-items", k.WorkgroupSize, maxWorkgroupSize)
	}
	for _, p := range k.Predicates {
		result.predicates = append(result.predicates, c.parse("predicate", p.Holds, expr.Boolean))
	}
	return result, errors.Join(c.faults...)
}
