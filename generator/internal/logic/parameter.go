package logic

import (
	"cmp"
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
				if field, ok := reflect.TypeFor[Draft]().FieldByName(strings.Replace(p.Key, "1LDS", "OneLDS", 1)); ok {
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

// SkipAdvice ends each error that Options.SkipUnsupported would spare the user.
const SkipAdvice = "; skip_unsupported or --skip-unsupported leaves it out"

// refuse reports what is sound, but cannot be built. If such things are to be skipped, it keeps the first in cause instead.
func (r *reader) refuse(cause *string, n *yaml.Node, format string, args ...any) {
	if r.options.SkipUnsupported {
		*cause = cmp.Or(*cause, fmt.Sprintf(format, args...))
		return
	}
	r.Errorf(n, format+SkipAdvice, args...)
}

// checkSupport refuses a value that switches on a feature which we lack.
func (r *reader) checkSupport(cause *string, p *Parameter, n *yaml.Node) {
	if p.Class == Refused && !p.isIdle(n) {
		r.refuse(cause, n, "%s: %s is not supported (%s)", p.Key, cmp.Or(n.Value, spelling(n)), p.Doc)
	}
}

// setDefaults gives the draft's fields their defaults.
func (r *reader) setDefaults(s *schema, draft any) {
	for _, name := range s.keys {
		if p := s.byKey[name]; p.defaultNode != nil {
			r.assign(p, draft, p.defaultNode)
		}
	}
}

// assign checks n against p and stores it in the draft's field, if there is one.
func (r *reader) assign(p *Parameter, draft any, n *yaml.Node) {
	var to reflect.Value
	switch {
	case p.field != nil:
		to = reflect.ValueOf(draft).Elem().FieldByIndex(p.field).Addr()
	case p.unread != nil:
		to = reflect.New(p.unread)
	default:
		return
	}
	switch field := to.Interface().(type) {
	case *int:
		*field, _ = r.Int(n, p.Key, p.low, p.high)
	case *bool:
		*field, _ = r.Bool(n, p.Key)
	case *float64:
		*field, _ = r.Float(n, p.Key)
	case *string:
		*field = r.text(p, n)
	case *[]int:
		*field, _ = r.Ints(n, p.Key, p.low, p.high)
	case *[2]int:
		r.fixedInts(p, n, field[:])
	case *[3]int:
		r.fixedInts(p, n, field[:])
	case *DataType:
		*field = r.dataType(n, p.Key)
	case *[]DataType:
		items, _ := r.List(n, p.Key)
		*field = nil
		for _, item := range items {
			*field = append(*field, r.dataType(item, "each of "+p.Key))
		}
	case *InternalSupportParams:
		r.supportParams(n, field)
	default:
		panic(fmt.Sprintf("parameter %s has a field of type %T", p.Key, field))
	}
}

func (r *reader) text(p *Parameter, n *yaml.Node) string {
	if p.Key == "UseScaleAB" { // a bool before there were vector scales
		if yamldoc.IsOff(n) {
			return ""
		}
		if number, _ := yamldoc.Number(n); number == 1 {
			return ScaleScalar
		}
	}
	if p.choices != nil {
		choice, _ := r.Choice(n, p.Key, p.choices)
		return choice
	}
	text, _ := r.Text(n, p.Key)
	return text
}

// fixedInts fills field from a list of its length. An empty list leaves it alone.
func (r *reader) fixedInts(p *Parameter, n *yaml.Node, field []int) {
	values, ok := r.Ints(n, p.Key, p.low, p.high)
	if ok && len(values) != 0 && len(values) != len(field) {
		r.Errorf(n, "%s must have %d numbers, not %d", p.Key, len(field), len(values))
	}
	copy(field, values)
}
