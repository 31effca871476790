package manifestcheck

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"rules_rocm/internal/number"
	"rules_rocm/launch"
)

// A Case is one size at which to check a solution.
type Case struct {
	Name string
	// Run returns a *launch.Refusal if the solution's predicates exclude the size.
	Run func(*rand.Rand) error
}

// Cases returns those of a solution. The first is ragged, and serves as a quick check.
func (l *Library) Cases(s launch.Solution, commands map[string]Command) ([]Case, error) {
	switch s.Properties["family"] {
	case "dlrm":
		return l.dlrmCases(s)
	case "command":
		if c, ok := commands[s.Name]; ok {
			return l.commandCases(c), nil
		}
		return nil, fmt.Errorf("none of the source files has the command %s", s.Name)
	}
	return nil, fmt.Errorf("%s is neither a command nor a DLRM kernel", s.Name)
}

// check checks and frees a problem, unless err says that it could not be made.
func check(p *Problem, err error) error {
	if err == nil {
		err = p.Check(InRange)
	}
	if p == nil {
		return err
	}
	if err != nil {
		err = fmt.Errorf("with the sizes %v: %w", p.Sizes, err)
	}
	return errors.Join(err, p.Free())
}

// dlrmCases gives the ragged case five tiles of rows. These leave idle waves in any block that has several,
// and take more than one block of most shapes.
func (l *Library) dlrmCases(s launch.Solution) ([]Case, error) {
	tile, err := strconv.Atoi(s.Properties["tile"])
	if err != nil {
		return nil, fmt.Errorf("the tile of %s: %w", s.Name, err)
	}
	tiles := func(name string, m, k, b int) Case {
		return Case{name, func(random *rand.Rand) error { return check(l.DLRMProblem(s, m*tile, k*tile, b, random)) }}
	}
	return []Case{tiles("ragged", 5, 3, 2), tiles("one-tile", 1, 1, 3), tiles("deep", 2, 9, 1)}, nil
}

// extent is the rows, columns and matrices of a result, and the depth of its contraction.
type extent [4]int

var commandExtents = []struct {
	name string
	extent
}{
	{"ragged", extent{137, 67, 2, 83}},
	{"whole", extent{128, 128, 1, 128}},
	{"tall", extent{530, 5, 1, 40}},
	{"wide", extent{6, 270, 3, 19}},
	{"tiny", extent{1, 3, 1, 1}},
	{"no-depth", extent{9, 5, 1, 0}},
}

// sizes gives each size of a command the extent of its first use. A list is as long as a matrix.
func (e extent) sizes(c Command) map[string]int {
	sizes := map[string]int{"WGM": 2, "numWGs": 3}
	for _, k := range slices.Backward(c.kernels()) {
		shape := k.shape()
		for _, d := range k.Tensors {
			for _, size := range d.Sizes {
				switch axis := slices.Index(shape, size); {
				case axis < 0:
					sizes[size] = e[3]
				case len(shape) == 1 && len(c.Sequence) == 0:
					sizes[size] = e[0] * e[1]
				default:
					sizes[size] = e[axis]
				}
			}
		}
	}
	return sizes
}

func (l *Library) commandCases(c Command) []Case {
	// A scalar is usually a factor, a rate or a limit, which makes little sense unless it is positive.
	draw := func(random *rand.Rand, name string, f *number.Format) float64 {
		if !f.Integer && slices.ContainsFunc(c.kernels(), func(k Command) bool { return k.Scalars[name] != "" }) {
			return 0.25 + random.Float64()/2
		}
		return Uniform(random, name, f)
	}
	var cases []Case
	for _, e := range commandExtents {
		cases = append(cases, Case{e.name, func(random *rand.Rand) error {
			return check(l.CommandProblem(c, l.deepened(c, e.extent).sizes(c), draw, random))
		}})
	}
	return cases
}

// deepened grows the depth until no predicate fails because of it, as a command without tail loops needs.
func (l *Library) deepened(c Command, e extent) extent {
	const deepest = 4096
	plan, err := l.Plan(c.Name)
	if err != nil {
		return e
	}
	failures := func(e extent) int {
		args := launch.Args{}
		for _, p := range plan.Parameters() {
			args[p.Name] = 2 * deepest // as a pointer and as a stride
		}
		for name, size := range e.sizes(c) {
			args[name] = size
		}
		var refusal *launch.Refusal
		if errors.As(plan.Check(args), &refusal) {
			return len(refusal.Failed)
		}
		return 0
	}
	flat := e
	flat[3] = 0
	for least := failures(flat); e[3] < deepest && failures(e) > least; {
		e[3]++
	}
	return e
}
