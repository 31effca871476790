package hipblaslt

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A Selection chooses cases from test YAML. Its zero value keeps all that apply to the target.
type Selection struct {
	// Category is one of AMD's, such as "quick".
	Category string
	// Groups are patterns for the tests' names, in the syntax of filepath.Match.
	Groups []string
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

// A Group is the chosen cases that share a name.
type Group struct {
	Name  string
	Cases []Case
	// TooLarge counts the cases that MaxWork left out.
	TooLarge int
	// signature starts a data file, and lets the client check the records' layout.
	signature []byte
}

// A Case is one record of hipblaslt-test's data.
type Case struct {
	// Number is its position among all of its group's cases for the target.
	Number int
	// Work is its count of multiply-adds.
	Work   int64
	record []byte
}

// Select expands a file of hipblaslt-test's YAML with AMD's own script, and chooses among the cases
// that apply to a target.
func (i Install) Select(file, target string, s Selection) ([]Group, error) {
	document, err := readSuite(file, s.Include)
	if err != nil {
		return nil, err
	}
	layout, err := readLayout(field(document, "Arguments"))
	if err == nil {
		err = s.dropOtherTests(field(document, "Tests"))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	data, err := i.expand(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	signature, records, err := layout.split(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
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
			at, groups = len(groups), append(groups, Group{Name: name, signature: signature})
		}
		groups[at].Cases = append(groups[at].Cases, Case{len(groups[at].Cases), r.work(), r.data})
	}
	for at := range groups {
		s.thin(&groups[at])
	}
	return groups, nil
}

func (s Selection) thin(g *Group) {
	if s.Numbers != nil {
		g.Cases = slices.DeleteFunc(g.Cases, func(c Case) bool { return !slices.Contains(s.Numbers, c.Number) })
	}
	all := len(g.Cases)
	g.Cases = slices.DeleteFunc(g.Cases, func(c Case) bool { return s.MaxWork > 0 && c.Work > s.MaxWork })
	g.TooLarge = all - len(g.Cases)
	if s.Sample <= 0 || s.Sample >= len(g.Cases) {
		return
	}
	// Each group has its own stream, so its sample is the same whatever else is selected.
	name := fnv.New64a()
	_, _ = name.Write([]byte(g.Name))
	rand.New(rand.NewPCG(s.Seed, name.Sum64())).Shuffle(len(g.Cases), func(a, b int) {
		g.Cases[a], g.Cases[b] = g.Cases[b], g.Cases[a]
	})
	g.Cases = g.Cases[:s.Sample]
	slices.SortFunc(g.Cases, func(a, b Case) int { return a.Number - b.Number })
}

// dropOtherTests spares AMD's script, which is slow, the tests that cannot be selected.
func (s Selection) dropOtherTests(tests *yaml.Node) error {
	unmatched := slices.Clone(s.Groups)
	tests.Content = slices.DeleteFunc(tests.Content, func(test *yaml.Node) bool {
		matches := func(pattern string) bool {
			ok, _ := filepath.Match(pattern, field(test, "name").Value) // A bad pattern is reported as unmatched.
			return ok
		}
		unmatched = slices.DeleteFunc(unmatched, matches)
		category := field(test, "category").Value
		return len(s.Groups) > 0 && !slices.ContainsFunc(s.Groups, matches) ||
			s.Category != "" && category != "" && category != s.Category
	})
	if len(unmatched) > 0 {
		return fmt.Errorf("no test is named %s", strings.Join(unmatched, " or "))
	}
	if len(tests.Content) == 0 {
		return fmt.Errorf("no test is selected")
	}
	return nil
}

func (i Install) expand(document *yaml.Node) ([]byte, error) {
	source, err := yaml.Marshal(document)
	if err != nil {
		return nil, err
	}
	cmd := i.command(i.path("bin/python3"), "-B", "-s", i.testFile("hipblaslt_gentest.py"), "-o", "/dev/stdout")
	cmd.Env = append(cmd.Env, "PYTHONHOME="+i.path(""), "PYTHONPATH="+i.path("lib/python3/dist-packages"))
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(source), &complaints
	data, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("hipblaslt_gentest.py: %w\n%s", err, &complaints)
	}
	return data, nil
}

func readSuite(file string, include []string) (*yaml.Node, error) {
	source, err := readWithIncludes(file, include, 0)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		return nil, fmt.Errorf("%s, with its includes in place: %w", file, err)
	}
	if len(document.Content) == 0 {
		return nil, fmt.Errorf("%s is empty", file)
	}
	return document.Content[0], nil
}

// includeLine is AMD's extension to YAML, which pastes a file in.
var includeLine = regexp.MustCompile(`^include\s*:\s*([-.\w/]+)`)

func readWithIncludes(file string, include []string, depth int) ([]byte, error) {
	if depth > 16 {
		return nil, fmt.Errorf("%s includes itself", file)
	}
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var whole []byte
	for line := range bytes.Lines(bytes.TrimPrefix(source, []byte("\ufeff"))) {
		if match := includeLine.FindSubmatch(line); match != nil {
			path := filepath.Join(filepath.Dir(file), string(match[1]))
			for _, dir := range include {
				if _, err := os.Stat(path); err != nil {
					path = filepath.Join(dir, string(match[1]))
				}
			}
			if line, err = readWithIncludes(path, include, depth+1); err != nil {
				return nil, err
			}
		}
		whole = append(whole, line...)
	}
	return append(whole, '\n'), nil
}

// field returns the value of a key in a mapping, or an empty node.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for at := 0; at+1 < len(mapping.Content); at += 2 {
		if mapping.Content[at].Value == key {
			return mapping.Content[at+1]
		}
	}
	return &yaml.Node{}
}
