package logic

import (
	"cmp"
	"fmt"
	"reflect"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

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
