package estimate

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

// table is one of AMD's Equality files, whose rows name the solutions that were fastest on hardware.
type table struct {
	Name      string
	Arch      string
	CUCount   int
	Problem   logic.ProblemType
	Kernels   []Kernel
	Tiles     []int // each kernel's, numbered from 0: its macro tile, DepthU and split
	TileCount int
	Sizes     []logic.Size
	Winners   []int // by size: a place in Kernels
	LeftOut   int   // rows whose winner is hand-written
}

// shape is a size with the measured times of many solutions.
type shape struct {
	Name         string
	Size         logic.Size
	Kernels      []Kernel
	Microseconds []float64
	Fastest      float64 // of all, those that we cannot build too
}

// halves deals a sorted list in turn: the constants were fitted to the first half, and the second was held out.
func halves[T any](sorted []T) (both [2][]T) {
	for i, item := range sorted {
		both[i%2] = append(both[i%2], item)
	}
	return both
}

func decompress(t *testing.T, name string) []byte {
	data, err := exec.Command("xz", "-dc", testenv.Data(t, name)).Output()
	testenv.Must(t, err)
	return data
}

func machineOf(t *testing.T, arch string, cuCount int) Machine {
	m, err := Lookup(arch, cuCount)
	testenv.Must(t, err)
	return m
}

var tablesRead []table

// readTables gives the f16, bf16 and fp8 Equality files of ROCm 6.4 that have 30 tiles or more, sorted by path.
func readTables(t *testing.T) (tables []table) {
	if tablesRead != nil {
		return tablesRead
	}
	archive := tar.NewReader(bytes.NewReader(decompress(t, "corpus/trees/hipblaslt-6.4-logic.tar.xz")))
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		testenv.Must(t, err)
		if path.Base(path.Dir(header.Name)) != "Equality" || path.Ext(header.Name) != ".yaml" {
			continue
		}
		text, err := io.ReadAll(archive)
		testenv.Must(t, err)
		file, err := logic.Parse(header.Name, text, logic.Options{SkipUnsupported: true})
		testenv.Must(t, err)
		if _, err := Lookup(file.Architecture, 0); err != nil || file.LibraryType != logic.Equality || len(file.Groups) != 1 {
			continue
		}
		tiles := map[[4]int]int{}
		for _, s := range file.Groups[0].Solutions {
			if _, seen := tiles[tileOf(&s)]; !seen {
				tiles[tileOf(&s)] = len(tiles)
			}
		}
		if in := file.Groups[0].Problem.DataType; len(tiles) >= 30 && in.Bytes() <= 2 && !in.IsInteger() {
			tables = append(tables, newTable(t, file, tiles))
		}
	}
	slices.SortFunc(tables, func(a, b table) int { return strings.Compare(a.Name, b.Name) })
	tablesRead = tables
	return tables
}

func tileOf(s *logic.Solution) [4]int {
	return [4]int{s.MacroTile0, s.MacroTile1, s.DepthU, s.GlobalSplitU}
}

func newTable(t *testing.T, file *logic.File, tiles map[[4]int]int) table {
	result := table{Name: file.Path, Arch: file.Architecture, CUCount: file.CUCount, TileCount: len(tiles), Problem: file.Groups[0].Problem}
	m, places := machineOf(t, file.Architecture, file.CUCount), map[int]int{}
	design(t, file, func(d plan.Design) {
		places[d.Solution.Position] = len(result.Kernels)
		result.Kernels, result.Tiles = append(result.Kernels, m.Kernel(d)), append(result.Tiles, tiles[tileOf(d.WrittenSolution)])
	})
	for _, row := range file.Table {
		if place, built := places[row.Position]; built {
			result.Sizes, result.Winners = append(result.Sizes, row.Size), append(result.Winners, place)
		} else {
			result.LeftOut++
		}
	}
	return result
}

func design(t *testing.T, file *logic.File, each func(plan.Design)) {
	_, err := plan.ExpandFile(file, target.ID{Arch: file.Architecture}, plan.Options{Host: hosts.Default, SkipUnsupported: true, Thorough: true, OnDesign: each})
	testenv.Must(t, err)
}

