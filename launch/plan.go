package launch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"rules_rocm/internal/expr"
)

// A Plan computes the launches of one solution or kernel. It needs no device, and may be shared by goroutines.
type Plan struct {
	name       string
	parameters []Parameter
	kernels    []*compiled
}

// Plan returns the plan of the solution or kernel with the given name.
func (m *Manifest) Plan(name string) (*Plan, error) {
	find := func(name string) *Kernel {
		if i := slices.IndexFunc(m.Kernels, func(k Kernel) bool { return k.Name == name }); i >= 0 {
			return &m.Kernels[i]
		}
		return nil
	}
	solution := Solution{Name: name, Kernels: []string{name}}
	if i := slices.IndexFunc(m.Solutions, func(s Solution) bool { return s.Name == name }); i >= 0 {
		solution = m.Solutions[i]
	} else if find(name) == nil {
		return nil, fmt.Errorf("the manifest has no solution or kernel %q", name)
	}
	kernels, parameters, err := solution.resolve(find)
	if err != nil {
		return nil, err
	}
	plan := &Plan{name: name, parameters: parameters}
	for _, k := range kernels {
		c, err := compile(k)
		if err != nil {
			return nil, err
		}
		plan.kernels = append(plan.kernels, c)
	}
	return plan, nil
}

// Name is that of the solution or kernel.
func (p *Plan) Name() string { return p.name }

// Parameters lists what the caller must supply.
func (p *Plan) Parameters() []Parameter { return slices.Clone(p.parameters) }

func (p *Plan) variable(args Args) func(string) (expr.Value, error) {
	return func(name string) (expr.Value, error) {
		return args.value(p.parameters[slices.IndexFunc(p.parameters, func(q Parameter) bool { return q.Name == name })])
	}
}

// count evaluates an integer that must lie between 0 and limit.
func (p *Plan) count(what string, node *expr.Node, args Args, limit int64) (int64, error) {
	value, err := node.Eval(p.variable(args))
	if err == nil && (value.Integer < 0 || value.Integer > limit) {
		err = fmt.Errorf("%d is not between 0 and %d", value.Integer, limit)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %s: %w", p.name, what, err)
	}
	return value.Integer, nil
}

// Scratch is how many bytes a launch needs at [ScratchParameter] and at [ZeroedScratchParameter].
type Scratch struct {
	Bytes, ZeroedBytes int64
}

// Scratch computes the scratch memory that a launch needs. Only the parameters on which it depends must be in args.
func (p *Plan) Scratch(args Args) (Scratch, error) {
	var s Scratch
	for _, k := range p.kernels {
		plain, err := p.count(ScratchParameter, k.scratch, args, math.MaxInt64)
		if err != nil {
			return Scratch{}, err
		}
		zeroed, err := p.count(ZeroedScratchParameter, k.zeroedScratch, args, math.MaxInt64)
		if err != nil {
			return Scratch{}, err
		}
		s = Scratch{max(s.Bytes, plain), max(s.ZeroedBytes, zeroed)}
	}
	return s, nil
}

// A Refusal is the error of a launch whose predicates do not all hold.
type Refusal struct {
	// Failed lists each predicate that does not hold, once.
	Failed  []Predicate
	message string
}

func (r *Refusal) Error() string { return r.message }

// Check evaluates the predicates. If any fails, the error is a [*Refusal].
func (p *Plan) Check(args Args) error {
	var failed []Predicate
	var reasons []string
	for _, k := range p.kernels {
		for i, node := range k.predicates {
			// A predicate that divides by zero has failed: another will say why.
			value, err := node.Eval(p.variable(args))
			if err != nil && !errors.Is(err, expr.ErrArithmetic) {
				return fmt.Errorf("%s: %w", p.name, err)
			}
			if value.Boolean || slices.Contains(failed, k.Predicates[i]) {
				continue
			}
			failed = append(failed, k.Predicates[i])
			reasons = append(reasons, k.Predicates[i].Reason+describe(node.Variables(), args))
		}
	}
	if failed == nil {
		return nil
	}
	return &Refusal{failed, p.name + ": " + strings.Join(reasons, "; ")}
}

func describe(names []string, args Args) string {
	if len(names) == 0 {
		return ""
	}
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = fmt.Sprintf("%s = %v", name, args[name])
	}
	return " (" + strings.Join(values, ", ") + ")"
}

// An Invocation is one launch of one kernel.
type Invocation struct {
	// Kernel is the symbol. CodeObject is empty unless it is in another file than the manifest's own.
	Kernel, CodeObject        string
	Workgroups, WorkgroupSize [3]int
	DynamicLDS                int
	// Arguments is the packed argument buffer.
	Arguments []byte
}

// Invocations checks the predicates and computes the launches, in order. Kernels with empty grids are left out.
func (p *Plan) Invocations(args Args) ([]Invocation, error) {
	if err := p.Check(args); err != nil {
		return nil, err
	}
	if err := p.checkScratch(args); err != nil {
		return nil, err
	}
	var invocations []Invocation
	for _, k := range p.kernels {
		invocation, err := p.invocation(k, args)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(invocation.Workgroups[:], 0) {
			invocations = append(invocations, invocation)
		}
	}
	return invocations, nil
}

func (p *Plan) checkScratch(args Args) error {
	scratch, err := p.Scratch(args)
	if err != nil {
		return err
	}
	supplied := func(name string, bytes int64) error {
		if address, _ := args.value(Parameter{name, Pointer}); bytes > 0 && address.Integer == 0 {
			return fmt.Errorf("%s: %s must point to %d bytes", p.name, name, bytes)
		}
		return nil
	}
	return errors.Join(supplied(ScratchParameter, scratch.Bytes), supplied(ZeroedScratchParameter, scratch.ZeroedBytes))
}

func (p *Plan) invocation(k *compiled, args Args) (Invocation, error) {
	invocation := Invocation{
		Kernel: cmp.Or(k.Symbol, k.Name), CodeObject: k.CodeObject, WorkgroupSize: k.WorkgroupSize, Arguments: make([]byte, k.argumentBytes),
	}
	for i, node := range k.workgroups {
		// The hardware counts work-items in 32 bits.
		workgroups, err := p.count("workgroups", node, args, math.MaxUint32/int64(k.WorkgroupSize[i]))
		if err != nil {
			return Invocation{}, err
		}
		invocation.Workgroups[i] = int(workgroups)
	}
	lds, err := p.count("dynamicLDS", k.dynamicLDS, args, math.MaxInt32)
	if err != nil {
		return Invocation{}, err
	}
	invocation.DynamicLDS = int(lds)
	for i, a := range k.Arguments {
		value, err := k.arguments[i].Eval(p.variable(args))
		if err == nil {
			err = a.Type.put(invocation.Arguments[a.Offset:], value)
		}
		if err != nil {
			return Invocation{}, fmt.Errorf("%s: argument %s: %w", p.name, a.Name, err)
		}
	}
	return invocation, nil
}
