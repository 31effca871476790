package host

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
)

var (
	printedKernel = regexp.MustCompile(`^(\w+)(?:\.\.\.)?\n l\((\d+), 1, 1\) x g\((\d+), (\d+), (\d+)\)`)
	printedField  = regexp.MustCompile(`\[(\d+)\.\.(\d+)\] (\w+) \((.*)\)`)
	printedKey    = regexp.MustCompile(`(\w+) (-?\d+)`)
	printedTile   = regexp.MustCompile(`_MT(\d+)x(\d+)x(\d+)`)
)

// A printedCall is a call to the real rocBLAS, as TENSILE_DB=0x40 prints it.
type printedCall struct {
	title    string
	launches []Launch
	// values has each argument's text, by its name in lower case.
	values map[string]string
}

func (p printedCall) number(names ...string) int {
	for _, name := range names {
		if n, err := strconv.ParseUint(p.values[name], 0, 64); err == nil {
			return int(n)
		}
	}
	return 0
}

func parseScalar(text string) complex128 {
	var re, im float64
	_, _ = fmt.Sscan(strings.NewReplacer("(", "", ",", " ", ")", "").Replace(text), &re, &im) // A real one has no second part.
	return complex(re, im)
}

func integers(texts []string) (list []int) {
	for _, text := range texts {
		n, _ := strconv.Atoi(text)
		list = append(list, n)
	}
	return list
}

func parseCall(text string) printedCall {
	parts := strings.Split(text, "\nKernel ")
	p := printedCall{title: parts[0], values: map[string]string{}}
	for _, part := range parts[1:] {
		head := printedKernel.FindStringSubmatch(part)
		shape := integers(head[2:])
		launch := Launch{Kernel: head[1], Threads: shape[0], Workgroups: [3]int(shape[1:])}
		for _, field := range printedField.FindAllStringSubmatch(part, -1) {
			place, name := integers(field[1:3]), strings.ToLower(field[3])
			value := make([]byte, 8)
			if size := place[1] + 1 - place[0]; strings.HasPrefix(name, "alpha") || strings.HasPrefix(name, "beta") {
				typ := map[bool]number.Type{true: number.Half, false: number.Float}[size == 2].Format()
				typ.Put(value, real(parseScalar(field[4])))
				typ.Put(value[4:], imag(parseScalar(field[4])))
			} else {
				n, _ := strconv.ParseUint(field[4], 0, 64)
				binary.LittleEndian.PutUint64(value, n)
			}
			launch.Args = append(append(launch.Args, make([]byte, place[0]-len(launch.Args))...), value[:place[1]+1-place[0]]...)
			// The GEMM kernel has the caller's scalars, and the helper before it leaves out strides that it does not need.
			if p.values[name] == "" || p.values[name] == "0" {
				p.values[name] = field[4]
			}
		}
		p.launches = append(p.launches, launch)
	}
	return p
}

// unstated gives, by a part of a call's title, what its catalog had and the recording does not say.
var unstated = map[string]map[string]any{
	"f16 compute":                {"staggerU": 32, "staggerStrideShift": 2},
	"A conjugated":               {"staggerU": 32, "staggerStrideShift": 2, "workGroupMapping": 8},
	"alpha 0":                    {"workGroupMapping": 8},
	"fp16_alt_impl":              {"workGroupMapping": 2},
	"a source kernel":            {"staggerU": 32, "staggerStrideShift": 3, "sourceKernel": true},
	"persistentKernelAlongBatch": {"persistentKernelAlongBatch": true},
	"as many tiles":              {"globalAccumulation": 3},
}

