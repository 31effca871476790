package yamldoc

import "gopkg.in/yaml.v3"

// RequiredName is Required for the key name. Where a name must stand, NULL, Null and None are names.
func (d *Doc) RequiredName(parent *yaml.Node, fields Fields) *yaml.Node {
	if n := fields.Get("name"); n != nil && (n.Value == "NULL" || n.Value == "Null" || n.Value == "None") {
		return n
	}
	return d.Required(parent, fields, "name")
}
