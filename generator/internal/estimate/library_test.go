package estimate

import (
	"math"
	"path/filepath"
	"testing"

	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/shapes"
	"rules_rocm/internal/testenv"
)

// ownLibrary describes the project's gfx942 library as its report would, with each solution's design by its index.
func ownLibrary(t *testing.T) (r report.Report, designs []plan.Design) {
	paths, err := filepath.Glob("../../../kernels/logic/gfx942/*.yaml")
	testenv.Must(t, err)
	for _, path := range paths {
		file, err := logic.Read(path, logic.Options{})
		testenv.Must(t, err)
		described := report.File{Source: path, Host: hosts.Default.Name(), Kind: string(file.LibraryType)}
		described.Target.Arch = file.Architecture
		for _, g := range file.Groups {
			if g.Problem.TransposeA && g.Problem.TransposeB || g.Problem.DestDataType.Bytes() > 2 || file.Table == nil {
				continue // AMD's tables have no such rows
			}
			problem, one := report.Problem{Name: g.Problem.Name(), Keys: g.Problem.Keys()}, *file
			for _, row := range file.Table {
				problem.Table = append(problem.Table, report.Row{Size: row.Size, Index: len(designs) + row.Position})
			}
			one.Groups = []logic.Group{g}
			design(t, &one, func(d plan.Design) {
				problem.Solutions = append(problem.Solutions, report.Solution{Index: len(designs), Conditions: d.Conditions()})
				designs = append(designs, d)
			})
			described.Problems = append(described.Problems, problem)
		}
		r.Files = append(r.Files, described)
	}
	return r, designs
}

func TestOwnLibraryIsNearAMDsWinnersByTheEstimate(t *testing.T) {
	const pyTorchsWorkspace = 76 << 20
	tables := readTables(t)
	library, designs := ownLibrary(t)
	router, err := library.Router("gfx942", 0, pyTorchsWorkspace)
	testenv.Must(t, err)
	var all, rows float64
	for _, file := range tables {
		if file.Arch != "gfx942" {
			continue
		}
		m, logs := machineOf(t, file.Arch, file.CUCount), 0.0
		for row, size := range file.Sizes {
			pick := router.Route(shapes.Call{Size: size, Type: shapes.TypeOf(&file.Problem)})
			if pick.Solution == nil {
				t.Fatalf("%s, %v: %s", file.Name, size, pick.WhyNot)
			}
			ours := m.Kernel(designs[pick.Solution.Index])
			logs += math.Log(m.Cycles(&ours, size) / m.Cycles(&file.Kernels[file.Winners[row]], size))
		}
		t.Logf("%.2f: %s", math.Exp(logs/float64(len(file.Sizes))), file.Name)
		all, rows = all+logs, rows+float64(len(file.Sizes))
	}
	ratio := math.Exp(all / rows)
	t.Logf("the library's pick takes %.3f times the cycles of AMD's winner, by the estimate, over %.0f rows", ratio, rows)
	if !(ratio <= 1.15) {
		t.Error("want 1.15 or less")
	}
}
