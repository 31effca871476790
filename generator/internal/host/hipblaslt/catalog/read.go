package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Catalog is what a .dat file says, ours or AMD's.
type Catalog struct {
	Solutions       []Listing
	Tables          []Table
	Placeholders    []string
	HelperSymbols   []string
	OverlayCatalogs []string // the placeholders that an overlay has added to its base's

	root      any
	isIndexed bool
}

// Listing is a solution in a catalog.
type Listing struct {
	Index            int
	Name, KernelName string

	record any
}

// Table is a node that names solutions. Only Matching nodes have keys.
type Table struct {
	Kind    string // the distance, or else the node's type
	Keys    [][]int
	Indices []int

	properties int
}

// Read reads a catalog of any release, whatever keys and predicates it has.
func Read(path string) (*Catalog, error) { return read(path, (*Catalog).checkOutline) }

// Read reads a catalog, and fails if the host could not load it.
func (f *Format) Read(path string) (*Catalog, error) { return read(path, f.check) }

// Parse is Read for a file's content.
func (f *Format) Parse(data []byte) (*Catalog, error) { return parse(data, f.check) }

func read(path string, check func(*Catalog) error) (*Catalog, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := parse(data, check)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func parse(data []byte, check func(*Catalog) error) (*Catalog, error) {
	root, err := decodeValue(data)
	if err != nil {
		return nil, err
	}
	c := &Catalog{root: root, HelperSymbols: items[string](at[[]any](root, "helperSymbols"))}
	c.OverlayCatalogs = items[string](at[[]any](root, "overlayCatalogs"))
	if _, c.isIndexed = at[object](root).get("format_version"); c.isIndexed {
		if c.root, err = unindex(at[object](root)); err != nil {
			return nil, err
		}
	}
	for _, s := range at[[]any](c.root, "solutions") {
		c.Solutions = append(c.Solutions, Listing{at[int](s, "index"), at[string](s, "name"), cmp.Or(at[string](s, "kernelName"), at[string](s, "name")), s})
	}
	c.collect(at[object](root, "library"))
	if err := check(c); err != nil {
		return nil, err
	}
	return c, c.checkIndices()
}

func (c *Catalog) checkOutline() error {
	return c.checkShape(mapWith(required("solutions", listOf(mapWith(required("index", integer)))), required("library", mapWith())))
}

func (c *Catalog) checkShape(s shape) error {
	if err := s(c.root); err != nil {
		return fmt.Errorf("the catalog %w", err)
	}
	return nil
}

func (f *Format) check(c *Catalog) error {
	if c.isIndexed && !f.readsCompressed {
		return errors.New("the catalog is indexed, which this host cannot read")
	}
	return cmp.Or(c.checkShape(f.shape()), c.checkKeys())
}

// IsClassic reports whether the record is in classic Tensile's form, whose name is its kernel's.
func (l Listing) IsClassic() bool { return at[string](l.record, "kernelName") == "" }

func items[T any](values []any) []T {
	typed := make([]T, len(values))
	for i, value := range values {
		typed[i], _ = value.(T)
	}
	return typed
}

func (c *Catalog) collect(node any) {
	switch kind := at[string](node, "type"); kind {
	case "Hardware", "Problem":
		for _, r := range at[[]any](node, "rows") {
			c.collect(at[object](r, "library"))
		}
	case "ProblemMap":
		for _, child := range at[object](node, "map") {
			c.collect(child)
		}
	case "Placeholder":
		c.Placeholders = append(c.Placeholders, at[string](node, "value"))
	case "Single":
		c.Tables = append(c.Tables, Table{Kind: kind, Indices: []int{at[int](node, "index")}})
	case "Prediction":
		c.Tables = append(c.Tables, Table{Kind: kind, Indices: items[int](at[[]any](node, "table"))})
	case "FreeSize", "Matching":
		table := Table{Kind: kind, properties: len(at[[]any](node, "properties"))}
		for _, r := range at[[]any](node, "table") {
			table.Indices = append(table.Indices, at[int](r, "index"))
			if kind == "Matching" {
				table.Kind, table.Keys = at[string](node, "distance"), append(table.Keys, items[int](at[[]any](r, "key")))
			}
		}
		c.Tables = append(c.Tables, table)
	}
}

func (c *Catalog) checkIndices() error {
	known := map[int]bool{}
	for _, s := range c.Solutions {
		if known[s.Index] {
			return fmt.Errorf("two solutions have index %d", s.Index)
		}
		known[s.Index] = true
	}
	for _, table := range c.Tables {
		if i := slices.IndexFunc(table.Indices, func(index int) bool { return !known[index] }); i >= 0 {
			return fmt.Errorf("a table names solution index %d, which is not in the file", table.Indices[i])
		}
	}
	return nil
}

func (c *Catalog) checkKeys() error {
	for _, table := range c.Tables {
		if slices.ContainsFunc(table.Keys, func(key []int) bool { return len(key) != table.properties }) {
			return fmt.Errorf("a table of distance %s has %d properties and a key of another length", table.Kind, table.properties)
		}
		if !slices.IsSortedFunc(table.Keys, slices.Compare) {
			return fmt.Errorf("a table of distance %s is not sorted by key, and the host bisects it", table.Kind)
		}
	}
	return nil
}
