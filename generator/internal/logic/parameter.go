package logic

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// Class is what the generator does with a parameter.
type Class int

// The classes of parameters.
const (
	Honoured  Class = iota // it takes effect, or the kernel family refuses the value by name
	SpeedOnly              // not followed; the result is the same, and the build report lists it
	Refused                // an error unless it is off or at its default
	Derived                // a note by the tool that wrote the file; the stored value is not used
)

// Parameter is one key of a problem type or a solution.
type Parameter struct {
	Key     string
	Class   Class
	Default string // as YAML; empty if it is off, or follows from other keys
	Doc     string

	domain
	field       []int // index of the draft's field of this name; nil if the value is not kept
	defaultNode *yaml.Node
}

// domain is the values that a parameter, or each of its items, may have.
type domain struct {
	low, high int
	choices   []string
	unread    reflect.Type // of a value that is checked, though no field keeps it
}

func between(low, high int) domain {
	return domain{low: low, high: high, unread: reflect.TypeFor[int]()}
}
func oneOf(choices ...string) domain { return domain{choices: choices} }

var (
	byType  domain // leaves the domain to the field's type
	aBool   = domain{unread: reflect.TypeFor[bool]()}
	aNumber = domain{unread: reflect.TypeFor[float64]()}
)

func key(name string, class Class, byDefault string, values domain, doc string) []Parameter {
	return []Parameter{{Key: name, Class: class, Default: byDefault, domain: values, Doc: doc}}
}

// each declares keys that share everything. Braces expand as in a shell: Pad{A,B} is PadA and PadB.
func each(names string, class Class, byDefault string, values domain, doc string) []Parameter {
	var parameters []Parameter
	for name := range strings.FieldsSeq(names) {
		before, rest, braced := strings.Cut(name, "{")
		if !braced {
			parameters = append(parameters, key(name, class, byDefault, values, doc)...)
			continue
		}
		alternatives, after, _ := strings.Cut(rest, "}")
		for alternative := range strings.SplitSeq(alternatives, ",") {
			parameters = append(parameters, each(before+alternative+after, class, byDefault, values, doc)...)
		}
	}
	return parameters
}

// schema is the parameters of one kind of mapping, bound to the fields of a draft type.
type schema struct {
	keys  []string
	byKey map[string]*Parameter
}

func newSchema[Draft any](parameters []Parameter) func() *schema {
	return sync.OnceValue(func() *schema {
		s := &schema{byKey: make(map[string]*Parameter, len(parameters))}
		for _, p := range parameters {
			if s.byKey[p.Key] != nil {
				panic("parameter " + p.Key + " is declared twice")
			}
			if p.Class != Derived {
				if field, ok := reflect.TypeFor[Draft]().FieldByName(fieldName(p.Key)); ok {
					p.field = field.Index
				}
			}
			if p.Default != "" {
				p.defaultNode = literal(p.Default)
			}
			s.keys = append(s.keys, p.Key)
			s.byKey[p.Key] = &p
		}
		return s
	})
}

// fieldName is the Go field of a key. It differs only for 1LDSBuffer, which is no identifier.
func fieldName(key string) string { return strings.Replace(key, "1LDS", "OneLDS", 1) }

// literal makes the node of a default: a scalar, or a flat list in brackets.
func literal(text string) *yaml.Node {
	items, isList := strings.CutPrefix(text, "[")
	if !isList {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for item := range strings.SplitSeq(strings.TrimSuffix(items, "]"), ", ") {
		list.Content = append(list.Content, literal(item))
	}
	return list
}

// spelling is one text for all the ways of writing a value.
func spelling(n *yaml.Node) string {
	if number, ok := yamldoc.Number(n); ok {
		return fmt.Sprint(number)
	}
	if n.Kind == yaml.ScalarNode {
		return n.Value
	}
	items := make([]string, len(n.Content))
	for i, item := range n.Content {
		items[i] = spelling(item)
	}
	return "[" + strings.Join(items, ",") + "]"
}

// isIdle reports whether n asks for nothing beyond what the generator does anyway.
func (p *Parameter) isIdle(n *yaml.Node) bool {
	if p.defaultNode == nil {
		return yamldoc.IsOff(n) || n.Value == "-1"
	}
	return n.Value == p.Default || spelling(n) == spelling(p.defaultNode)
}
