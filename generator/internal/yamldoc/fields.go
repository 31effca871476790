package yamldoc

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// Field is one entry of a mapping.
type Field struct{ Key, Value *yaml.Node }

// Fields is a mapping's entries, each key once.
type Fields []Field

// Get returns the value of key, or nil.
func (fs Fields) Get(key string) *yaml.Node {
	for _, f := range fs {
		if f.Key.Value == key {
			return f.Value
		}
	}
	return nil
}

// Fields reads a mapping, with what << merges into it; null is an empty one. A duplicate key is an error.
func (d *Doc) Fields(n *yaml.Node, name string) (Fields, bool) {
	if IsNull(n) {
		return nil, true
	}
	if n.Kind != yaml.MappingNode {
		d.Errorf(n, "%s must be a mapping of keys to values, not %s", name, Describe(n))
		return nil, false
	}
	fields := make(Fields, 0, len(n.Content)/2)
	seen := make(map[string]*yaml.Node, len(n.Content)/2)
	var merged []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		switch first := seen[key.Value]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case key.Kind != yaml.ScalarNode:
			d.Errorf(key, "a key must be text, not %s", Describe(key))
		case first != nil && d.LaterWins:
			d.Warnf(key, "%s is set again; the value on line %d is ignored", Describe(key), first.Line)
			seen[key.Value] = key
			fields[slices.IndexFunc(fields, func(f Field) bool { return f.Key == first })] = Field{key, value}
		case first != nil:
			d.Errorf(key, "duplicate key %s; it is first set on line %d", Describe(key), first.Line)
		default:
			seen[key.Value] = key
			fields = append(fields, Field{key, value})
		}
	}
	for _, source := range merged {
		inherited, _ := d.Fields(source, "what << merges")
		for _, f := range inherited {
			if seen[f.Key.Value] == nil {
				seen[f.Key.Value] = f.Key
				fields = append(fields, f)
			}
		}
	}
	return fields, true
}

// Allow reports every other key as an error, for a mapping in which a misspelt one would change the result.
func (d *Doc) Allow(fields Fields, keys ...string) {
	for _, f := range fields {
		if !slices.Contains(keys, f.Key.Value) {
			d.Errorf(f.Key, "unknown key %s%s", Describe(f.Key), Suggest(f.Key.Value, keys))
		}
	}
}

// Required returns the value of a key, or reports at parent that it is missing and returns nil.
func (d *Doc) Required(parent *yaml.Node, fields Fields, key string) *yaml.Node {
	n := fields.Get(key)
	if IsNull(n) {
		d.Errorf(parent, "%s is missing", key)
		return nil
	}
	return n
}

// RequiredName is Required for the key name. Where a name must stand, NULL, Null and None are names.
func (d *Doc) RequiredName(parent *yaml.Node, fields Fields) *yaml.Node {
	if n := fields.Get("name"); n != nil && (n.Value == "NULL" || n.Value == "Null" || n.Value == "None") {
		return n
	}
	return d.Required(parent, fields, "name")
}
