// Package launch runs the kernels of a rocm_kernel_library. A [Manifest] says how to turn a caller's
// [Args] into kernel launches; a [Library] joins it to its code object on a [Device].
package launch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// Version is the version of the manifest format that this package reads and writes.
const Version = 1

// A Manifest describes the kernels of one code object.
type Manifest struct {
	Version int `json:"version"`
	// Target is the target ID that the code object was built for, such as gfx942.
	Target string `json:"target"`
	// CodeObject is the name of a file beside the manifest.
	CodeObject string     `json:"codeObject"`
	Kernels    []Kernel   `json:"kernels"`
	Solutions  []Solution `json:"solutions"`
}

// An Expression computes a number or a condition from a kernel's parameters. Where one is optional, empty means 0.
type Expression string

// A Kernel is one entry point, and the way to launch it.
type Kernel struct {
	Name string `json:"name"`
	// Symbol is the entry point, if it is not Name. Kernels that launch one in different ways share it.
	Symbol string `json:"symbol,omitempty"`
	// CodeObject is the file that defines the entry point, if it is not the manifest's.
	CodeObject string `json:"codeObject,omitempty"`
	// Parameters are what the caller supplies.
	Parameters []Parameter `json:"parameters"`
	// Arguments are what the kernel receives, by rising offset.
	Arguments     []Argument `json:"arguments"`
	WorkgroupSize [3]int     `json:"workgroupSize"`
	// Workgroups is the grid. If it is empty, the kernel is not launched.
	Workgroups [3]Expression `json:"workgroups"`
	// DynamicLDS is added to the LDS that the code object declares, in bytes.
	DynamicLDS Expression `json:"dynamicLDS,omitempty"`
	// Scratch is the size of the memory at the parameter [ScratchParameter], whose contents may be anything.
	Scratch Expression `json:"scratch,omitempty"`
	// ZeroedScratch is the size of the memory at [ZeroedScratchParameter], which is zero before and after.
	ZeroedScratch Expression  `json:"zeroedScratch,omitempty"`
	Predicates    []Predicate `json:"predicates,omitempty"`
}

// The parameters that point to scratch memory. The kernels of a solution share it.
const (
	ScratchParameter       = "scratch"
	ZeroedScratchParameter = "zeroedScratch"
)

// A Parameter is a named value that the caller supplies.
type Parameter struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// An Argument is a value in a kernel's argument buffer.
type Argument struct {
	Name   string     `json:"name"`
	Type   Type       `json:"type"`
	Offset int        `json:"offset"`
	Value  Expression `json:"value"`
}

// A Predicate is a condition that must hold for a launch to be right.
type Predicate struct {
	Holds Expression `json:"holds"`
	// Reason tells the caller what is required.
	Reason string `json:"reason"`
}

// A Solution is kernels that are launched in order, on one stream, with one set of [Args].
type Solution struct {
	Name string `json:"name"`
	// Properties say what the solution computes and how, for [Manifest.Select].
	Properties map[string]string `json:"properties,omitempty"`
	Kernels    []string          `json:"kernels"`
	// TunedFor lists the values of integer parameters at which the solution is the best, for [Manifest.Choose].
	TunedFor []map[string]int `json:"tunedFor,omitempty"`
}

// ReadManifest reads and checks the manifest in a file.
func ReadManifest(path string) (*Manifest, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := ParseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// ParseManifest reads and checks a manifest.
func ParseManifest(data []byte) (*Manifest, error) {
	// The version comes first: a later format's new keys should not be reported as mistakes.
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("not a manifest: %w", err)
	}
	if head.Version != Version {
		return nil, versionError(head.Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	m := new(Manifest)
	if err := decoder.Decode(m); err != nil {
		return nil, fmt.Errorf("not a manifest: %w", err)
	}
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return m, nil
}

func versionError(version int) error {
	return fmt.Errorf("the manifest has version %d, and only version %d can be read", version, Version)
}

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

func checkName(name string) error {
	if !identifier.MatchString(name) || token.IsKeyword(name) {
		return fmt.Errorf("%q cannot be a name: use a letter, then letters, digits and underscores, and no keyword of Go", name)
	}
	return nil
}

// codeObjects lists the manifest's own, and then the others that its kernels name.
func (m *Manifest) codeObjects() []string {
	names := []string{m.CodeObject}
	for _, k := range m.Kernels {
		if k.CodeObject != "" && !slices.Contains(names, k.CodeObject) {
			names = append(names, k.CodeObject)
		}
	}
	return names
}

// Validate checks the manifest's names, layouts and expressions, and the types of the latter.
func (m *Manifest) Validate() error {
	if m.Version != Version {
		return versionError(m.Version)
	}
	for _, name := range m.codeObjects() {
		if !filepath.IsLocal(name) || filepath.Base(name) != name {
			return fmt.Errorf("codeObject %q is not the name of a file beside the manifest", name)
		}
	}
	kernels := map[string]*Kernel{}
	for i := range m.Kernels {
		k := &m.Kernels[i]
		if kernels[k.Name] != nil {
			return fmt.Errorf("two kernels are named %s", k.Name)
		}
		kernels[k.Name] = k
		if _, err := compile(k); err != nil {
			return err
		}
	}
	solutions := map[string]bool{}
	for _, s := range m.Solutions {
		if err := checkName(s.Name); err != nil {
			return fmt.Errorf("solution: %w", err)
		}
		if solutions[s.Name] {
			return fmt.Errorf("two solutions are named %s", s.Name)
		}
		solutions[s.Name] = true
		if kernels[s.Name] != nil && !slices.Equal(s.Kernels, []string{s.Name}) {
			return fmt.Errorf("solution %s has the name of a kernel, and is not just that kernel", s.Name)
		}
		if _, _, err := s.resolve(func(name string) *Kernel { return kernels[name] }); err != nil {
			return err
		}
	}
	return nil
}

// resolve finds a solution's kernels, and the parameters that they take between them.
func (s Solution) resolve(find func(name string) *Kernel) (kernels []*Kernel, parameters []Parameter, err error) {
	if len(s.Kernels) == 0 {
		return nil, nil, fmt.Errorf("solution %s has no kernels", s.Name)
	}
	for _, name := range s.Kernels {
		k := find(name)
		if k == nil {
			return nil, nil, fmt.Errorf("the manifest has no kernel %q", name)
		}
		kernels = append(kernels, k)
		for _, p := range k.Parameters {
			i := slices.IndexFunc(parameters, func(q Parameter) bool { return q.Name == p.Name })
			if i < 0 {
				parameters = append(parameters, p)
			} else if parameters[i].Type != p.Type {
				return nil, nil, fmt.Errorf("solution %s: parameter %s is both %s and %s", s.Name, p.Name, parameters[i].Type, p.Type)
			}
		}
	}
	return kernels, parameters, nil
}

// Select lists the names of the solutions that have all the given properties.
func (m *Manifest) Select(properties map[string]string) []string {
	var names []string
	for _, s := range m.Solutions {
		matches := true
		for key, value := range properties {
			matches = matches && s.Properties[key] == value
		}
		if matches {
			names = append(names, s.Name)
		}
	}
	return names
}
