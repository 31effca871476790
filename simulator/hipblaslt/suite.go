package hipblaslt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/simulator/stock"
)

// A Selection chooses among hipblaslt-test's cases. Its zero value keeps all that apply to the target.
type Selection struct {
	// Category is one of AMD's, such as "quick".
	Category string
	// Groups are patterns for the tests' names, in the syntax of filepath.Match.
	Groups []string
	// Without leaves out the cases that need one of these Features.
	Without []string
	// MaxWork leaves out cases of more multiply-adds than this.
	MaxWork int64
	// Sample is how many cases to draw from each group, with Seed.
	Sample int
	Seed   uint64
	// Numbers keeps only the cases at these positions in their groups.
	Numbers []int
	// Include lists more folders to search for included files.
	Include []string
}

// Select expands a file of hipblaslt-test's YAML with AMD's own script, and chooses among the cases
// that apply to a target. With no file, it chooses among the release's packaged matmul cases.
func (i Install) Select(file, target string, s Selection) ([]Group, error) {
	for _, feature := range s.Without {
		if features[feature] == nil {
			return nil, fmt.Errorf("there is no feature %q to leave out: choose from %s", feature, strings.Join(Features(), ", "))
		}
	}
	read := i.expandedCases
	if file == "" {
		if !i.HasTestData {
			return nil, fmt.Errorf("hipBLASLt %s comes with no test data, so name a file of test YAML", i.Version)
		}
		read, file = i.packagedCases, i.testFile("hipblaslt_gtest.data")
	}
	signature, records, err := read(file, s)
	if err != nil {
		return nil, err
	}

	var groups []Group
	for _, r := range records {
		applies, err := r.appliesTo(target)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if !applies || s.Category != "" && r.text("category") != s.Category {
			continue
		}
		name := r.text("name")
		at := slices.IndexFunc(groups, func(g Group) bool { return g.Name == name })
		if at < 0 {
			at, groups = len(groups), append(groups, Group{Name: name, Signature: signature})
		}
		groups[at].Cases = append(groups[at].Cases, Case{Number: len(groups[at].Cases), Work: r.work(), Data: r.data})
	}
	for at := range groups {
		s.thin(&groups[at], records[0].layout)
	}
	return groups, nil
}

func (i Install) expandedCases(file string, s Selection) (signature []byte, records []record, err error) {
	// The last folder has the release's own hipblaslt_common.yaml, if Debian ships one.
	document, err := readSuite(file, append(slices.Clip(s.Include), i.testFile("")))
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", file, err)
		}
	}()
	layout, err := i.readLayout(field(document, "Arguments"))
	if err != nil {
		return nil, nil, err
	}
	if err := s.dropOtherTests(field(document, "Tests")); err != nil {
		return nil, nil, err
	}
	data, err := i.expand(document)
	if err != nil {
		return nil, nil, err
	}
	return layout.split(data)
}

func (i Install) packagedCases(file string, s Selection) (signature []byte, records []record, err error) {
	common, err := readSuite(i.testFile("hipblaslt_common.yaml"), nil)
	if err != nil {
		return nil, nil, err
	}
	layout, err := i.readLayout(field(common, "Arguments"))
	if err != nil {
		return nil, nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	if signature, records, err = layout.split(data); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	names := newNameFilter(s.Groups)
	records = slices.DeleteFunc(records, func(r record) bool {
		return !strings.HasPrefix(r.text("function"), "matmul") || !names.keeps(r.text("name"))
	})
	return signature, records, names.err()
}

// A nameFilter keeps the tests that patterns name, and notes which patterns name none.
type nameFilter struct{ patterns, unmatched []string }

func newNameFilter(patterns []string) *nameFilter {
	return &nameFilter{patterns, slices.Clone(patterns)}
}

func (f *nameFilter) keeps(name string) bool {
	matches := func(pattern string) bool {
		ok, _ := filepath.Match(pattern, name) // A bad pattern is reported as unmatched.
		return ok
	}
	f.unmatched = slices.DeleteFunc(f.unmatched, matches)
	return len(f.patterns) == 0 || slices.ContainsFunc(f.patterns, matches)
}

func (f *nameFilter) err() error {
	if len(f.unmatched) > 0 {
		return fmt.Errorf("no test is named %s", strings.Join(f.unmatched, " or "))
	}
	return nil
}

func (s Selection) thin(g *Group, l *layout) {
	drop := func(unwanted func(Case) bool) int {
		before := len(g.Cases)
		g.Cases = slices.DeleteFunc(g.Cases, unwanted)
		return before - len(g.Cases)
	}
	drop(func(c Case) bool { return s.Numbers != nil && !slices.Contains(s.Numbers, c.Number) })
	g.Unwanted = drop(func(c Case) bool {
		return slices.ContainsFunc(s.Without, func(feature string) bool { return features[feature](record{l, c.Data}) })
	})
	g.TooLarge = drop(func(c Case) bool { return s.MaxWork > 0 && c.Work > s.MaxWork })
	if s.Sample <= 0 || s.Sample >= len(g.Cases) {
		return
	}
	stock.Shuffle(g.Cases, g.Name, s.Seed)
	g.Cases = g.Cases[:s.Sample]
	slices.SortFunc(g.Cases, func(a, b Case) int { return a.Number - b.Number })
}

// dropOtherTests spares AMD's script, which is slow, the tests that cannot be selected.
func (s Selection) dropOtherTests(tests *yaml.Node) error {
	names := newNameFilter(s.Groups)
	tests.Content = slices.DeleteFunc(tests.Content, func(test *yaml.Node) bool {
		category := field(test, "category").Value
		return !names.keeps(field(test, "name").Value) || s.Category != "" && category != "" && category != s.Category
	})
	if err := names.err(); err != nil {
		return err
	}
	if len(tests.Content) == 0 {
		return fmt.Errorf("no test is selected")
	}
	return nil
}
