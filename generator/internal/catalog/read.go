package catalog

import (
	"fmt"
	"os"
	"slices"
)

// Catalog is what a .dat file says, ours or AMD's.
type Catalog struct {
	Solutions     []Listing
	Tables        []Table
	Placeholders  []string
	HelperSymbols []string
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
}

// Read reads a catalog, and fails if the host could not load it.
func Read(path string) (*Catalog, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse is Read for a file's content.
func Parse(data []byte) (*Catalog, error) {
	root, err := decodeValue(data)
	if err != nil {
		return nil, err
	}
	if err := catalogShape()(root); err != nil {
		return nil, fmt.Errorf("the catalog %w", err)
	}
	c := &Catalog{HelperSymbols: items[string](at[[]any](root, "helperSymbols"))}
	for _, s := range at[[]any](root, "solutions") {
		c.Solutions = append(c.Solutions, Listing{at[int](s, "index"), at[string](s, "name"), at[string](s, "kernelName"), s})
	}
	c.collect(at[object](root, "library"))
	return c, c.checkTables()
}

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
		table := Table{Kind: kind}
		for _, r := range at[[]any](node, "table") {
			table.Indices = append(table.Indices, at[int](r, "index"))
			if kind == "Matching" {
				table.Kind, table.Keys = at[string](node, "distance"), append(table.Keys, items[int](at[[]any](r, "key")))
			}
		}
		c.Tables = append(c.Tables, table)
	}
}

func (c *Catalog) checkTables() error {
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
		if !slices.IsSortedFunc(table.Keys, slices.Compare) {
			return fmt.Errorf("a table of distance %s is not sorted by key, and the host bisects it", table.Kind)
		}
	}
	return nil
}
