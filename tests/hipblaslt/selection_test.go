package hipblaslt_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/tests/internal/kerneltest"
)

// A choice is a solution as its launch shows it. Solutions may share a kernel and differ in the rest.
type choice struct {
	Kernel                         string
	GlobalSplitU, WorkGroupMapping int
}

func choiceOf(l hipruntime.Launch) choice {
	return choice{l.Kernel, int(binary.LittleEndian.Uint16(l.Args[4:]) & 0x3fff), int(int16(binary.LittleEndian.Uint16(l.Args[8:])))}
}

// A table is the Equality rows of a logic file, read here without the generator's reader.
type table struct {
	computeUnits int
	// problems are lines for testdata/probe.c.in, less the index.
	problems []string
	want     []choice
}

func readTable(t *testing.T, file string) table {
	t.Helper()
	var (
		parts    []yaml.Node
		hardware struct {
			CUCount int `yaml:"CUCount"`
		}
		problem   map[string]any
		solutions []map[string]any
		rows      [][2][]float64
	)
	source, err := os.ReadFile(file)
	testenv.Must(t, err)
	testenv.Must(t, yaml.Unmarshal(source, &parts))
	if parts[2].Kind == yaml.MappingNode {
		testenv.Must(t, parts[2].Decode(&hardware))
	}
	testenv.Must(t, parts[4].Decode(&problem))
	testenv.Must(t, parts[5].Decode(&solutions))
	testenv.Must(t, parts[7].Decode(&rows))

	choices := map[int]choice{}
	for position, kernel := range kernelNames(t, file) {
		s := solutions[position]
		choices[s["SolutionIndex"].(int)] = choice{kernel, s["GlobalSplitU"].(int), s["WorkGroupMapping"].(int)}
	}

	flag := func(key string) int { return map[any]int{true: 1, 1: 1}[problem[key]] }
	hipType := map[any]int{0: 0, 4: 2, 7: 14}[problem["DataType"]]
	result := table{computeUnits: hardware.CUCount}
	for _, row := range rows {
		size := row[0]
		result.problems = append(result.problems, fmt.Sprintf("%d %d %d %d %.0f %.0f %.0f %.0f",
			hipType, flag("TransposeA"), flag("TransposeB"), flag("UseBias"), size[0], size[1], size[2], size[3]))
		result.want = append(result.want, choices[int(row[1][0])])
	}
	return result
}

// kernelNames returns the kernel of each solution in a logic file, by position.
func kernelNames(t *testing.T, file string) map[int]string {
	t.Helper()
	kernels := map[int]string{}
	for place, name := range kerneltest.KernelNames(t, file) {
		kernels[place.Position] = name
	}
	return kernels
}

func buildProbe(t *testing.T, install hipblaslt.Install) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "probe")
	runLLVM(t, "clang", "-x", "c", "-ffreestanding", "-nostdinc", "-c", "-o", program+".o", "testdata/probe.c.in")
	runLLVM(t, "ld.lld", "-pie", "--allow-shlib-undefined", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2",
		"-o", program, program+".o", "-L"+install.Libraries(), "-l:libhipblaslt.so.1", "-l:libc.so.6")
	return program
}

// probe returns each problem's solution index and GEMM launch. With nil indices, the heuristic chooses.
func probe(t *testing.T, host hipblaslt.Host, program string, problems []string, indices []int) ([]int, []choice) {
	t.Helper()
	var input, answers strings.Builder
	for i, problem := range problems {
		index := -1
		if indices != nil {
			index = indices[i]
		}
		fmt.Fprintln(&input, problem, index)
	}
	host.Options.DryRun = true
	launches := traceLibrary(&host)
	cmd := host.Command(program)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input.String()), &answers, t.Output()
	testenv.Must(t, host.Run(cmd))

	var found []int
	for i, answer := range strings.Fields(answers.String()) {
		index, err := strconv.Atoi(answer)
		if err != nil || index < 0 {
			t.Fatalf("nothing was launched for %q: %s", problems[i], answer)
		}
		found = append(found, index)
	}
	var choices []choice
	for _, l := range *launches {
		if !strings.Contains(l.Kernel, "_PostGSU") {
			choices = append(choices, choiceOf(l))
		}
	}
	return found, choices
}

func TestRealLogic(t *testing.T) {
	var files []string
	for _, types := range []string{"HHS", "BBS", "SB"} {
		matches, err := filepath.Glob(filepath.Join(testenv.Data(t, "corpus/bench"), "*_"+types+"_*.yaml"))
		testenv.Must(t, err)
		files = append(files, matches...)
	}
	host := simulated(t, "7.1.1", "gfx942", "")
	host.Library = createLibrary(t, "gfx942", files)
	program := buildProbe(t, host.Install)

	t.Run("each Equality row gets its solution, by size and by index", func(t *testing.T) {
		rows := 0
		for _, file := range files {
			table, host := readTable(t, file), host
			host.Options.ComputeUnits = table.computeUnits
			indices, bySize := probe(t, host, program, table.problems, nil)
			_, byIndex := probe(t, host, program, table.problems, indices)
			for how, got := range map[string][]choice{"size": bySize, "index": byIndex} {
				if diff := cmp.Diff(table.want, got); diff != "" {
					t.Errorf("%s, by %s (-want +got):\n%s", filepath.Base(file), how, diff)
				}
			}
			rows += len(table.problems)
		}
		if len(files) != 6 || rows != 359 {
			t.Errorf("tried %d rows of %d files, want 359 of 6", rows, len(files))
		}
	})

	t.Run("overrides give right answers", func(t *testing.T) {
		host := host
		host.Options.ComputeUnits = 80
		for _, problem := range []string{
			"-r f16_r --transA N --transB N",
			"-r f16_r --transA N --transB N --bias_vector --activation_type relu",
			"-r f16_r --transA T --transB N",
			"-r bf16_r --transA N --transB N",
			"-r bf16_r --transA N --transB T --bias_vector",
			"-r f32_r --transA T --transB N --bias_vector",
		} {
			for _, override := range []choice{{"", 3, 2}, {"", 1, 5}} {
				launches := bench(t, host, fmt.Sprintf("%s -m 264 -n 520 -k 136 --beta 2 --api_method cpp --splitk %d --wgm %d",
					problem, override.GlobalSplitU, override.WorkGroupMapping))
				override.Kernel = launches[0].Kernel
				if !slices.ContainsFunc(launches, func(l hipruntime.Launch) bool { return choiceOf(l) == override }) {
					t.Errorf("%s: launched %v, want %v", problem, choiceOf(launches[0]), override)
				}
			}
		}
	})
}
