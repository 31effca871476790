// Package command is the kernel family of commands: graphs of loads, a contraction, elementwise steps
// and stores, each of which becomes one assembly kernel.
package command

import (
	"cmp"
	"go/token"
	"regexp"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
	"rules_rocm/launch"
)

// Family makes kernels that take their arguments as a layout says.
type Family struct{ ABI *abi.Layout }

// Read turns an entry, which is a command, a sequence of commands or a rocRoller GEMM, into a solution.
func (f Family) Read(doc *yamldoc.Doc, entry *yaml.Node, id target.ID) []kernellib.Solution {
	arch, err := amdgpu.LookupArch(id.Arch)
	if err != nil {
		doc.Errorf(entry, "%v", err)
		return nil
	}
	r, before := reader{doc, id, arch, f.ABI}, doc.Errors()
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
	layout  *abi.Layout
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
	r.Allow(fields, "name", "sequence")
	s := kernellib.Solution{Name: r.name(r.RequiredName(entry, fields))}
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
	name := r.name(r.RequiredName(entry, fields))
	if r.Errors() == before {
		r.Subject = "command " + name
	}
	r.Allow(fields, "name", "tensors", "scalars", "values", "stores", "parameters")
	g := r.graph(entry, fields)
	p := r.parameters(entry, fields.Get("parameters"))
	if r.Errors() != before {
		return kernellib.Kernel{}, nil
	}
	k := builder{reader: r, graph: g, parameters: p, name: name}
	return k.build(), g
}
