package plan

import (
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/internal/testenv"
)

// watched is a host that lists the positions of the solutions that it adapts.
type watched struct {
	host.Contract
	adapted *[]int
}

func (w watched) Adapt(e *host.Entry) error {
	*w.adapted = append(*w.adapted, e.Solution.Position)
	return w.Contract.Adapt(e)
}

func TestOnlyChangedSolutionsAreDesignedAgain(t *testing.T) {
	text := `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: S}
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 16}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 32}
`
	recent := &Recent{}
	for _, edit := range []struct {
		from, to string
		want     []int
	}{
		{"", "", []int{0, 1}},
		{"Solutions:", "# a comment\nSolutions:", nil},
		{"DepthU: 32", "DepthU: 64", []int{1}},
		{"DataType: S", "DataType: S, TransposeA: true", []int{0, 1}},
	} {
		var adapted []int
		text = strings.Replace(text, edit.from, edit.to, 1)
		options := Options{Host: watched{hosts.Default, &adapted}, Recent: recent}
		file, err := logic.Parse("f", []byte(text), options.Reading(gfx942))
		testenv.Must(t, err)
		_, err = ExpandFile(file, gfx942, options)
		testenv.Must(t, err)
		if !slices.Equal(adapted, edit.want) {
			t.Errorf("after writing %q, solutions %v were designed; want %v", edit.to, adapted, edit.want)
		}
	}
}
