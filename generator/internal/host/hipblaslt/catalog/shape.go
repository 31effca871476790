package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A shape checks a decoded value against what the host's loader takes. The loader reports nothing:
// it crashes on a missing key or an unknown name, and fails the matmul on a value of another type.
type shape func(value any) error

func describe(value any) string {
	switch v := value.(type) {
	case object:
		return "a map"
	case []any:
		return fmt.Sprintf("a list of %d", len(v))
	case string:
		return fmt.Sprintf("%q", v)
	}
	return fmt.Sprint(value)
}

func scalar[T any](name string) shape {
	return func(value any) error {
		if _, ok := value.(T); !ok {
			return fmt.Errorf("is %s, not %s", describe(value), name)
		}
		return nil
	}
}

var (
	integer = scalar[int]("an integer")
	boolean = scalar[bool]("a bool")
	text    = scalar[string]("text")
)

func number(value any) error {
	if _, ok := value.(float64); ok {
		return nil
	}
	return integer(value)
}

// divisor is an integer that the host divides by.
func divisor(value any) error {
	if value == 0 {
		return errors.New("is 0, and the host divides by it")
	}
	return integer(value)
}

func oneOf(what string, known ...string) shape {
	return func(value any) error {
		if name, _ := value.(string); !slices.Contains(known, name) {
			return fmt.Errorf("is %s, which is no %s of hipBLASLt", describe(value), what)
		}
		return nil
	}
}

var (
	dataType = oneOf("data type", strings.Fields(`Float Double ComplexFloat ComplexDouble Half Int8x4 Int32 BFloat16 Int8 Int64 XFloat32
		Float8_fnuz BFloat8_fnuz Float8BFloat8_fnuz BFloat8Float8_fnuz Float8 BFloat8 Float8BFloat8 BFloat8Float8`)...)
	activation = oneOf("activation", strings.Fields(`None Abs Clippedrelu Gelu Leakyrelu Relu Sigmoid Tanh Dgelu Geluscaling Silu Swish Clamp
		All Hipblaslt_all`)...)
)

// listOf takes any number of items.
func listOf(item shape) shape {
	return func(value any) error {
		items, ok := value.([]any)
		if !ok {
			return fmt.Errorf("is %s, not a list", describe(value))
		}
		for i, v := range items {
			if err := item(v); err != nil {
				return fmt.Errorf("[%d] %w", i, err)
			}
		}
		return nil
	}
}

// tuple takes one item of each shape.
func tuple(shapes ...shape) shape {
	return func(value any) error {
		items, ok := value.([]any)
		if !ok || len(items) != len(shapes) {
			return fmt.Errorf("is %s, not a list of %d", describe(value), len(shapes))
		}
		for i, v := range items {
			if err := shapes[i](v); err != nil {
				return fmt.Errorf("[%d] %w", i, err)
			}
		}
		return nil
	}
}

// among is an integer that is one of those given, if any are.
func among(known []int) shape {
	return func(value any) error {
		if n, ok := value.(int); ok && known != nil && !slices.Contains(known, n) {
			return fmt.Errorf("is %d, and the host takes only %v", n, known)
		}
		return integer(value)
	}
}

func filled(list shape) shape {
	return func(value any) error {
		if items, ok := value.([]any); ok && len(items) == 0 {
			return errors.New("is empty")
		}
		return list(value)
	}
}

func times(count int, item shape) shape { return tuple(slices.Repeat([]shape{item}, count)...) }

type member struct {
	key      string
	shape    shape
	optional bool
}

func required(key string, s shape) member { return member{key, s, false} }
func optional(key string, s shape) member { return member{key, s, true} }

// mapWith takes a map with these members, and ignores any others as the host does.
// It remembers the last map that it took, which the next solution is likely to share, and so is not for concurrent use.
func mapWith(members ...member) shape {
	var taken object
	return func(value any) error {
		o, ok := value.(object)
		if !ok {
			return fmt.Errorf("is %s, not a map", describe(value))
		}
		if len(o) > 0 && len(taken) > 0 && &o[0] == &taken[0] {
			return nil
		}
		for _, m := range members {
			if v, present := o.get(m.key); present {
				if err := m.shape(v); err != nil {
					return fmt.Errorf("%s %w", m.key, err)
				}
			} else if !m.optional {
				return fmt.Errorf("lacks the required key %s", m.key)
			}
		}
		taken = o
		return nil
	}
}

// shapeOf gives the shape in which a Go type is written. special overrides it for some keys.
func (f *Format) shapeOf(t reflect.Type, special map[string]shape) shape {
	switch t.Kind() {
	case reflect.Int:
		return integer
	case reflect.Bool:
		return boolean
	case reflect.Slice:
		return listOf(f.shapeOf(t.Elem(), nil))
	case reflect.Array:
		return times(t.Len(), f.shapeOf(t.Elem(), nil))
	case reflect.Struct:
		var members []member
		for field := range t.Fields() {
			if !f.has(field) {
				continue
			}
			key, _ := keyOf(field)
			s := special[key]
			if s == nil {
				s = f.shapeOf(field.Type, nil)
			}
			members = append(members, member{key, s, field.Tag.Get("host") == "optional"})
		}
		return mapWith(members...)
	}
	if t == reflect.TypeFor[TypeName]() {
		return dataType
	}
	return text
}

// variants is the shapes of the maps that a key "type" tells apart.
type variants struct {
	what   string
	shapes map[string]shape
}

func (v *variants) add(names string, members ...member) {
	for name := range strings.FieldsSeq(names) {
		v.shapes[name] = mapWith(members...)
	}
}

func (v *variants) check(value any) error {
	name := at[string](value, "type")
	s := v.shapes[name]
	if s == nil {
		return fmt.Errorf("has type %q, which is no %s of hipBLASLt", name, v.what)
	}
	if err := s(value); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

func newVariants(what string) *variants { return &variants{what, map[string]shape{}} }

// newPredicates starts with the predicates that combine others.
func newPredicates(what string) *variants {
	v := newVariants(what)
	v.add("TruePred FalsePred")
	v.add("And Or", required("value", listOf(v.check)))
	v.add("Not", required("value", v.check))
	return v
}