// solution reads a record that is made of the title and the GEMM kernel's name.
func (p printedCall) solution(t *testing.T) *Solution {
	var gemm Launch
	for _, l := range p.launches {
		if strings.HasPrefix(l.Kernel, "Cijk_A") || strings.HasPrefix(l.Kernel, "probe") {
			gemm = l
		}
	}
	tile := []int{16, 16, 16}
	if named := printedTile.FindStringSubmatch(gemm.Kernel); named != nil {
		tile = integers(named[1:])
	}
	mapping := map[string]any{
		"workGroup": []int{gemm.Threads, 1, 1}, "macroTile": []int{tile[0], tile[1], 1}, "depthU": tile[2],
		"globalSplitU": 1, "workGroupMapping": 1, "workspaceSizePerElemC": 4,
	}
	for _, key := range printedKey.FindAllStringSubmatch(p.title, -1) {
		mapping[key[1]] = integers(key[2:])[0]
	}
	for part, keys := range unstated {
		if strings.Contains(p.title, part) {
			maps.Copy(mapping, keys)
		}
	}
	has := func(mark string) bool { return strings.Contains(gemm.Kernel, mark) }
	typ, operandA := number.Float, "Ailk"
	if has("_HB_") || has("_HHS_") {
		typ = number.Half
	} else if has("_CB_") {
		typ, operandA = number.ComplexFloat, "AlikC"
	}
	raw, err := msgpack.Marshal(map[string]any{"name": gemm.Kernel, "sizeMapping": mapping, "problemType": map[string]any{
		"operationIdentifier": "Contraction_l_" + operandA + "_Bljk_Cijk_Dijk", "aType": typ, "bType": typ, "cType": typ, "dType": typ,
		"useBeta": true, "highPrecisionAccumulate": has("_HHS_"), "stridedBatched": !has("_GB_"),
	}})
	testenv.Must(t, err)
	r, err := readRecord(raw, Releases[0])
	testenv.Must(t, cmp.Or(err, r.Validate()))
	return r.Solution
}

func (p printedCall) call(computeUnits int) *Call {
	matrix := func(x string) Matrix {
		return Matrix{Addr: uint64(p.number(x, "batch"+x)), LD: p.number("stride" + x + "1"), Stride: p.number("stride" + x + "2")}
	}
	g := GEMM{
		Size: Size{M: p.number("size_0"), N: p.number("size_1"), Batch: p.number("size_2"), K: p.number("size_3", "sizesum")},
		A:    matrix("a"), B: matrix("b"), C: matrix("c"), D: matrix("d"),
	}
	if strings.Contains(p.title, "with K 40") {
		g.K = 40
	}
	alpha, beta := parseScalar(p.values["alpha"]), parseScalar(p.values["beta"])
	g.Alpha, g.Imaginary.Alpha, g.Beta, g.Imaginary.Beta = real(alpha), imag(alpha), real(beta), imag(beta)
	return &Call{GEMMs: []GEMM{g}, ComputeUnits: computeUnits, StreamKGrid: computeUnits, Workspace: uint64(p.number("ws", "ws_d"))}
}

func TestLaunchesEqualThoseOfRocBLAS(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "expected/rocblas-launches"), "*.txt"))
	testenv.Must(t, err)
	calls := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		testenv.Must(t, err)
		parts := strings.Split(string(text), "\n\n# ")
		computeUnits := integers(regexp.MustCompile(`(\d+) CUs`).FindStringSubmatch(parts[0]))[1]
		for _, part := range parts[1:] {
			calls++
			printed := parseCall(part)
			t.Run(printed.title, func(t *testing.T) {
				launches := printed.solution(t).Plan(printed.call(computeUnits)).Launches
				if len(launches) != len(printed.launches) {
					t.Fatalf("%d launches, want %d", len(launches), len(printed.launches))
				}
				for i, got := range launches {
					want := printed.launches[i]
					if got.Kernel != want.Kernel || got.Workgroups != want.Workgroups || got.Threads != want.Threads || !bytes.Equal(got.Args, want.Args) {
						t.Errorf("launch %d is\n%x, want\n%x", i, got, want)
					}
				}
			})
		}
	}
	if calls != 21 {
		t.Errorf("%d calls are recorded, want 21", calls)
	}
}
