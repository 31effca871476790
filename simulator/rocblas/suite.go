package rocblas

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/simulator/stock"
)

// Functions are those whose cases can be selected: the GEMMs, and some that are built on them.
var Functions = []string{
	"gemm", "gemm_batched", "gemm_strided_batched", "gemm_ex", "gemm_batched_ex", "gemm_strided_batched_ex",
	"trsm", "trmm", "syrk", "symm",
}

// A Selection chooses among rocblas-test's cases. Its zero value keeps all of the quick ones that have a result.
type Selection struct {
	// Category is one of AMD's. Empty means "quick".
	Category string
	// Functions are patterns in the syntax of filepath.Match.
	Functions []string
	// Types keeps only these of Types().
	Types []string
	// MaxWork leaves out cases of more multiply-adds than this, or whose matrices span more elements.
	MaxWork int64
	// Sample is how many cases to draw from each function, with Seed. They are spread evenly over its problem types.
	Sample int
	Seed   uint64
	// Numbers keeps only the cases at these positions in their groups.
	Numbers []int
}

// Select returns a group for each selected function that has a case.
func (i Install) Select(s Selection) ([]stock.Group, error) {
	return s.from(i.path("share/librocblas*-tests/data/rocblas_gtest.data"), i.members)
}

func (s Selection) from(file string, members []string) ([]stock.Group, error) {
	functions, err := s.functions()
	if err != nil {
		return nil, err
	}
	for _, name := range s.Types {
		if !slices.Contains(Types(), name) {
			return nil, fmt.Errorf("there are no types %q: choose from %s", name, strings.Join(Types(), ", "))
		}
	}
	if s.Category == "" {
		s.Category = "quick"
	}
	signature, records, err := readRecords(file, members, func(r record) bool {
		if !slices.Contains(functions, r.text("function")) || r.text("category") != s.Category {
			return false
		}
		_, served := r.types()
		return served && r.hasResult()
	})
	if err != nil {
		return nil, err
	}
	byFunction := map[string][]record{}
	for _, r := range records {
		function := r.text("function")
		if function == "gemm_strided_batched_ex" {
			r.set("pointer_mode_device", 1) // Otherwise the client compares nothing.
		}
		byFunction[function] = append(byFunction[function], r)
	}
	var groups []stock.Group
	for _, function := range functions {
		g := stock.Group{Name: function, Signature: signature}
		if s.fill(&g, withEveryTranspose(byFunction[function])); len(g.Cases)+g.TooLarge > 0 {
			groups = append(groups, g)
		}
	}
	return groups, nil
}

func (s Selection) functions() ([]string, error) {
	matches := func(pattern, function string) bool {
		ok, _ := filepath.Match(pattern, function) // A bad pattern is reported as unmatched.
		return ok
	}
	for _, pattern := range s.Functions {
		if !slices.ContainsFunc(Functions, func(function string) bool { return matches(pattern, function) }) {
			return nil, fmt.Errorf("no function is named %s: choose from %s", pattern, strings.Join(Functions, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(Functions), func(function string) bool {
		return len(s.Functions) > 0 && !slices.ContainsFunc(s.Functions, func(pattern string) bool { return matches(pattern, function) })
	}), nil
}

// withEveryTranspose adds the problem types for which AMD has no case of a function, as copies of its NN cases.
func withEveryTranspose(records []record) []record {
	byProblem := map[Problem][]record{}
	for _, r := range records {
		p := r.problem()
		byProblem[p] = append(byProblem[p], r)
	}
	for _, p := range Problems(nil) {
		if !slices.ContainsFunc(byProblem[p], record.isFullProduct) {
			for _, r := range byProblem[Problem{p.Types, "NN", p.PointerArrays}] {
				records = append(records, r.transposed(p.Transposes))
			}
		}
	}
	return records
}

func (s Selection) fill(g *stock.Group, records []record) {
	var problems []Problem
	piles := map[Problem][]stock.Case{}
	for number, r := range records {
		p := r.problem()
		switch {
		case s.Numbers != nil && !slices.Contains(s.Numbers, number), len(s.Types) > 0 && !slices.Contains(s.Types, p.Types):
		case s.MaxWork > 0 && max(r.work(), r.extent()) > s.MaxWork:
			g.TooLarge++
		default:
			if piles[p] == nil {
				problems = append(problems, p)
			}
			piles[p] = append(piles[p], stock.Case{Number: number, Work: r.work(), Data: r.data})
		}
	}
	// The first case of each pile is sure to reach the library. The others take turns, so that no pile is favoured.
	var rounds [][]stock.Case
	for _, p := range problems {
		pile := piles[p]
		stock.Shuffle(pile, g.Name+" "+p.String(), s.Seed)
		if at := slices.IndexFunc(pile, func(c stock.Case) bool { return records[c.Number].isFullProduct() }); at > 0 {
			pile[0], pile[at] = pile[at], pile[0]
		}
		for round, c := range pile {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], c)
		}
	}
	for _, round := range rounds {
		if wanted := s.Sample - len(g.Cases); s.Sample > 0 && wanted <= len(round) {
			stock.Shuffle(round, g.Name, s.Seed)
			g.Cases = append(g.Cases, round[:wanted]...)
			break
		}
		g.Cases = append(g.Cases, round...)
	}
	slices.SortFunc(g.Cases, func(a, b stock.Case) int { return a.Number - b.Number })
}