// The measurements' columns are Tensile's abbreviations of these keys.
var measuredKeys = map[string]string{
	"LDSB": "1LDSBuffer", "CLR": "ClusterLocalRead", "DTLA": "DirectToLdsA", "DTLB": "DirectToLdsB", "GRVWA": "GlobalReadVectorWidthA", "GRVWB": "GlobalReadVectorWidthB",
	"LBSPPA": "LdsBlockSizePerPadA", "LBSPPB": "LdsBlockSizePerPadB", "LPA": "LdsPadA", "LPB": "LdsPadB", "PLR": "PrefetchLocalRead",
	"SVW": "StoreVectorWidth", "TLDS": "TransposeLDS", "VWA": "VectorWidthA", "VWB": "VectorWidthB", "WGMXCC": "WorkGroupMappingXCC",
}

const measuredLogic = `ArchitectureName: gfx950
LibraryType: FreeSize
ProblemType: {DataType: B, ComputeDataType: S, TransposeA: %t, TransposeB: %t}
DefaultSolution: {PrefetchGlobalRead: 2, SourceSwap: true, StreamK: 3, GlobalSplitU: 0, LocalReadVectorWidth: 8, DirectToLds: 1}
Solutions:
%s`

// measuredSolution spells a row's solution, but for the keys that the estimate does not read.
func measuredSolution(columns, fields []string) string {
	var keys string
	var tile, size, waveTile [3]int
	for i, column := range columns {
		switch column {
		case "MT":
			tile = numbers(fields[i], "x")
		case "MI":
			size = numbers(fields[i], "x")
		case "MIWT":
			waveTile = numbers(fields[i], "_")
		}
		if key := measuredKeys[column]; key != "" {
			keys += ", " + key + ": " + fields[i]
		}
	}
	return fmt.Sprintf("  - {MatrixInstruction: [%d, %[1]d, %d, 1], MIWaveTile: [%d, %d], MIWaveGroup: [%d, %d], DepthU: %d%s}\n",
		size[0], 512/size[0], waveTile[0], waveTile[1], tile[0]/size[0]/waveTile[0], tile[1]/size[0]/waveTile[1], tile[2], keys)
}

func numbers(text, separator string) (values [3]int) {
	for i, field := range strings.Split(text, separator) {
		values[i], _ = strconv.Atoi(field)
	}
	return values
}

// readShapes gives the shapes that were measured on gfx950, sorted by transposes and then by the size's text.
func readShapes(t *testing.T) (shapes []shape) {
	lines := strings.Split(strings.TrimSpace(string(decompress(t, "expected/gfx950-measured.tsv.xz"))), "\n")
	columns, byShape, positions := strings.Split(lines[1], "\t"), map[string][][]string{}, map[string]map[string]int{}
	for _, line := range lines[2:] {
		fields := strings.Split(line, "\t")
		transposes, solution := fields[0], measuredSolution(columns, fields)
		if positions[transposes] == nil {
			positions[transposes] = map[string]int{}
		}
		if _, seen := positions[transposes][solution]; !seen {
			positions[transposes][solution] = len(positions[transposes])
		}
		byShape[transposes+" "+fields[1]] = append(byShape[transposes+" "+fields[1]], []string{solution, fields[2]})
	}
	m, kernels := machineOf(t, "gfx950", 0), map[string]Kernel{}
	for transposes, at := range positions {
		solutions := slices.SortedFunc(maps.Keys(at), func(a, b string) int { return at[a] - at[b] })
		file, err := logic.Parse(transposes, fmt.Appendf(nil, measuredLogic, transposes[0] == 'T', transposes[1] == 'T', strings.Join(solutions, "")), logic.Options{})
		testenv.Must(t, err)
		design(t, file, func(d plan.Design) { kernels[transposes+solutions[d.Solution.Position]] = m.Kernel(d) })
	}
	for _, name := range slices.Sorted(maps.Keys(byShape)) {
		s := shape{Name: name}
		_, err := fmt.Sscanf(name[3:], "%dx%dx%dx%d", &s.Size[0], &s.Size[1], &s.Size[2], &s.Size[3])
		testenv.Must(t, err)
		for _, row := range byShape[name] {
			time, err := strconv.ParseFloat(row[1], 64)
			testenv.Must(t, err)
			if s.Fastest == 0 || time < s.Fastest {
				s.Fastest = time
			}
			if k, built := kernels[name[:2]+row[0]]; built {
				s.Kernels, s.Microseconds = append(s.Kernels, k), append(s.Microseconds, time)
			}
		}
		shapes = append(shapes, s)
	}
	return shapes
}
